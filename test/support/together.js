// Runs the test files named in PAWL_TEST_FILES in one process, one after another, each as a subtest of its own.
import { register } from "node:module";
import { pathToFileURL } from "node:url";
import t from "tap";

const LINGER_MS = 30_000;

/** The subtest of the file that is being loaded. */
export let current;

async function runAll(files) {
  register("./together-hooks.js", import.meta.url);
  t.setTimeout(0);
  const environment = { ...process.env };
  for (const file of files) {
    await t.test(file, { timeout: 1000 * process.env.TAP_TIMEOUT }, async (t) => {
      current = t;
      await import(pathToFileURL(file));
    });
    for (const name of Object.keys(process.env)) if (!(name in environment)) delete process.env[name];
    Object.assign(process.env, environment);
  }
  setTimeout(() => {
    console.error(`A test left something open: ${process.getActiveResourcesInfo().join(", ")}`);
    process.exit(1);
  }, LINGER_MS).unref();
}

// Not awaited, since each file imports this module through the hook.
runAll(JSON.parse(process.env.PAWL_TEST_FILES));
