import { stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { Refusal } from "../../core/errors.js";
import { mendRecording } from "../../record/mend.js";
import { readHeader } from "../../record/opening.js";
import { addCommand, type CommonFlags, finish } from "../command.js";
import { printable } from "../terminal.js";

/** A recording that is still open grows several times in this long. */
const QUIET_MS = 2000;

async function refuseIfGrowing(file: string): Promise<void> {
  const before = await stat(file);
  await sleep(Math.min(QUIET_MS, before.mtimeMs + QUIET_MS - Date.now()));
  if ((await stat(file)).size === before.size) return;
  throw new Refusal("stillRecording", `${file} is still being written. Wait until its run has ended.`);
}

export function addMend(program: Command): void {
  addCommand(program, "mend", "give a recording whose run was killed its index, for other tools")
    .argument("<recording>", "an .mcap file; it is changed in place")
    .action(async (file: string, flags: CommonFlags) => {
      await readHeader(file);
      await refuseIfGrowing(file);
      const result = await mendRecording(file);
      const done = result.mended
        ? `has its index now; ${result.tornBytes} torn bytes were cut off`
        : "was whole already";
      finish(flags, result, printable(`${file} ${done}.`));
    });
}
