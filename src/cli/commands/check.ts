import type { Command } from "commander";
import { formatProblem, inspectConfig, parseOverride } from "../../app/config/load.js";
import { addCommand, type CommonFlags, EXIT, finish } from "../command.js";

export function addCheck(program: Command): void {
  addCommand(program, "check", "validate cell files; moves nothing")
    .argument("<file...>")
    .action((files: string[], flags: CommonFlags) => {
      const overrides = (flags.set ?? []).map(parseOverride);
      const problems = files.flatMap((file) => inspectConfig(file, overrides).problems.map((p) => ({ file, ...p })));
      const lines = problems.map((problem) => `${problem.file}: ${formatProblem(problem)}`);
      const status = problems.length === 0 ? EXIT.done : EXIT.notAchieved;
      finish(flags, { problems }, lines.join("\n") || "No problems found.", status);
    });
}
