import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf, Refusal } from "../core/errors.js";
import { readUserText } from "../core/files.js";
import type { Config } from "./config/schema.js";
import { defaultJournalFile } from "./operator/journal.js";
import { ForeignJournal, parseEntry } from "./operator/journal-format.js";

const MAX_BYTES = 1 << 20;

/**
 * For a command that moves a real cell while its daemon is down: throws a `Refusal` if that daemon left a stop latched.
 * It only reads the journal.
 */
export function refuseKeptStop(
  { cell, journal }: Pick<Config, "cell" | "journal">,
  out: string,
  identity: string,
): void {
  const file = journal.file ?? resolve(defaultJournalFile(out, identity));
  if (cell.kind === "embedded" || !existsSync(file)) return;
  let why: string | undefined;
  try {
    const { stop } = parseEntry(identity, readUserText(file, MAX_BYTES));
    why = stop && `keeps a stop latched: ${stop.message}`;
  } catch (error) {
    if (error instanceof ForeignJournal) return;
    why = `${error instanceof Refusal ? "cannot be read" : messageOf(error)}, and may keep a stop latched.`;
  }
  if (why === undefined) return;
  throw new Refusal(
    "stopped",
    `The daemon's journal ${file} ${why} To go on, start the daemon, run pawl ctl clear and end the daemon again.`,
  );
}
