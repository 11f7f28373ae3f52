import type { Command } from "commander";
import { isMap } from "../../app/config/fields.js";
import { formatProblem, inspectConfig, type Override, parseOverride } from "../../app/config/load.js";
import { inspectPreset } from "../../app/config/presets.js";
import type { Problem } from "../../app/config/read-section.js";
import { inspectReferenced, uncheckedIn } from "../../app/config/referenced.js";
import { MAX_YAML_BYTES, parseYaml } from "../../app/config/yaml.js";
import { readUserText } from "../../core/files.js";
import { addCommand, type CommonFlags, EXIT, finish } from "../command.js";
import { printable } from "../terminal.js";

async function inspect(
  file: string,
  overrides: readonly Override[],
): Promise<{ problems: Problem[]; unchecked?: string[] }> {
  const stated = parseYaml(readUserText(file, MAX_YAML_BYTES), []);
  if (isMap(stated) && "actions" in stated && !("cell" in stated)) return inspectPreset(file);
  const { config, problems } = inspectConfig(file, overrides);
  return problems.length > 0
    ? { problems }
    : { problems: await inspectReferenced(config), unchecked: uncheckedIn(config) };
}

export function addCheck(program: Command): void {
  addCommand(program, "check", "validate cell files, the files that they name, and presets; moves nothing")
    .argument("<file...>")
    .action(async (files: string[], flags: CommonFlags) => {
      const overrides = (flags.set ?? []).map(parseOverride);
      const problems = [];
      const unchecked = [];
      for (const file of files) {
        const found = await inspect(file, overrides);
        problems.push(...found.problems.map((problem) => ({ file, ...problem })));
        unchecked.push(...(found.unchecked ?? []).map((message) => ({ file, message })));
      }
      const lines = problems.map((problem) => printable(`${problem.file}: ${formatProblem(problem)}`));
      const status = problems.length === 0 ? EXIT.done : EXIT.notAchieved;
      const notes = unchecked.map(({ file, message }) => printable(`${file}: ${message}`));
      const text = [lines.join("\n") || "No problems found.", ...notes].join("\n");
      finish(flags, { problems, ...(unchecked.length > 0 && { unchecked }) }, text, status);
    });
}
