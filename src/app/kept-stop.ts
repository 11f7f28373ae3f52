import { statSync } from "node:fs";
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
  if (cell.kind === "embedded") return;
  let why: string | undefined;
  try {
    if (!statSync(file, { throwIfNoEntry: false })) return;
    const { stop } = parseEntry(identity, readUserText(file, MAX_BYTES));
    why = stop && `keeps a stop latched: ${stop.message}`;
  } catch (error) {
    if (error instanceof ForeignJournal) return;
    // A service's folder is closed to other users, and that is no sign that it keeps no stop.
    if (error instanceof Error && "code" in error)
      throw new Refusal("stopped", `The journal ${file} may keep a stop, and cannot be read. Run this as its owner.`);
    why = `${messageOf(error)}, and may keep a stop latched.`;
  }
  if (why === undefined) return;
  throw new Refusal(
    "stopped",
    `The daemon's journal ${file} ${why} To go on, start the daemon, run pawl ctl clear and end the daemon again.`,
  );
}
