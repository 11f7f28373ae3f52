import { readdirSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { replayRecording } from "#pawl/app/replay.js";
import { sleep } from "#pawl/core/clock.js";
import { project } from "#pawl/perception/view.js";
import { LONG } from "../support/long.js";
import { recorded, scratch } from "../support/recorded.js";

/** Where a person would draw on the scene camera's picture: loosely round the red cube, and within the bin. */
async function boxes({ senses, cell, config }) {
  await sleep(cell.clock, 0.3);
  const feed = senses.feed("scene");
  const view = senses.view(feed, feed.frames.at(-1));
  const { data, width } = view.frame;
  const around = (pixels, margin) => {
    const [xs, ys] = [0, 1].map((axis) => pixels.map((pixel) => pixel[axis]));
    const [left, top] = [xs, ys].map((all) => (Math.min(...all) - margin) / (width - 1));
    const [right, bottom] = [xs, ys].map((all) => (Math.max(...all) + margin) / (width - 1));
    return { left, top, right, bottom };
  };
  const red = [];
  for (let i = 0; i < width * width; i++) {
    if (data[3 * i] > 2 * Math.max(data[3 * i + 1], data[3 * i + 2])) red.push([i % width, Math.floor(i / width)]);
  }
  const { minMetres: low, maxMetres: high } = config.places.bin;
  const floor = [low[0], high[0]].flatMap((x) => [low[1], high[1]].map((y) => project(view, [x, y, 0])));
  return { cube: around(red, 3), bin: around(floor, 0) };
}

for (const depth of [true, false]) {
  t.test(`drawn names are judged and replayed, ${depth ? "with" : "without"} depth`, depth ? {} : LONG, async (t) => {
    const out = scratch(t);
    // The stand-in policy knows only its own words.
    const settings = { "embedded.depth": depth, "policy.prompt": "put the red cube in the bin" };
    const play = async (session, task) => {
      const { cube, bin } = await boxes(session);
      const said = await session.name({ kind: "object", name: "The  brick", camera: "scene", box: cube }, out);
      await session.name({ kind: "place", name: "tray", camera: "scene", box: bin }, out);
      const { brick } = session.things.objects;
      const { tray } = session.things.places;
      t.ok(Math.abs(brick.sizeMetres - 0.04) < 0.012, `the cube of 0.04 m is ${brick.sizeMetres} m`);
      const { minMetres, maxMetres } = session.config.places.bin;
      for (const axis of [0, 1]) {
        t.ok(
          Math.abs(tray.minMetres[axis] - minMetres[axis]) < 0.025 &&
            Math.abs(tray.maxMetres[axis] - maxMetres[axis]) < 0.025,
        );
      }
      t.has(session.names(), { objects: { 4: "brick" }, places: ["bin", "tray"] });
      const kept = loadConfig(/copy (.+) into/.exec(said)[1], [["cell.kind", "embedded"]]);
      t.same(kept.objects.brick, brick, "the saved lines are a cell file's");
      return session.runTask(task);
    };
    const run = await recorded(out, settings, { instruction: "put the brick in the tray", play });
    t.has(run, { outcome: "achieved", pointer: 2 });
    t.has(await replayRecording(run.file), { identical: true, claimsChanged: 0 });
  });
}

t.test("a bad drawing is refused, and leaves nothing", async (t) => {
  const out = scratch(t);
  const play = async (session) => {
    const { cube } = await boxes(session);
    for (const [change, message] of [
      [{ name: "Red_Cube" }, /could not say/],
      [{ name: "Red Cube" }, /cell file has/],
      [{ name: "../up" }, /could not say/],
      [{ name: "cube in box" }, /could not say/],
      [{ camera: "roof" }, /one of scene, wrist/],
      [{ box: { ...cube, right: cube.left } }, /at least 4 pixels/],
      [{ box: { ...cube, right: 2 } }, /within the picture/],
      [{ box: { left: 0.02, top: 0.85, right: 0.12, bottom: 0.95 } }, /stands out/],
    ]) {
      const drawing = { kind: "object", name: "brick", camera: "scene", box: cube, ...change };
      await t.rejects(session.name(drawing, out), { code: "badDrawing", message }, JSON.stringify(change));
    }
    t.same(readdirSync(join(out, "names")), []);
    t.equal(session.names().objects.length, 4);
  };
  await recorded(out, { "recording.enabled": false }, { play });
});
