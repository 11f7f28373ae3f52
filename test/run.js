// Runs the tests that .taprc lists, or those of them in the files and folders named, and prints TAP.
// The `tap` command does the same, but its loader costs each file about two seconds and cannot be turned off.
import { readdirSync, readFileSync } from "node:fs";
import { join, matchesGlob, resolve, sep } from "node:path";
import t from "tap";
import { parse } from "yaml";

const ROOT = resolve(import.meta.dirname, "..");
const { include, exclude, jobs, timeout } = parse(readFileSync(join(ROOT, ".taprc"), "utf8"));

const matches = (file, globs) => globs.some((glob) => matchesGlob(file, glob));
const all = readdirSync(import.meta.dirname, { recursive: true })
  .map((name) => join("test", name))
  .filter((file) => matches(file, include) && !matches(file, exclude))
  .sort();

function testsIn(path) {
  const found = all.filter((file) => `${join(ROOT, file)}${sep}`.startsWith(`${resolve(path)}${sep}`));
  if (found.length === 0) throw new Error(`${path} has no tests.`);
  return found;
}

const named = process.argv.slice(2);
const files = [...new Set((named.length > 0 ? named : [ROOT]).flatMap(testsIn))];

t.setTimeout(0);
t.jobs = jobs;
const results = await Promise.all(
  files.map((name) =>
    // `t.spawn` puts the loader into NODE_OPTIONS.
    t.spawn("env", ["-u", "NODE_OPTIONS", process.execPath, join(ROOT, name)], {
      name,
      at: null,
      stack: "",
      buffered: true,
      cwd: ROOT,
      env: { ...process.env, TAP_TIMEOUT: String(timeout) },
      timeout: 1000 * timeout,
    }),
  ),
);
for (const [i, result] of results.entries()) if (!result?.ok) t.comment(`Failed: ${files[i]}`);
