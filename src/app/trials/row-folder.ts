import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import type * as v from "valibot";
import { readVersioned, writeWhole } from "../../learn/files.js";
import type { Series } from "../../trials/grades.js";

const VERSION = 1;
const HASH_LENGTH = 10;

/** One row's results, a file for each seed. Each is whole or absent, so runs can be killed, and can share the folder. */
export class RowFolder<Result extends object> {
  /** From the report's folder. */
  readonly relative: string;
  readonly path: string;

  /** @param print the fingerprint of the row's settings. */
  constructor(
    root: string,
    names: Series["names"],
    print: string,
    private readonly schema: v.GenericSchema<unknown, Result>,
  ) {
    const words = Object.values(names).flatMap((name) => name?.replace(/[^\w+]+/g, "-").slice(0, 24) ?? []);
    const hash = createHash("sha256")
      .update(JSON.stringify([names, print]))
      .digest("hex")
      .slice(0, HASH_LENGTH);
    this.relative = posix.join("episodes", [...words, hash].join("_"));
    this.path = join(root, this.relative);
  }

  create(): void {
    mkdirSync(this.path, { recursive: true });
  }

  read(seed: number): Result | undefined {
    const file = this.#file(seed);
    return existsSync(file)
      ? readVersioned(file, VERSION, this.schema, "Remove it to play that one again.")
      : undefined;
  }

  write(seed: number, result: Result): void {
    writeWhole(this.#file(seed), [JSON.stringify({ version: VERSION, ...result })]);
  }

  /** The folders that hold results under the same names, this one included. */
  namesakes(): string[] {
    const [parent, stem] = [dirname(this.path), basename(this.path).slice(0, -HASH_LENGTH)];
    return readdirSync(parent, { withFileTypes: true })
      .filter((entry) => entry.isDirectory() && entry.name.slice(0, -HASH_LENGTH) === stem)
      .map(({ name }) => join(parent, name))
      .filter((path) => readdirSync(path).some((name) => name.endsWith(".json")));
  }

  /**
   * Takes over the results under another report's folder, with their recordings and pages, where this one has none or
   * only an error.
   */
  adopt(root: string): void {
    const theirs = join(root, this.relative);
    if (!existsSync(theirs)) return;
    const seedOf = (name: string): number => Number.parseInt(name, 10);
    const resultOf = (seed: number): Result =>
      readVersioned(join(theirs, `${seed}.json`), VERSION, this.schema, "Play that shard again.");
    const isBetter = (seed: number): boolean => {
      if (!existsSync(join(theirs, `${seed}.json`))) return false;
      const own = this.read(seed);
      return own === undefined || ("error" in own && !("error" in resultOf(seed)));
    };
    const names = readdirSync(theirs).filter((name) => isBetter(seedOf(name)));
    const isResult = (name: string): boolean => name === `${seedOf(name)}.json`;
    for (const name of names.filter((each) => !isResult(each))) {
      rmSync(join(this.path, name), { recursive: true, force: true });
      cpSync(join(theirs, name), join(this.path, name), { recursive: true });
    }
    // Last, so that a merge that is cut short leaves no result without its page.
    for (const seed of names.filter(isResult).map(seedOf)) this.write(seed, resultOf(seed));
  }

  linkTo(page: string | undefined): string | undefined {
    return page && posix.join(this.relative, page);
  }

  #file(seed: number): string {
    return join(this.path, `${seed}.json`);
  }
}
