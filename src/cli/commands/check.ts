import type { Command } from "commander";
import { formatProblem, inspectConfig, parseOverride } from "../../app/config/load.js";
import { inspectReferenced } from "../../app/config/referenced.js";
import { addCommand, type CommonFlags, EXIT, finish } from "../command.js";
import { printable } from "../terminal.js";

export function addCheck(program: Command): void {
  addCommand(program, "check", "validate cell files and the files that they name; moves nothing")
    .argument("<file...>")
    .action(async (files: string[], flags: CommonFlags) => {
      const overrides = (flags.set ?? []).map(parseOverride);
      const problems = [];
      for (const file of files) {
        const { config, problems: own } = inspectConfig(file, overrides);
        for (const problem of own.length > 0 ? own : await inspectReferenced(config))
          problems.push({ file, ...problem });
      }
      const lines = problems.map((problem) => printable(`${problem.file}: ${formatProblem(problem)}`));
      const status = problems.length === 0 ? EXIT.done : EXIT.notAchieved;
      finish(flags, { problems }, lines.join("\n") || "No problems found.", status);
    });
}
