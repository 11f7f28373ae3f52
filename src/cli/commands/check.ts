import type { Command } from "commander";
import { checkWorkflow } from "../../app/check-workflow.js";
import { isMap } from "../../app/config/fields.js";
import { formatProblem, inspectConfig, parseOverride } from "../../app/config/load.js";
import { inspectPreset } from "../../app/config/presets.js";
import type { Problem } from "../../app/config/read-section.js";
import { inspectReferenced, uncheckedIn } from "../../app/config/referenced.js";
import { MAX_YAML_BYTES, parseYaml } from "../../app/config/yaml.js";
import { inspectEvalFile, isEvalFile } from "../../app/trials/eval-file.js";
import { inspectGrid, isGrid } from "../../app/trials/grid-file.js";
import { Refusal } from "../../core/errors.js";
import { readUserText } from "../../core/files.js";
import type { Inputs } from "../../core/workflow.js";
import { isWorkflow, parseInputs } from "../../task/workflow/load.js";
import { gridFrom, rowsFrom } from "../bench-flags.js";
import { addCommand, type CommonFlags, EXIT, finish } from "../command.js";
import { evalFrom } from "../eval-flags.js";
import { printable } from "../terminal.js";

interface Found {
  readonly problems: readonly Problem[];
  readonly unchecked?: readonly string[];
  readonly notes?: readonly Problem[];
  readonly ports?: readonly string[];
}

/** A file that reads well may still name what cannot be run. */
async function inspectTrials({ problems }: Found, prepare: () => unknown): Promise<Found> {
  try {
    if (problems.length === 0) await prepare();
    return { problems };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { problems: [{ where: "", message: `cannot be run. ${error.message.replace(/\n\s*/g, " ")}` }] };
  }
}

async function inspect(file: string, set: readonly string[], inputs: Inputs | undefined): Promise<Found> {
  if (isWorkflow(file)) return checkWorkflow(file, inputs);
  const stated = parseYaml(readUserText(file, MAX_YAML_BYTES), []);
  if (isEvalFile(stated)) return inspectTrials(inspectEvalFile(file), () => evalFrom(file, { set }));
  if (isGrid(stated)) return inspectTrials(inspectGrid(file), () => rowsFrom(gridFrom(file, { set }), {}));
  if (isMap(stated) && "actions" in stated && !("cell" in stated)) return inspectPreset(file);
  const { config, problems } = inspectConfig(file, set.map(parseOverride));
  return problems.length > 0
    ? { problems }
    : { problems: await inspectReferenced(config), unchecked: uncheckedIn(config) };
}

export function addCheck(program: Command): void {
  addCommand(
    program,
    "check",
    "validate cell files, the files that they name, presets, workflows, grids and trials; moves nothing",
  )
    .argument("<file...>")
    .option("--inputs <json>", "a workflow's inputs; without it, those that it needs are noted")
    .action(async (files: string[], flags: CommonFlags & { inputs?: string }) => {
      const { set = [] } = flags;
      for (const assignment of set) parseOverride(assignment);
      const inputs = flags.inputs === undefined ? undefined : parseInputs(flags.inputs);
      const problems = [];
      const unchecked = [];
      const notes = [];
      const ports = [];
      for (const file of files) {
        const found = await inspect(file, set, inputs);
        problems.push(...found.problems.map((problem) => ({ file, ...problem })));
        unchecked.push(...(found.unchecked ?? []).map((message) => ({ file, message })));
        notes.push(...(found.notes ?? []).map((note) => ({ file, ...note })));
        ports.push(...(found.ports ?? []).map((script) => ({ file, script })));
      }
      const lines = [
        ...problems.map((problem) => `${problem.file}: ${formatProblem(problem)}`),
        ...(problems.length === 0 ? ["No problems found."] : []),
        ...unchecked.map(({ file, message }) => `${file}: ${message}`),
        ...notes.map((note) => `${note.file}: note: ${formatProblem(note)}`),
      ];
      const extras = Object.entries({ unchecked, notes, ports }).filter(([, list]) => list.length > 0);
      const text = lines.map((line) => printable(line)).join("\n");
      finish(
        flags,
        { problems, ...Object.fromEntries(extras) },
        text,
        problems.length === 0 ? EXIT.done : EXIT.notAchieved,
      );
    });
}
