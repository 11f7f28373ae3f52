// Runs the tests that .taprc lists, or those of them in the files and folders named, and prints TAP.
// The `tap` command does the same, but its loader costs each file about two seconds and cannot be turned off.
import { readdirSync, readFileSync } from "node:fs";
import { join, matchesGlob, resolve, sep } from "node:path";
import t from "tap";
import { parse } from "yaml";
import { NODE_FLAGS } from "./support/node-flags.js";

/**
 * Loading Pawl and warming up its simulator cost a process about four seconds, so the files of each row share one.
 * The longest rows come first. Any other file has a process of its own.
 */
const TOGETHER = [
  ["episodes", "skills", "sim", "evidence", "calibrate"],
  ["operator"],
  ["record", "report", "audit"],
  ["agent", "api"],
  ["learn", "finding", "choosing", "pixels", "task"],
  ["workflow", "workflow-tools", "app"],
  ["robot"],
  ["models", "serving", "vision"],
];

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

const folderOf = (file) => file.split(sep)[1];
const rows = TOGETHER.map((folders) => files.filter((file) => folders.includes(folderOf(file))));
const alone = files.filter((file) => !rows.flat().includes(file));
const batches = [...rows.filter((row) => row.length > 0), ...alone.map((file) => [file])];

async function run(batch) {
  const shares = batch.length > 1;
  const name = shares ? [...new Set(batch.map(folderOf))].join(" ") : batch[0];
  const program = join(ROOT, shares ? "test/support/together.js" : name);
  // `t.spawn` puts the loader into NODE_OPTIONS.
  const result = await t.spawn("env", ["-u", "NODE_OPTIONS", process.execPath, ...NODE_FLAGS, program], {
    name,
    at: null,
    stack: "",
    buffered: true,
    cwd: ROOT,
    env: { ...process.env, TAP_TIMEOUT: String(timeout), PAWL_TEST_FILES: JSON.stringify(batch) },
    timeout: 1000 * timeout * Math.min(batch.length, 4),
  });
  if (result?.ok) return [];
  const failed = batch.filter((file) => result?.failures.some((failure) => failure.name === file));
  return failed.length > 0 ? failed : [name];
}

t.setTimeout(0);
t.jobs = jobs;
for (const name of (await Promise.all(batches.map(run))).flat()) t.comment(`Failed: ${name}`);
