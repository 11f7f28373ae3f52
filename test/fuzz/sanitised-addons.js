// The addons under ASan and UBSan, beside the usual ones, and what an ordinary Node needs to load them.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import napi from "node-addon-api";
import { COMPILER, link, run, SANITISED } from "../native/build.js";
import { ROOT } from "../native/scope.js";

const INCLUDES = [resolve(napi.include_dir), resolve(process.execPath, "../../include/node")];
const { targets } = JSON.parse(readFileSync(join(ROOT, "binding.gyp"), "utf8"));

/** Gives its path. */
export function sanitisedAddon(name) {
  const { sources, defines } = targets.find(({ target_name }) => target_name === name);
  const flags = [...INCLUDES.flatMap((folder) => ["-isystem", folder]), ...defines.map((define) => `-D${define}`)];
  const paths = sources.map((source) => join(ROOT, source));
  return link(`${name}.node`, paths, [...SANITISED, ...flags, "-fPIC", "-shared"]);
}

export async function sanitiserEnvironment() {
  const libraries = [];
  // ASan must come first, and finds `throw` only in a library that is loaded with it.
  for (const name of ["libasan.so", "libstdc++.so"]) {
    libraries.push((await run(COMPILER, [`-print-file-name=${name}`])).stdout.trim());
  }
  // Node frees little at its exit. Freed memory that ASan holds back would count as the parser's.
  return {
    LD_PRELOAD: libraries.join(" "),
    ASAN_OPTIONS: "detect_leaks=0:quarantine_size_mb=16:malloc_context_size=0",
  };
}
