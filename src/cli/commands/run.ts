import { type Command, Option } from "commander";
import type { Config } from "../../app/config/schema.js";
import { Pictures } from "../../app/pictures.js";
import { Session } from "../../app/session.js";
import { Refusal } from "../../core/errors.js";
import type { Outcome } from "../../core/progress.js";
import type { Score } from "../../sim/scoring/scorer.js";
import type { TaskResult } from "../../task/supervisor.js";
import { addCommand, type CommonFlags, configFrom, EXIT, finish, parseNumber } from "../command.js";
import { onInterrupt } from "../signals.js";
import { printable, Terminal } from "../terminal.js";

interface Flags extends CommonFlags {
  readonly scene?: string;
  readonly seed?: number;
  readonly disturb?: string;
  readonly policy?: string;
  readonly policyUrl?: string;
  readonly prompt?: string;
  readonly intervene?: string;
  readonly maxSeconds?: number;
  readonly unverified?: boolean;
}

interface RunResult extends TaskResult {
  readonly policy: string;
  readonly truth: Score | undefined;
}

const STATUS: Record<Outcome, number> = {
  achieved: EXIT.done,
  needs_person: EXIT.notAchieved,
  unverified: EXIT.notAchieved,
  stopped: EXIT.stopped,
};

function readConfig(flags: Flags): Config {
  const config = configFrom(flags, {
    "embedded.scene": flags.scene,
    "embedded.seed": flags.seed,
    "embedded.disturb": flags.disturb,
    "policy.preset": flags.policy,
    "policy.url": flags.policyUrl,
    "policy.prompt": flags.prompt,
    "recovery.intervene": flags.intervene,
    "task.maxSeconds": flags.maxSeconds,
    "task.allowUnverified": flags.unverified,
  });
  if (config.cell.kind !== "embedded" && (flags.scene ?? flags.seed ?? flags.disturb) !== undefined) {
    throw new Refusal("badUsage", "--scene, --seed and --disturb are for the embedded cell. Leave them out.");
  }
  return config;
}

async function runOnce(session: Session, instruction: string | undefined, terminal: Terminal): Promise<RunResult> {
  const { simulator, config } = session;
  const text = instruction ?? simulator?.instruction;
  if (text === undefined)
    throw new Refusal("badUsage", 'Give a task, such as: pawl run "put the red cube in the bin".');
  const task = session.plan(text);
  const policy = session.parts.skill.label;
  const { scene, seed, disturb } = config.embedded;
  terminal.say(`task    ${text}`);
  terminal.say(
    `cell    ${simulator ? `embedded simulator, scene ${scene}, seed ${seed}, disturbance ${disturb}` : "ROS 2"}`,
  );
  terminal.say(`policy  ${policy}`);

  let started = false;
  const release = onInterrupt((signal) => {
    session.cell.reflex.raise("interrupted", signal);
    if (!started && !simulator) void session.cell.close();
  });
  try {
    await session.start();
    started = true;
    const result = await session.runTask(task, (progress) => terminal.show(progress));
    await session.cell.close();
    const effects = task.subgoals.map(({ effect }) => effect);
    return { ...result, policy, truth: simulator?.scorer.score(effects.length > 0 ? effects : undefined) };
  } finally {
    release();
  }
}

function summarise({ outcome, seconds, cause, truth }: RunResult): string {
  const lines = [`${outcome} after ${seconds.toFixed(1)} s${cause ? `: ${printable(cause.message)}` : ""}`];
  if (truth) {
    const { success, falseAdvances, falseHolds, limitViolations } = truth;
    const counts = `${falseAdvances} false advances, ${falseHolds} false holds, ${limitViolations} limit violations`;
    lines.push(`The simulator's truth, which Pawl never saw: the goal is ${success}; ${counts}.`);
  }
  return lines.join("\n");
}

export function addRun(program: Command): void {
  addCommand(program, "run", "run one task, then exit")
    .argument("[task]", "the instruction; the embedded cell has a default")
    .option("--scene <name>", "embedded cell only: sort or stack")
    .option("--seed <n>", "embedded cell only", parseNumber)
    .option("--disturb <names>", "embedded cell only: a comma list, such as miss,slip")
    .addOption(new Option("--skill <name>", "what moves the arm").choices(["policy"]).default("policy"))
    .option("--policy <preset>", "a preset's name or file")
    .option("--policy-url <url>", "its openpi server")
    .option("--prompt <text>", "sent to the policy word for word, whatever the subgoal")
    .option("--intervene <mode>", "on a failed verdict: recover, stop or never")
    .option("--max-seconds <n>", "the task's budget, in the cell's time", parseNumber)
    .option("--unverified", "run a task that no witness can judge, under the guard alone")
    .action(async (instruction: string | undefined, flags: Flags) => {
      const config = readConfig(flags);
      const { scene, seed } = config.embedded;
      const name = config.cell.kind === "embedded" ? `${scene}-${seed}` : undefined;
      const session = await Session.open(config);
      let pictures: Pictures | undefined;
      let saved: boolean | undefined;
      let result: RunResult;
      try {
        pictures = new Pictures(flags.out, (text) => session.log.warn(text), name);
        const terminal = new Terminal(flags.json ? process.stderr : process.stdout, (verdict) =>
          pictures?.keep(verdict),
        );
        result = await runOnce(session, instruction, terminal);
      } finally {
        await session.close();
        saved = await pictures?.close();
      }
      finish(
        flags,
        { ...result, pictures: saved ? pictures.folder : undefined },
        summarise(result),
        STATUS[result.outcome],
      );
    });
}
