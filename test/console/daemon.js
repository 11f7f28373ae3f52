import { once } from "node:events";
import { accessSync, constants, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { start } from "../support/cli.js";

/** The real `pawl daemon` on the embedded cell, on a free port. */
export async function daemon(t, sets = [], flags = []) {
  const out = mkdtempSync(join(tmpdir(), "pawl-console-"));
  const settings = ["console.port=0", ...sets].flatMap((set) => ["--set", set]);
  const child = start(["daemon", "--out", out, ...settings, ...flags]);
  const ended = once(child, "exit");
  async function end(signal = "SIGKILL") {
    child.kill(signal);
    await ended;
    rmSync(out, { recursive: true, force: true, maxRetries: 3 });
  }
  t.teardown(() => end());
  let printed = "";
  const url = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (data) => {
        printed += data;
        const found = /console +(http\S+)\s/.exec(printed);
        if (found) resolve(found[1]);
      });
    }
    ended.then(() => reject(new Error(`The daemon ended: ${printed}`)));
  });
  return { url, out, child, end, printed: () => printed };
}

function isProgram(file) {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export const CHROMIUM = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find(isProgram);

export const launch = () =>
  chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic", "--disable-sync"] });
