import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { messageOf, Refusal } from "../core/errors.js";
import { EXIT } from "./command.js";
import { addBench } from "./commands/bench.js";
import { addCheck } from "./commands/check.js";
import { addDaemon } from "./commands/daemon.js";
import { addDescribe } from "./commands/describe.js";
import { addPlan } from "./commands/plan.js";
import { addRun } from "./commands/run.js";

const COMMANDS = [addRun, addDaemon, addPlan, addCheck, addDescribe, addBench];

/** Drops each `--ros-args … [--]`; rclnodejs reads those from `process.argv` itself. */
function withoutRosArguments(words: readonly string[]): string[] {
  let inside = false;
  return words.filter((word) => {
    const skipped = inside || word === "--ros-args";
    inside = skipped && word !== "--";
    return !skipped;
  });
}

function fail(code: string, message: string, status: number): void {
  if (process.argv.includes("--json")) process.stdout.write(`${JSON.stringify({ error: { code, message } })}\n`);
  process.stderr.write(`pawl: ${message}\n`);
  process.exitCode = status;
}

// A reader that has gone, such as `head`, must not kill Pawl while the arm moves.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

const program = new Command("pawl")
  .description("Guards a robot policy's motion, and advances its task only on evidence.")
  .version((createRequire(import.meta.url)("../../package.json") as { version: string }).version)
  .exitOverride()
  .configureOutput({ outputError: () => {} });
for (const addTo of COMMANDS) addTo(program);

try {
  await program.parseAsync(withoutRosArguments(process.argv.slice(2)), { from: "user" });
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
