import { constants, open, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { isIndexed } from "../mend.js";
import { isMarkedOpen } from "../open-mark.js";
import { metadataOf } from "../opening.js";

/** A recording with no index that changed this recently may be open on another computer. */
const OPEN_MS = 60_000;

interface Stored {
  readonly file: string;
  readonly bytes: number;
  readonly changedAt: number;
  /** It is open, or its owner has made it read-only. */
  readonly spared: boolean;
}

async function inspect(file: string): Promise<Stored | undefined> {
  const handle = await open(file);
  try {
    if ((await metadataOf(handle)) === undefined) return undefined;
    const { size, mtimeMs, mode } = await handle.stat();
    return {
      file,
      bytes: size,
      changedAt: mtimeMs,
      spared:
        (mode & constants.S_IWUSR) === 0 ||
        (await isMarkedOpen(handle)) ||
        (Date.now() - mtimeMs < OPEN_MS && !(await isIndexed(handle))),
    };
  } finally {
    await handle.close();
  }
}

/** Deletes the oldest of Pawl's own recordings in the folder until all fit in the cap. Gives their names. */
export async function prune(folder: string, capBytes: number): Promise<string[]> {
  const stored: Stored[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (!entry.isFile() || !entry.name.endsWith(".mcap")) continue;
    // What cannot be read is not known to be a recording, and stays.
    const found = await inspect(join(folder, entry.name)).catch(() => undefined);
    if (found) stored.push(found);
  }
  let total = stored.reduce((sum, { bytes }) => sum + bytes, 0);
  const pruned: string[] = [];
  for (const { file, bytes, spared } of stored.sort((a, b) => a.changedAt - b.changedAt)) {
    if (total <= capBytes) break;
    if (spared) continue;
    await rm(file, { force: true });
    total -= bytes;
    pruned.push(file);
  }
  return pruned;
}
