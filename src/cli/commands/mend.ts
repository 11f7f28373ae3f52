import { stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { mendRecording, stillRecording } from "../../record/mend.js";
import { readHeader } from "../../record/opening.js";
import { addCommand, type CommonFlags, finish, refuseSettings } from "../command.js";
import { printable } from "../terminal.js";

/** A recording that another computer still writes grows several times in this long. */
const QUIET_MS = 2000;

async function refuseIfGrowing(file: string): Promise<void> {
  const before = await stat(file);
  await sleep(Math.min(QUIET_MS, before.mtimeMs + QUIET_MS - Date.now()));
  if ((await stat(file)).size !== before.size) throw stillRecording(file);
}

export function addMend(program: Command): void {
  addCommand(program, "mend", "give a recording whose run was killed its index, for other tools")
    .argument("<recording>", "an .mcap file; it is changed in place")
    .action(async (file: string, flags: CommonFlags) => {
      refuseSettings(flags);
      await readHeader(file);
      await refuseIfGrowing(file);
      const result = await mendRecording(file);
      const torn = result.tornBytes > 0 ? `; ${result.tornBytes} torn bytes were moved to ${file}.torn` : "";
      const done = result.mended ? `has its index now${torn}` : "was whole already";
      finish(flags, result, printable(`${file} ${done}.`));
    });
}
