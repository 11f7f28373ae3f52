import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Pawl } from "pawl";
import sharp from "sharp";
import t from "tap";
import { distance } from "#pawl/core/geometry.js";
import { drawScene } from "#pawl/sim/scenes.js";
import { pawl } from "../support/cli.js";
import { LONG } from "../support/long.js";
import { scratch } from "../support/recorded.js";

const out = scratch(t);
const { position } = drawScene("sort", 1).cubes.find(({ name }) => name === "red cube");

t.test(
  "pawl find gives the box and the marked picture, and its crop serves a program as a reference",
  LONG,
  async (t) => {
    const { status, json } = await pawl(["find", "red cube", "--json", "--out", out]);
    t.has({ status, ...json }, { status: 0, answer: "found", things: { length: 1 }, proposals: { length: 3 } });
    t.ok(distance(json.things[0].box.centre, position) < 0.005);
    t.has(await sharp(json.pictures[0]).metadata(), { width: 512 });

    const { picture } = json.proposals.find(({ letter }) => letter === json.things[0].letter);
    const set = { "objects.part": { picture, sizeMetres: 0.04 }, "objects.red cube.colour": "purple" };
    let sieved = 0;
    const inliers = (points) => {
      sieved += points.length;
      return points;
    };
    const cell = await Pawl.open({ out, set, stages: { inliers } });
    t.teardown(() => cell.close());
    t.ok(distance((await cell.find("part")).thing.box.centre, position) < 0.005);
    t.ok(sieved > 0, "the program's own stage ran");
    await t.rejects(cell.find(7), { code: "badUsage" });
    const late = cell.find("part");
    await cell.close();
    t.has(await late, { answer: "error" }, "closing ends a search");
  },
);

t.test("none and an error have exit statuses of their own", async (t) => {
  const find = (...flags) => pawl(["find", "green cube", "--out", out, ...flags]);
  t.match(await find(), { status: 1, stdout: /^none: / });
  t.match(await find("--set", "workspace.tableHeightMetres=-0.04"), {
    status: 3,
    stdout: /^error \(blind\).*\n.*scene\.png/,
  });
});

t.test("the example of a stage works", LONG, async (t) => {
  const example = fileURLToPath(new URL("../../dist/examples/stage.js", import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [example], { cwd: out });
  t.match(stdout, /^the left block: found, 0.44,-0.04,0.02\nbottle: none/);
});
