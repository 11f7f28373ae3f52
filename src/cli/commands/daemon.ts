import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { presetFor, usesPolicy } from "../../app/config/presets.js";
import { DaemonNode } from "../../app/node/daemon-node.js";
import { commandFor } from "../../app/open-policy.js";
import type { RunFiles } from "../../app/operator/job.js";
import { defaultJournalFile, Journal } from "../../app/operator/journal.js";
import { Operator } from "../../app/operator/operator.js";
import { Pictures } from "../../app/pictures.js";
import { trimHeap } from "../../app/service/heap.js";
import { Notifier } from "../../app/service/notifier.js";
import { Session } from "../../app/session.js";
import type { ServedConsole } from "../../console/server.js";
import { messageOf, Refusal } from "../../core/errors.js";
import type { News } from "../../core/news.js";
import type { Controls } from "../../core/operator.js";
import { mendRecording } from "../../record/mend.js";
import { RosCell } from "../../robot/ros/ros-cell.js";
import type { Status } from "../../robot/ros/task-server.js";
import { narrate, openConsole, warner } from "../attend.js";
import {
  addCellFlags,
  type CellFlags,
  cellConfigFrom,
  describeCell,
  screenOf,
  skillOption,
  watched,
} from "../cell-flags.js";
import { addCommand, finish } from "../command.js";
import { onInterrupt } from "../signals.js";
import { Terminal } from "../terminal.js";

type Warn = (text: string) => void;

/** Beside the wait for the robot: the cameras' first frames, and a look at what a restart left. */
const START_MARGIN_SECONDS = 60;

/** A full disk may pass, and must not keep the arm from work. Any other trouble is a mistake in the flag. */
function requireFolder(out: string): void {
  try {
    mkdirSync(out, { recursive: true });
  } catch (error) {
    if (["ENOSPC", "EDQUOT"].includes((error as NodeJS.ErrnoException).code ?? "")) return;
    throw new Refusal(
      "badOutFolder",
      `Cannot write under ${out}: ${messageOf(error)}. Name another folder with --out.`,
    );
  }
}

async function openJournal(session: Session, out: string, warn: Warn): Promise<Journal | undefined> {
  const cell = session.identity;
  const { file } = session.config.journal;
  try {
    return await Journal.open(file ?? resolve(defaultJournalFile(out, cell)), cell, warn);
  } catch (error) {
    // Whether two daemons may have one arm is the cell's to say.
    if (!(error instanceof Refusal && error.code === "journalTaken" && file === undefined)) throw error;
    warn(`${error.message} Until then it keeps none.`);
    return undefined;
  }
}

async function openFiles(session: Session, flags: CellFlags, warn: Warn): Promise<RunFiles> {
  const orWarn = async <T>(loss: string, work: () => T | Promise<T>): Promise<T | undefined> => {
    try {
      return await work();
    } catch (error) {
      warn(`${loss}: ${messageOf(error)}`);
      return undefined;
    }
  };
  const recorder = await orWarn("This run is not recorded", () => session.record(flags.out));
  const pictures = await orWarn("This run saves no pictures", () => new Pictures(flags.out, warn));
  const terminal = new Terminal(screenOf(flags), (verdict) => pictures?.keep(verdict));
  if (recorder) terminal.say(`recording  ${recorder.file}`);
  return {
    recording: recorder && resolve(recorder.file),
    show: (progress) => terminal.show(progress),
    async close() {
      await orWarn("The recording did not close", () => recorder?.close());
      const kept = await orWarn("The pictures did not close", () => pictures?.close());
      await orWarn("The run's memory was not given back", trimHeap);
      return kept ? pictures?.folder : undefined;
    },
  };
}

function describe({ event, state, task, error, stop }: Status): string {
  const detail = [task, error?.message, event === "stop" ? stop?.message : undefined].filter(Boolean).join(": ");
  return `${event.padEnd(8)} (${state}) ${detail}`;
}

