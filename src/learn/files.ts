// The JSON files of data sets and heads.

import { closeSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import * as v from "valibot";
import { readUserText } from "../core/files.js";
import { unusable } from "../core/json.js";

const MAX_DOCUMENT_BYTES = 2 ** 24;
const MAX_LINES_BYTES = 2 ** 28;
const Versioned = v.object({ version: v.number() });

function parse<S extends v.GenericSchema>(text: string, where: string, version: number, schema: S, step: string) {
  try {
    const value: unknown = JSON.parse(text);
    const found = v.parse(Versioned, value).version;
    if (found === version) return v.parse(schema, value, { abortEarly: true });
    step = found > version ? "Upgrade Pawl." : step;
    throw new Error(`it is of version ${found}, and this Pawl reads ${version}`);
  } catch (error) {
    throw unusable("badData", where, error, step);
  }
}

/** Throws a `Refusal` that ends with `step`. */
export function readVersioned<S extends v.GenericSchema>(
  file: string,
  version: number,
  schema: S,
  step: string,
): v.InferOutput<S> {
  return parse(readUserText(file, MAX_DOCUMENT_BYTES), file, version, schema, step);
}

/** As `readVersioned`, for a document on each line. Blank lines and those that start with `#` are passed over. */
export function readLines<S extends v.GenericSchema>(
  file: string,
  version: number,
  schema: S,
  step: string,
  mend = (line: string): string => line,
): v.InferOutput<S>[] {
  return readUserText(file, MAX_LINES_BYTES)
    .split("\n")
    .map(mend)
    .flatMap((line, i) =>
      /^\s*(#|$)/.test(line) ? [] : [parse(line, `${file}, line ${i + 1},`, version, schema, step)],
    );
}

/** A reader finds the old file or the new one, and never a part. */
export function writeWhole(file: string, lines: Iterable<string>): void {
  const draft = `${file}.${process.pid}.part`;
  const handle = openSync(draft, "w");
  try {
    for (const line of lines) writeFileSync(handle, `${line}\n`);
    fsyncSync(handle);
    renameSync(draft, file);
  } finally {
    closeSync(handle);
    rmSync(draft, { force: true });
  }
}
