import { Command, CommanderError } from "commander";
import { RELEASE } from "../app/release.js";
import { messageOf, Refusal } from "../core/errors.js";
import { printable } from "../core/words.js";
import { readRosArguments } from "../robot/ros/ros-arguments.js";
import { EXIT } from "./common.js";

/** Only the command that is named is loaded, so that `pawl ctl stop` starts at once. */
const COMMANDS = {
  run: async () => (await import("./commands/run.js")).addRun,
  daemon: async () => (await import("./commands/daemon.js")).addDaemon,
  ctl: async () => (await import("./commands/ctl.js")).addCtl,
  plan: async () => (await import("./commands/plan.js")).addPlan,
  find: async () => (await import("./commands/find.js")).addFind,
  policy: async () => (await import("./commands/policy.js")).addPolicy,
  agent: async () => (await import("./commands/agent.js")).addAgent,
  models: async () => (await import("./commands/models.js")).addModels,
  check: async () => (await import("./commands/check.js")).addCheck,
  gripper: async () => (await import("./commands/gripper.js")).addGripper,
  park: async () => (await import("./commands/park.js")).addPark,
  calibrate: async () => (await import("./commands/calibrate.js")).addCalibrate,
  sim: async () => (await import("./commands/sim.js")).addSim,
  install: async () => (await import("./commands/install.js")).addInstall,
  init: async () => (await import("./commands/init.js")).addInit,
  doctor: async () => (await import("./commands/doctor.js")).addDoctor,
  describe: async () => (await import("./commands/describe.js")).addDescribe,
  replay: async () => (await import("./commands/replay.js")).addReplay,
  mend: async () => (await import("./commands/mend.js")).addMend,
  report: async () => (await import("./commands/report.js")).addReport,
  diff: async () => (await import("./commands/diff.js")).addDiff,
  bench: async () => (await import("./commands/bench.js")).addBench,
  eval: async () => (await import("./commands/eval.js")).addEval,
  collect: async () => (await import("./commands/collect.js")).addCollect,
  train: async () => (await import("./commands/train.js")).addTrain,
  label: async () => (await import("./commands/label.js")).addLabel,
};

function fail(code: string, message: string, status: number): void {
  if (process.argv.includes("--json")) process.stdout.write(`${JSON.stringify({ error: { code, message } })}\n`);
  process.stderr.write(`pawl: ${message.split("\n").map(printable).join("\n")}\n`);
  process.exitCode = status;
}

// A reader that has gone, such as `head`, must not kill Pawl while the arm moves.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

const program = new Command("pawl")
  .description("Guards a robot policy's motion, and advances its task only on evidence.")
  .version(RELEASE)
  .exitOverride()
  .configureOutput({ outputError: () => {} });
const named = Object.entries(COMMANDS).find(([name]) => name === process.argv[2]);

try {
  for (const load of named ? [named[1]] : Object.values(COMMANDS)) (await load())(program);
  await program.parseAsync(readRosArguments(process.argv.slice(2)).own, { from: "user" });
} catch (error) {
  if (error instanceof Refusal) {
    fail(error.code, error.message, EXIT.refused);
  } else if (!(error instanceof CommanderError)) {
    fail("internalError", error instanceof Error ? (error.stack ?? error.message) : messageOf(error), EXIT.stopped);
  } else if (error.exitCode !== 0) {
    const cause = error.code === "commander.help" ? "Name a command." : error.message.replace(/^error: /, "");
    fail("badUsage", `${cause}\nSee pawl --help.`, EXIT.refused);
  }
}
