import type { Command } from "commander";
import { isMap } from "../../app/config/fields.js";
import { formatProblem, inspectConfig, type Override, parseOverride } from "../../app/config/load.js";
import { inspectPreset } from "../../app/config/presets.js";
import type { Problem } from "../../app/config/read-section.js";
import { inspectReferenced } from "../../app/config/referenced.js";
import { MAX_YAML_BYTES, parseYaml } from "../../app/config/yaml.js";
import { readUserText } from "../../core/files.js";
import { addCommand, type CommonFlags, EXIT, finish } from "../command.js";
import { printable } from "../terminal.js";

async function inspect(file: string, overrides: readonly Override[]): Promise<Problem[]> {
  const stated = parseYaml(readUserText(file, MAX_YAML_BYTES), []);
  if (isMap(stated) && "actions" in stated && !("cell" in stated)) return inspectPreset(file).problems;
  const { config, problems } = inspectConfig(file, overrides);
  return problems.length > 0 ? problems : inspectReferenced(config);
}

export function addCheck(program: Command): void {
  addCommand(program, "check", "validate cell files, the files that they name, and presets; moves nothing")
    .argument("<file...>")
    .action(async (files: string[], flags: CommonFlags) => {
      const overrides = (flags.set ?? []).map(parseOverride);
      const problems = [];
      for (const file of files)
        problems.push(...(await inspect(file, overrides)).map((problem) => ({ file, ...problem })));
      const lines = problems.map((problem) => printable(`${problem.file}: ${formatProblem(problem)}`));
      const status = problems.length === 0 ? EXIT.done : EXIT.notAchieved;
      finish(flags, { problems }, lines.join("\n") || "No problems found.", status);
    });
}
