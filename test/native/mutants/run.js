// npm run test:mutants -- [--survivors] [FILE...]
// Puts small faults into the guard and the gate, one at a time, and fails if the unit tests let an unlisted one pass.
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { parse } from "yaml";
import { build, PLAIN, run } from "../build.js";
import { ROOT, SUITES } from "../scope.js";
import { mutantsOf, withMutants } from "./mutants.js";
import { enumsIn } from "./operators.js";

const COPY = join(ROOT, "build/mutants");
const LAST_RUN = join(COPY, "killed.json");
const LISTED = "test/native/mutants/survivors.yaml";
// With these, a mutant that reads past an array or leaves a variable unset does the same on every run.
const STRICT = ["-D_GLIBCXX_ASSERTIONS", "-ftrivial-auto-var-init=pattern"];
const FLAGS = [...PLAIN, ...STRICT, "-w", "-Wno-narrowing", "-include", join(import.meta.dirname, "switch.hpp")];
/** A mutant has hung once it has had this many times what the tests need. */
const PATIENCE = 5;

const read = (file) => readFileSync(join(ROOT, file), "utf8");
const enums = enumsIn(["gate.hpp", "gate.cpp", "faults.hpp"].map((name) => read(`native/reflex/${name}`)));

/** Gives the program, and the mutants in it: those that do not compile are left out. */
async function compile({ test, files }, all) {
  for (let mutants = all; ; ) {
    for (const file of files) {
      const own = mutants.filter((mutant) => mutant.file === file);
      writeFileSync(join(COPY, file), withMutants(read(file), own));
    }
    try {
      return { program: await build(join(COPY, test), FLAGS), mutants };
    } catch (error) {
      const broken = [...(error.stderr ?? "").matchAll(/^mutant-(\d+):[\d:]+ error/gm)].map(([, id]) => Number(id));
      if (broken.length === 0) throw error;
      mutants = mutants.filter(({ id }) => !broken.includes(id));
    }
  }
}

/** "survived", or how it was killed. */
function fateOf(program, words, id, milliseconds) {
  const env = { PAWL_MUTANT: String(id), PAWL_MUTANT_MS: String(milliseconds) };
  return run(program, words, { env }).then(
    () => "survived",
    (error) => {
      if (error.code === 1) return "failed";
      if (error.signal === "SIGVTALRM") return "hung";
      if (["SIGABRT", "SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL", "SIGTRAP"].includes(error.signal)) return "crashed";
      throw error;
    },
  );
}

async function millisecondsNeeded(program, words) {
  for (let milliseconds = 25; milliseconds < 60_000; milliseconds *= 2) {
    const fate = await fateOf(program, words, 0, milliseconds);
    if (fate === "survived") return milliseconds;
    if (fate !== "hung") break;
  }
  throw new Error("The tests do not pass without a mutant. Run test/native/coverage.test.js to see why.");
}

const { values, positionals } = parseArgs({ options: { survivors: { type: "boolean" } }, allowPositionals: true });
const names = SUITES.flatMap(({ files }) => files.map((file) => basename(file)));
const chosen = positionals.length > 0 ? positionals.map((file) => basename(file)) : names;
if (!chosen.every((name) => names.includes(name))) {
  console.error(`Name some of ${names.join(", ")}, or none for all.`);
  process.exit(2);
}

mkdirSync(COPY, { recursive: true });
for (const folder of ["native", "test/native"]) cpSync(join(ROOT, folder), join(COPY, folder), { recursive: true });
const earlier = existsSync(LAST_RUN) ? JSON.parse(readFileSync(LAST_RUN, "utf8")) : {};
const isChosen = (file) => chosen.includes(basename(file));
const tried = [];
let uncompiled = 0;
for (const suite of SUITES.filter(({ files }) => files.some(isChosen))) {
  const all = suite.files
    .flatMap((file) => mutantsOf(file, read(file), enums))
    .map((mutant, index) => ({ ...mutant, id: index + 1 }));
  const { program, mutants } = await compile(suite, all);
  uncompiled += all.filter((mutant) => isChosen(mutant.file) && !mutants.includes(mutant)).length;
  const limit = PATIENCE * (await millisecondsNeeded(program, suite.words));
  for (const mutant of mutants.filter(({ file }) => isChosen(file))) {
    const known = values.survivors && earlier[mutant.key];
    tried.push({ ...mutant, fate: known || (await fateOf(program, suite.words, mutant.id, limit)) });
  }
}

const survivors = tried.filter(({ fate }) => fate === "survived");
for (const { key, fate } of tried) earlier[key] = fate;
for (const { key } of survivors) delete earlier[key];
writeFileSync(LAST_RUN, JSON.stringify(earlier));

const kinds = new Map(parse(read(LISTED)).flatMap(({ kind, mutants }) => mutants.map((key) => [key, kind])));
const unlisted = survivors.filter(({ key }) => !kinds.has(key));
const stale = [...kinds.keys()].filter((key) => isChosen(key.split(" ")[0]) && !survivors.some((m) => m.key === key));
for (const { key, line } of survivors) console.log(`${kinds.get(key) ?? "UNLISTED"}, line ${line} of ${key}`);
for (const key of stale) console.log(`LISTED, but gone or killed: ${key}`);

const count = (mutants, fate) => mutants.filter((mutant) => mutant.fate === fate).length;
function score(name, mutants) {
  const killed = mutants.length - count(mutants, "survived");
  console.log(
    `${name.padEnd(13)} ${killed} of ${mutants.length} killed, ${((100 * killed) / mutants.length).toFixed(1)}%`,
  );
}
console.log();
for (const file of new Set(tried.map(({ file }) => file)))
  score(
    basename(file),
    tried.filter((m) => m.file === file),
  );
score("all", tried);
console.log(
  `${count(tried, "failed")} failed a check, ${count(tried, "crashed")} crashed and ${count(tried, "hung")} hung. ` +
    `${uncompiled} more did not compile, and are not counted.`,
);
const surviving = survivors.map(({ key }) => kinds.get(key) ?? "unlisted");
const byKind = [...new Set(surviving)].map((kind) => `${surviving.filter((each) => each === kind).length} ${kind}`);
console.log(`Survivors: ${byKind.join(", ") || "none"}.`);
if (values.survivors) console.log("Kills of the run before were taken on trust.");
if (unlisted.length + stale.length > 0) {
  console.log(`Kill each unlisted survivor with a test, or give the reason why none can in ${LISTED}.`);
  process.exitCode = 1;
}
