import { statSync } from "node:fs";
import { relative } from "node:path";
import { formatProblem, inspectConfig, parseOverride } from "../app/config/load.js";
import type { Config } from "../app/config/schema.js";
import { vocabularyOf } from "../app/planning.js";
import { messageOf, Refusal } from "../core/errors.js";
import { auditBag } from "../record/audit/audit.js";
import { bagsUnder, isOneBag, taskBeside } from "../record/audit/find-bags.js";
import { isOwnRecording, ownResult } from "../record/audit/own-recording.js";
import { planTask } from "../task/plan.js";
import type { Task } from "../task/run.js";
import { auditText, type Row, tableText } from "./audit-text.js";
import { type CommonFlags, EXIT, finish } from "./command.js";
import { printable } from "./terminal.js";

/** A bag moves nothing and asks no policy. */
const ONLY_FOR_DRIVING = ["policy.preset", "ros.arm.topic", "ros.gripper.topic"];

function readCell({ config: file, set = [] }: CommonFlags): Config {
  const { config, problems } = inspectConfig(file, set.map(parseOverride));
  const lines = problems
    .filter(({ where, message }) => !(ONLY_FOR_DRIVING.includes(where) && message.startsWith("is missing")))
    .map((problem) => `\n  ${formatProblem(problem)}`);
  if (lines.length > 0) throw new Refusal("badConfig", `${file ?? "The config"} cannot be used:${lines.join("")}`);
  if (config.cell.kind === "ros") return config;
  throw new Refusal(
    "badUsage",
    "A bag that Pawl did not record needs its robot's cell file, with cell.kind: ros. Give --config; see docs/audit.md.",
  );
}

function taskOf(instruction: string | undefined, config: Config): Task {
  if (instruction === undefined) {
    const example = '--task "put the can in the bin"';
    throw new Refusal("badUsage", `Say what the robot was to do: ${example}, or NAME.txt beside the bag.`);
  }
  try {
    return { instruction, subgoals: planTask(instruction, vocabularyOf(config)) };
  } catch (error) {
    if (error instanceof Refusal && config.task.allowUnverified) return { instruction, subgoals: [] };
    throw error;
  }
}

async function auditFolder(folder: string, instruction: string | undefined, flags: CommonFlags): Promise<void> {
  const paths = bagsUnder(folder);
  const own = new Set<string>();
  for (const path of paths) if (await isOwnRecording(path)) own.add(path);
  if (own.size === paths.length) return (await import("./replay.js")).replayFolder(folder, paths, instruction, flags);
  const config = readCell(flags);
  const bags: Row[] = [];
  for (const path of paths) {
    const bag = relative(folder, path);
    process.stderr.write(`${bags.length + 1} of ${paths.length}: ${printable(bag)}\n`);
    try {
      const row = own.has(path)
        ? await ownResult(path)
        : await auditBag(path, config, taskOf(taskBeside(path) ?? instruction, config));
      bags.push({ ...row, bag });
    } catch (error) {
      bags.push({ bag, error: { code: error instanceof Refusal ? error.code : "badBag", message: messageOf(error) } });
    }
  }
  const errors = bags.filter((row) => "error" in row).length;
  const achieved = bags.filter((row) => "outcome" in row && row.outcome === "achieved").length;
  const status = achieved === bags.length ? EXIT.done : errors === bags.length ? EXIT.refused : EXIT.notAchieved;
  finish(flags, { achieved, errors, bags }, tableText(bags), status);
}

/** `pawl replay` on a bag that was recorded without Pawl, or on a folder of bags. */
export async function audit(path: string, instruction: string | undefined, flags: CommonFlags): Promise<void> {
  if (!isOneBag(path)) return auditFolder(path, instruction, flags);
  if (!statSync(path, { throwIfNoEntry: false })?.size) {
    throw new Refusal("badBag", `${path} is missing or empty. Name a recording, a bag or a folder of them.`);
  }
  const config = readCell(flags);
  const result = await auditBag(path, config, taskOf(instruction ?? taskBeside(path), config));
  finish(flags, result, auditText(result), result.outcome === "achieved" ? EXIT.done : EXIT.notAchieved);
}
