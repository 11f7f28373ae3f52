import type { Command } from "commander";
import { printable } from "../../core/words.js";
import { addCommand, type CommonFlags, finish, parseNumber, refuseSettings } from "../common.js";

interface Flags extends CommonFlags {
  readonly from?: number;
  readonly until?: number;
}

export function addReport(program: Command): void {
  addCommand(program, "report", "draw a recording as one HTML page")
    .argument("<recording>", "an .mcap file that a run wrote")
    .option("--from <seconds>", "show nothing earlier", parseNumber)
    .option("--until <seconds>", "show nothing later", parseNumber)
    .action(async (file: string, flags: Flags) => {
      refuseSettings(flags);
      const { writeReport } = await import("../../record/report/report.js");
      const { from = 0, until = Number.POSITIVE_INFINITY } = flags;
      const result = await writeReport(file, flags.out, { from, until });
      // Standard output is the path alone, for a command that opens it.
      for (const sentence of result.missing) process.stderr.write(`pawl: ${printable(sentence)}\n`);
      finish(flags, result, printable(result.report));
    });
}
