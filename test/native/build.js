// Builds a C++ test with the plain compiler. Objects are cached under build/ by the hash of all that they read.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const run = promisify(execFile);

export const COMPILER = process.env.CXX ?? "c++";
const CACHE = fileURLToPath(new URL("../../build/native-tests", import.meta.url));
const COMMON = ["-std=c++17", "-ffp-contract=off", "-Wall", "-Wextra", "-Wno-psabi"];

export const PLAIN = [...COMMON, "-O0"];
export const OPTIMISED = [...COMMON, "-O2", "-fno-math-errno"];
export const SANITISED = [
  ...COMMON,
  "-Og",
  "-g1",
  "-fsanitize=address,undefined,float-cast-overflow",
  "-fno-sanitize-recover=all",
  "-D_GLIBCXX_ASSERTIONS",
];

/** The file and every file of ours that it includes. With `linked`, also the source beside each header. */
function reachable(start, linked) {
  const files = new Set([start]);
  for (const file of files) {
    for (const [, name] of readFileSync(file, "utf8").matchAll(/^#include "(.+)"/gm)) {
      const header = resolve(dirname(file), name);
      const source = header.replace(/\.hpp$/, ".cpp");
      files.add(header);
      if (linked && existsSync(source)) files.add(source);
    }
  }
  return [...files];
}

/** The test, and the sources that it needs. */
export const sourcesOf = (test) => reachable(test, true).filter((file) => file.endsWith(".cpp"));

async function cached(name, inputs, words) {
  const hash = createHash("sha256").update(JSON.stringify([COMPILER, process.arch, words, inputs]));
  const output = join(CACHE, `${hash.digest("hex").slice(0, 16)}-${name}`);
  if (existsSync(output)) return output;
  mkdirSync(CACHE, { recursive: true });
  const partial = `${output}.${process.pid}`;
  await run(COMPILER, [...words, "-o", partial], { maxBuffer: 2 ** 26 });
  renameSync(partial, output);
  return output;
}

/** Gives the output's path. */
export async function link(name, sources, flags) {
  const objects = [];
  for (const source of sources) {
    const inputs = reachable(source, false).map((file) => readFileSync(file, "utf8"));
    objects.push(await cached(`${basename(source)}.o`, inputs, [...flags, "-c", source]));
  }
  return cached(name, [], [...flags, ...objects]);
}

export const build = (test, flags) => link(basename(test, ".cpp"), sourcesOf(test), flags);
