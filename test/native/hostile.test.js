import { join } from "node:path";
import t from "tap";
import { build, OPTIMISED, run } from "./build.js";

t.setTimeout(240_000);

await t.test("a million hostile chunks give no command beyond a limit", async (t) => {
  const program = await build(join(import.meta.dirname, "hostile_test.cpp"), OPTIMISED);
  const result = await run(program, ["1000000", "1"]).catch((failure) => failure);
  t.notOk(result instanceof Error, "exits with 0", { stdout: result.stdout, stderr: result.stderr });
  t.match(result.stdout, /^1000000 chunks.* 0 violations/);
  t.comment(result.stdout.trim());
});
