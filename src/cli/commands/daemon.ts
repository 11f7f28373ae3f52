import type { Command } from "commander";
import { Pictures } from "../../app/pictures.js";
import { Session } from "../../app/session.js";
import { Refusal } from "../../core/errors.js";
import { RosCell } from "../../robot/ros/ros-cell.js";
import { type Status, TaskServer } from "../../robot/ros/task-server.js";
import type { Task } from "../../task/run.js";
import { addCommand, type CommonFlags, configFrom, finish } from "../command.js";
import { onInterrupt } from "../signals.js";
import { Terminal } from "../terminal.js";

interface Flags extends CommonFlags {
  readonly policy?: string;
  readonly policyUrl?: string;
}

const screenOf = (flags: Flags): NodeJS.WriteStream => (flags.json ? process.stderr : process.stdout);

async function runTask(session: Session, task: Task, flags: Flags): Promise<object> {
  const pictures = new Pictures(flags.out, (text) => session.log.warn(text));
  const terminal = new Terminal(screenOf(flags), (verdict) => pictures.keep(verdict));
  let saved: boolean;
  let result: object;
  try {
    result = await session.runTask(task, (progress) => terminal.show(progress));
  } finally {
    saved = await pictures.close();
  }
  return { ...result, policy: session.parts.skill.label, pictures: saved ? pictures.folder : undefined };
}

function describe({ event, state, task, error, stop }: Status): string {
  const detail = [task, error?.message, event === "stop" ? stop?.message : undefined].filter(Boolean).join(": ");
  return `${event.padEnd(8)} (${state}) ${detail}`;
}

/** Gives the number of tasks that ran to a result. */
async function serve(session: Session, cell: RosCell, flags: Flags): Promise<number> {
  const terminal = new Terminal(screenOf(flags), () => undefined);
  let started = false;
  let results = 0;
  let release = (): void => {};
  const interrupted = new Promise<void>((resolve) => {
    release = onInterrupt((signal) => {
      cell.reflex.raise("interrupted", signal);
      if (!started) void cell.close();
      resolve();
    });
  });
  try {
    await Promise.race([session.start(), interrupted]);
    if (cell.closed) return results;
    started = true;
    const server = new TaskServer(cell, {
      run: (instruction) => runTask(session, session.plan(instruction), flags),
      heard(status) {
        if (status.event === "result") results++;
        session.log.info(status, "status");
        terminal.say(describe(status));
      },
    });
    await interrupted;
    await server.close();
    return results;
  } finally {
    await session.close();
    release();
  }
}

export function addDaemon(program: Command): void {
  addCommand(program, "daemon", "be the ROS 2 node, and take tasks on ~/task until stopped")
    .option("--policy <preset>", "a preset's name or file")
    .option("--policy-url <url>", "its openpi server")
    .action(async (flags: Flags) => {
      const config = configFrom(flags, { "policy.preset": flags.policy, "policy.url": flags.policyUrl });
      const session = config.cell.kind === "ros" ? await Session.open(config) : undefined;
      if (!(session?.cell instanceof RosCell)) {
        throw new Refusal(
          "badUsage",
          "The daemon needs a ROS cell. Give --config; config/example/cell.yaml shows one.",
        );
      }
      const tasks = await serve(session, session.cell, flags);
      finish(flags, { tasks }, `The daemon has stopped. Tasks run: ${tasks}.`);
    });
}
