import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, open, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout as wallSleep } from "node:timers/promises";
import { claimName, type Release } from "../../core/claimed-names.js";
import { messageOf, Refusal } from "../../core/errors.js";
import { readUserText } from "../../core/files.js";
import { type Entry, ForeignJournal, formatEntry, parseEntry } from "./journal-format.js";

const MAX_BYTES = 1 << 20;
const RETRY_MS = 2000;
/** How long a slow disk may hold up a task's start, or the reply to a stop. It never holds up the stop itself. */
const PATIENCE_MS = 1000;

/** What stands for a journal that cannot be read: it may have held a stop and a grip. */
const UNKNOWN: Entry = {
  stop: {
    code: "interrupted",
    response: "stop",
    message: "The journal cannot be read, so a stop may have been latched. Check the cell before it goes on.",
  },
  grip: {},
};

const digest = (text: string): string => createHash("sha256").update(text).digest("hex");

/** Cells that share an output folder get a journal each. */
export const defaultJournalFile = (out: string, cell: string): string =>
  join(out, `journal-${digest(cell).slice(0, 8)}.json`);

async function lock(file: string): Promise<Release> {
  const real = join(await realpath(dirname(file)).catch(() => dirname(file)), basename(file));
  const release = await claimName(`journal-${digest(real)}`);
  if (release) return release;
  throw new Refusal("journalTaken", `Another daemon keeps its journal in ${file}. Give this one its own journal.file.`);
}

/** After a power cut the file is either the old one or the new one. */
async function replace(file: string, content: string): Promise<void> {
  const draft = `${file}.new`;
  await mkdir(dirname(file), { recursive: true });
  try {
    await writeFile(draft, content, { flush: true });
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
  const folder = await open(dirname(file));
  await folder.sync().finally(() => folder.close());
}

/** One small file that says where the daemon was. Writing never blocks, and a failure is only reported. */
export class Journal {
  /** What the last process left. */
  found: Entry = {};
  readonly #unlock: Release;
  #wanted: string;
  #onDisk: string;
  #writing: Promise<void> | undefined;
  #failedAtMs: number | undefined;
  #closed = false;

  /**
   * Throws a `Refusal` if another daemon has the file. One that cannot be used is set aside.
   * @param cell tells this cell from any other.
   */
  static async open(file: string, cell: string, warn: (text: string) => void): Promise<Journal> {
    // On a full disk the folder may not come to be; the first write then says so.
    await mkdir(dirname(file), { recursive: true }).catch(() => {});
    const exists = existsSync(file);
    if (exists && !(await stat(file)).isFile()) {
      throw new Refusal("badConfig", `The journal ${file} is not a file. Set journal.file to a file's path.`);
    }
    const journal = new Journal(file, cell, warn, await lock(file));
    if (exists) await journal.#read();
    return journal;
  }

  private constructor(
    readonly file: string,
    private readonly cell: string,
    private readonly warn: (text: string) => void,
    unlock: Release,
  ) {
    this.#unlock = unlock;
    this.#wanted = this.#onDisk = formatEntry(cell, {});
  }

  /** The disk does not have the latest entry. */
  get behind(): boolean {
    return this.#wanted !== this.#onDisk;
  }

  /** Cheap when nothing has changed. Call it again and again, since that is also what retries a failed write. */
  keep(entry: Entry): void {
    if (this.#closed) return;
    const content = formatEntry(this.cell, entry);
    const due = content !== this.#wanted || performance.now() > (this.#failedAtMs ?? 0) + RETRY_MS;
    this.#wanted = content;
    if (due && this.behind && !this.#writing) this.#writing = this.#write();
  }

  async written(): Promise<void> {
    if (this.#writing) await Promise.race([this.#writing, wallSleep(PATIENCE_MS, undefined, { ref: false })]);
  }

  /** @param why completes "The journal …". */
  async setAside(why: string): Promise<void> {
    const aside = `${this.file}.${new Date().toISOString().replace(/[:.]/g, "")}.unused`;
    await this.#writing;
    try {
      await rename(this.file, aside);
      this.#onDisk = formatEntry(this.cell, {});
      this.warn(`The journal ${this.file} ${why}. It is not used, and is kept as ${aside}.`);
    } catch (error) {
      this.#closed = true;
      this.warn(`The journal ${this.file} ${why}, and cannot be moved: ${messageOf(error)}. No journal is kept.`);
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#writing;
    await this.#unlock();
  }

  async #read(): Promise<void> {
    try {
      this.found = parseEntry(this.cell, readUserText(this.file, MAX_BYTES));
      this.#wanted = this.#onDisk = formatEntry(this.cell, this.found);
    } catch (error) {
      if (!(error instanceof ForeignJournal)) this.found = UNKNOWN;
      await this.setAside(error instanceof Refusal ? "cannot be read as text" : messageOf(error));
    }
  }

  async #write(): Promise<void> {
    try {
      while (this.behind) {
        const content = this.#wanted;
        await replace(this.file, content);
        this.#onDisk = content;
      }
      if (this.#failedAtMs !== undefined) this.warn(`The journal ${this.file} is being written again.`);
      this.#failedAtMs = undefined;
    } catch (error) {
      if (this.#failedAtMs === undefined) {
        this.warn(
          `Cannot write the journal ${this.file}: ${messageOf(error)}. Tasks run on, but a restart would not know of them or of a stop. Make room on the disk.`,
        );
      }
      this.#failedAtMs = performance.now();
    }
    this.#writing = undefined;
  }
}
