import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { messageOf, Refusal } from "../core/errors.js";
import { readVersioned, writeWhole } from "./files.js";

const VERSION = 1;
const MARK = "collection.json";
const DRAFT = /^\..+\.(\d+)\.part$/;

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function flush(path: string): void {
  const file = openSync(path, "r");
  try {
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

/** The folder that `pawl collect` fills. An episode is in it whole or not at all, so a collection can always go on. */
export class Collection {
  readonly #episodes: string;

  /** @param holds what its episodes are cut into. Throws a `Refusal` if the folder holds something else. */
  static open(out: string, holds: string): Collection {
    const mark = join(out, MARK);
    const step = "Give another --out.";
    const collection = new Collection(out);
    if (existsSync(mark)) {
      const found = readVersioned(mark, VERSION, v.object({ holds: v.string() }), step).holds;
      if (found !== holds) throw new Refusal("folderInUse", `${out} holds ${found}, not ${holds}. ${step}`);
    } else if (existsSync(collection.#episodes)) {
      throw new Refusal("folderInUse", `${collection.#episodes} was not made by pawl collect. ${step}`);
    }
    try {
      mkdirSync(out, { recursive: true });
      writeWhole(mark, [JSON.stringify({ version: VERSION, holds })]);
      mkdirSync(collection.#episodes, { recursive: true });
      collection.sweep();
    } catch (error) {
      throw new Refusal("badOut", `Cannot write to ${out}: ${messageOf(error)}. ${step}`);
    }
    return collection;
  }

  /** For a folder that `open` has accepted. */
  constructor(readonly out: string) {
    this.#episodes = join(out, "episodes");
  }

  has(episode: string): boolean {
    return existsSync(join(this.#episodes, episode));
  }

  /** The finished episodes, with their numbers in order. */
  folders(): string[] {
    return readdirSync(this.#episodes)
      .filter((name) => !name.startsWith("."))
      .sort(new Intl.Collator("en", { numeric: true }).compare)
      .map((name) => join(this.#episodes, name));
  }

  /** `fill` gets an empty folder, which is kept, and another for what is not. */
  async add<T>(episode: string, fill: (folder: string, scratch: string) => Promise<T>): Promise<T> {
    const draft = join(this.#episodes, `.${episode}.${process.pid}.part`);
    const folder = join(draft, "kept");
    rmSync(draft, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    try {
      const result = await fill(folder, draft);
      // After a power cut, a name must not stand for files that never reached the disk.
      for (const name of ["", ...readdirSync(folder, { recursive: true, encoding: "utf8" })]) flush(join(folder, name));
      if (!this.has(episode)) renameSync(folder, join(this.#episodes, episode));
      return result;
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  }

  /** Removes what killed processes left half made. */
  sweep(): void {
    for (const name of readdirSync(this.#episodes)) {
      const pid = DRAFT.exec(name)?.[1];
      if (pid && !isRunning(Number(pid))) rmSync(join(this.#episodes, name), { recursive: true, force: true });
    }
  }
}
