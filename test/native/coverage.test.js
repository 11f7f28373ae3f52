import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import t from "tap";
import { LONG } from "../support/long.js";
import { PLAIN, run, sourcesOf } from "./build.js";
import { ROOT, SUITES } from "./scope.js";

t.setTimeout(240_000);

/** By file and line, how often it ran. A header's lines are counted in each source that uses them. */
async function countsOf({ test, words, files }, cwd) {
  const flags = [...PLAIN, "--coverage", `-fprofile-filter-files=${files.join(";")}`];
  // An inline function that nothing calls has no lines to miss, unless it is kept. That is slow, so one source does it.
  const first = join(ROOT, files[0]);
  await run("g++", [...flags, "-fkeep-inline-functions", "-c", first, "-o", "first.o"], { cwd });
  const others = sourcesOf(join(ROOT, test)).filter((source) => source !== first);
  await run("g++", [...flags, "first.o", ...others, "-o", "suite"], { cwd });
  await run("./suite", words, { cwd });
  const counts = new Map();
  for (const data of readdirSync(cwd).filter((name) => name.endsWith(".gcda"))) {
    const { stdout } = await run("gcov", ["--json-format", "--stdout", data], { cwd });
    for (const { file, lines } of JSON.parse(stdout).files) {
      const byLine = counts.get(basename(file)) ?? new Map();
      for (const { line_number: line, count } of lines) byLine.set(line, (byLine.get(line) ?? 0) + count);
      counts.set(basename(file), byLine);
    }
  }
  return counts;
}

for (const suite of SUITES) {
  await t.test(`${basename(suite.test)} runs every line`, LONG, async (t) => {
    const counts = await countsOf(suite, t.testdir());
    for (const name of suite.files.map((file) => basename(file))) {
      const lines = [...counts.get(name)];
      const missed = lines.filter(([, count]) => count === 0).map(([line]) => line);
      t.same(missed, [], `${name}: ${lines.length - missed.length} of ${lines.length} lines`);
    }
  });
}
