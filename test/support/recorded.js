import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadConfig } from "#pawl/app/config/load.js";
import { Session } from "#pawl/app/session.js";
import { Recording } from "#pawl/record/recording.js";

/** A folder that goes when the test ends. */
export function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), "pawl-"));
  t.teardown(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Records an episode on the embedded cell. `before` runs unrecorded, and `play` stands in for running the task. */
export async function recorded(folder, settings = {}, { instruction, before, play, additions } = {}) {
  const session = await Session.open(loadConfig(undefined, Object.entries(settings)), additions);
  const notes = [];
  session.onNews((news) => news.type === "note" && notes.push(news.text));
  try {
    if (before) {
      await session.start();
      await before(session);
    }
    const recorder = await session.record(folder, "run");
    await session.start();
    const task = session.plan(instruction ?? session.simulator.instruction);
    const result = await (play ? play(session, task) : session.runTask(task));
    await session.cell.close();
    await recorder?.close();
    return { ...result, file: recorder?.file, notes };
  } finally {
    await session.close();
  }
}

export async function itemsOf(file) {
  const items = [];
  for await (const item of (await Recording.open(file)).items()) items.push(item);
  return items;
}
