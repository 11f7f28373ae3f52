import { readdirSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { build, run, SANITISED } from "./build.js";

t.setTimeout(240_000);

for (const name of readdirSync(import.meta.dirname).filter((file) => file.endsWith("_test.cpp"))) {
  await t.test(`${name} under ASan and UBSan`, async (t) => {
    const program = await build(join(import.meta.dirname, name), SANITISED);
    const result = await run(program).catch((failure) => failure);
    t.notOk(result instanceof Error, "exits with 0", { stdout: result.stdout, stderr: result.stderr });
  });
}