function showStatus(controls: Controls, notifier: Notifier): void {
  let shown = "";
  controls.onStatus(({ state, stop, question, task }) => {
    const detail = stop?.message ?? question?.text ?? (state === "idle" ? undefined : task?.instruction);
    const line = detail === undefined ? state : `${state}: ${detail}`;
    if (line !== shown) notifier.status(line);
    shown = line;
  });
}

/** Closes the session, and gives the number of runs that came to a result. */
async function serve(session: Session, flags: CellFlags): Promise<number> {
  const { cell, config, log } = session;
  const terminal = new Terminal(screenOf(flags), () => undefined);
  const warn = warner(session, terminal);
  const early: News[] = [];
  const stopGathering = session.onNews((news) => early.push(news));
  const journal = await openJournal(session, flags.out, warn).catch(async (error) => {
    await session.close();
    throw error;
  });
  const operator = new Operator(session, { out: flags.out, journal, openFiles: () => openFiles(session, flags, warn) });
  let results = 0;
  operator.onRun(({ event }) => (results += event === "result" ? 1 : 0));
  narrate(session, operator, terminal);

  let closing: Promise<void> | undefined;
  let notifier: Notifier | undefined;
  const halt = (why: string): Promise<void> => {
    closing ??= operator.close(why);
    notifier?.stopping();
    return closing;
  };
  let end = (_why: string): void => {};
  const ended = new Promise<void>((done) => {
    end = (why) => {
      void halt(why);
      done();
    };
  });
  const release = onInterrupt(end);
  let served: ServedConsole | undefined;
  let node: DaemonNode | undefined;
  try {
    notifier = Notifier.fromEnvironment(warn);
    notifier?.starting(config.ros.startTimeoutSeconds + START_MARGIN_SECONDS);
    terminal.say(`cell     ${describeCell(config)}`);
    terminal.say(`policy   ${session.parts.skill.label}`);
    const heard = (status: Status): void => {
      log.info(status, "status");
      terminal.say(describe(status));
    };
    const say = (text: string): void => terminal.say(text);
    if (cell instanceof RosCell) node = new DaemonNode(session, cell, operator, { say, heard, halt, end });
    const controls = node?.controls ?? operator;
    if (notifier) showStatus(controls, notifier);
    const torn = journal?.found.recording;
    if (torn) await mendRecording(torn).catch((error) => warn(`Cannot mend ${torn}: ${messageOf(error)}`));
    if (config.console.enabled) served = await openConsole(session, controls, terminal);
    // The console's operators must hear of a journal or a recording that was found damaged.
    stopGathering();
    for (const news of early) if (news.type === "note") session.tell(news);
    if (!closing) await Promise.race([(node ?? operator).start(), ended]);
    notifier?.ready(session.reflex);
    await ended;
    await closing;
    return results;
  } finally {
    await halt("the daemon cannot go on");
    await node?.close();
    await Promise.all([served?.close(), journal?.close()]);
    await session.close();
    release();
  }
}

export function addDaemon(program: Command): void {
  const command = addCommand(program, "daemon", "take tasks from the console, pawl ctl or ROS 2, until stopped");
  command.option("--shadow", "judge and record while something else drives; send nothing to the arm or the gripper");
  addCellFlags(command.addOption(skillOption())).action(async (flags: CellFlags & { readonly shadow?: boolean }) => {
    const config = watched(cellConfigFrom(flags, { "task.shadow": flags.shadow }));
    requireFolder(flags.out);
    // The policy's server is up before the session is, which may take longer than systemd would wait.
    if (usesPolicy(config) && commandFor(presetFor(config), config))
      Notifier.fromEnvironment(() => {})?.starting(config.serving.startSeconds + START_MARGIN_SECONDS);
    const tasks = await serve(await Session.open(config), flags);
    finish(flags, { tasks }, `The daemon has stopped. Tasks run: ${tasks}.`);
  });
}
