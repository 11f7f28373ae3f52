import type { Command } from "commander";
import { checkWorkflow } from "../../app/check-workflow.js";
import { isMap } from "../../app/config/fields.js";
import { formatProblem, inspectConfig, type Override, parseOverride } from "../../app/config/load.js";
import { inspectPreset } from "../../app/config/presets.js";
import type { Problem } from "../../app/config/read-section.js";
import { inspectReferenced, uncheckedIn } from "../../app/config/referenced.js";
import { MAX_YAML_BYTES, parseYaml } from "../../app/config/yaml.js";
import { readUserText } from "../../core/files.js";
import type { Inputs } from "../../core/workflow.js";
import { isWorkflow, parseInputs } from "../../task/workflow/load.js";
import { addCommand, type CommonFlags, EXIT, finish } from "../command.js";
import { printable } from "../terminal.js";

interface Found {
  readonly problems: readonly Problem[];
  readonly unchecked?: readonly string[];
  readonly notes?: readonly Problem[];
  readonly ports?: readonly string[];
}

async function inspect(file: string, overrides: readonly Override[], inputs: Inputs | undefined): Promise<Found> {
  if (isWorkflow(file)) return checkWorkflow(file, inputs);
  const stated = parseYaml(readUserText(file, MAX_YAML_BYTES), []);
  if (isMap(stated) && "actions" in stated && !("cell" in stated)) return inspectPreset(file);
  const { config, problems } = inspectConfig(file, overrides);
  return problems.length > 0
    ? { problems }
    : { problems: await inspectReferenced(config), unchecked: uncheckedIn(config) };
}

export function addCheck(program: Command): void {
  addCommand(program, "check", "validate cell files, the files that they name, presets and workflows; moves nothing")
    .argument("<file...>")
    .option("--inputs <json>", "a workflow's inputs; without it, those that it needs are noted")
    .action(async (files: string[], flags: CommonFlags & { inputs?: string }) => {
      const overrides = (flags.set ?? []).map(parseOverride);
      const inputs = flags.inputs === undefined ? undefined : parseInputs(flags.inputs);
      const problems = [];
      const unchecked = [];
      const notes = [];
      const ports = [];
      for (const file of files) {
        const found = await inspect(file, overrides, inputs);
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
