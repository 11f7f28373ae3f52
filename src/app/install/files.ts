import { chmodSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf, Refusal } from "../../core/errors.js";

/** In each file that a later install may replace. */
export const MARK = "Written by `pawl install`, which replaces it each time.";

export interface InstalledFile {
  /** Absolute, and as the running system sees it. */
  readonly path: string;
  readonly text: string;
  readonly mode?: number;
  /** It is the user's once it is there. */
  readonly once?: boolean;
}

/** A file in Pawl's own folder. */
export const shippedPath = (name: string): string => fileURLToPath(new URL(`../../../${name}`, import.meta.url));
export const shippedText = (name: string): string => readFileSync(shippedPath(name), "utf8");

export const forShell = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

export const markedXml = (xml: string): string => xml.replace("\n", `\n<!-- ${MARK} -->\n`);

/** Whether there is anything to write. Throws a `Refusal` for a file that is somebody else's. */
function isDue(target: string, { text, once }: InstalledFile): boolean {
  const found = lstatSync(target, { throwIfNoEntry: false });
  if (found === undefined) return true;
  if (once) return false;
  const there = found.isFile() ? readFileSync(target, "utf8") : undefined;
  if (there === text || there?.includes(MARK)) return true;
  throw new Refusal("fileInTheWay", `${target} was not written by pawl install. Move it away, and install again.`);
}

/** Checks every file and stages it beside its place before it replaces any. */
export function installFiles(root: string, files: readonly InstalledFile[]): { written: string[]; kept: string[] } {
  const placed = files.map((file) => ({ file, target: join(root, file.path) }));
  const staged: string[] = [];
  // The service's user must get through the new folders, whatever the installer's own mask.
  const mask = process.umask(0o022);
  try {
    const due = placed.filter(({ file, target }) => isDue(target, file));
    for (const { file, target } of due) {
      const draft = `${target}.${process.pid}.new`;
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(draft, file.text, { flag: "wx", mode: 0o600 });
      staged.push(draft);
      chmodSync(draft, file.mode ?? 0o644);
    }
    for (const { target } of due) renameSync(`${target}.${process.pid}.new`, target);
    const kept = placed.filter((entry) => !due.includes(entry));
    return { written: due.map(({ target }) => target), kept: kept.map(({ target }) => target) };
  } catch (error) {
    for (const draft of staged) rmSync(draft, { force: true });
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      "cannotInstall",
      `Cannot install: ${messageOf(error)}. Run it with sudo -E, or give --no-service and a --prefix of your own.`,
    );
  } finally {
    process.umask(mask);
  }
}
