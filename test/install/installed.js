// The installed `pawl` that scripts/check-install.sh names. Nothing here imports from the checkout.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { join } from "node:path";

const [, , PAWL] = process.argv;
const timeout = 600_000;

export const HOME = join(realpathSync(PAWL), "../..");

export const pawl = (...words) =>
  JSON.parse(execFileSync(PAWL, [...words, "--json"], { timeout, stdio: "pipe", encoding: "utf8" }));

/** Keeps a command running, from when it prints `ready` until `use` is done. Gives the JSON that it ends with. */
export async function whileServing(words, ready, use) {
  const child = spawn(PAWL, [...words, "--json"], { timeout });
  const closed = once(child, "close");
  let [said, printed] = ["", ""];
  child.stdout.on("data", (text) => (printed += text));
  const started = new Promise((resolve) => {
    child.stderr.on("data", (text) => {
      said += text;
      if (ready.test(said)) resolve();
    });
  });
  try {
    await Promise.race([started, closed]);
    assert.match(said, ready);
    await use(ready.exec(said));
  } finally {
    child.kill();
  }
  assert.deepEqual(await closed, [0, null], said);
  return JSON.parse(printed);
}
