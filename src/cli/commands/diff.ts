import type { Command } from "commander";
import { addCommand, type CommonFlags, EXIT, finish, parseNumber, refuseSettings } from "../common.js";

interface Flags extends CommonFlags {
  readonly apartMetres: number;
}

export function addDiff(program: Command): void {
  addCommand(program, "diff", "show where two runs part; exits with 1 if their decisions differ")
    .argument("<a>", "an .mcap file that a run wrote")
    .argument("<b>", "another")
    .option("--apart-metres <n>", "the motion parts when the two tools are further apart", parseNumber, 0.01)
    .action(async (a: string, b: string, flags: Flags) => {
      refuseSettings(flags);
      const { writeDiff } = await import("../../record/report/diff.js");
      const { result, text } = await writeDiff(a, b, flags.out, flags.apartMetres);
      finish(flags, result, text, result.identical ? EXIT.done : EXIT.notAchieved);
    });
}
