import { join } from "node:path";
import sharp from "sharp";
import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { probePolicy } from "#pawl/app/probe/probe.js";
import { encode, NdArray } from "#pawl/models/openpi/codec.js";
import { serve } from "../models/server.js";
import { pawl } from "../support/cli.js";

const preset = (actions) =>
  JSON.stringify({
    prompting: "task",
    images: { top: { camera: "scene", sizePixels: 32 }, hand: { camera: "wrist", sizePixels: 32 } },
    actions: { rateHz: 20, stepsPerChunk: 2, ...actions },
    gripper: { open: 0, closed: 1, threshold: 0.5 },
  });
const folder = t.testdir({
  "steps.json": preset({ space: "cartesian", mode: "relative" }),
  "clipped.json": preset({ space: "cartesian", mode: "relative", clip: 1, metresPerUnit: 0.01 }),
  "poses.json": preset({ space: "cartesian", mode: "absolute" }),
  "joints.json": preset({ space: "joint", mode: "absolute" }),
  "text.png": "not a picture",
});
const [picture, grey] = [join(folder, "a.png"), join(folder, "grey.png")];
const levels = Uint8Array.from({ length: 64 * 48 * 3 }, (_, i) => (i * 7) % 251);
await sharp(levels, { raw: { width: 64, height: 48, channels: 3 } }).toFile(picture);
await sharp(picture).toColourspace("grey16").ensureAlpha().toFile(grey);

const answering = (t, rows) =>
  serve(t, (socket) => socket.send(encode({ actions: NdArray.float64(rows.flat(), [rows.length, rows[0].length]) })));

async function probe(name, url, order) {
  const config = loadConfig(undefined, Object.entries({ "policy.preset": join(folder, name), "policy.url": url }));
  return probePolicy(config, { images: [picture], prompt: "go", out: join(folder, "out"), ...order });
}

t.test("one observation is sent, and its pictures are saved exactly", async (t) => {
  const rows = Array(3).fill([0.25, -0.5, 0, 0, 0, 0.125, -1]);
  const { url, requests } = await answering(t, rows);
  const flags = ["--policy", "pi05-libero", "--policy-url", url, "--image", picture, "--prompt", "wave", "--json"];
  const { status, json } = await pawl(["policy", "probe", ...flags], folder);
  t.same([status, json.actions, json.warnings, requests.length, requests[0].prompt], [0, rows, [], 1, "wave"]);
  t.ok(json.latencyMs > 0);
  t.same(Object.keys(json.pictures), ["observation/image", "observation/wrist_image"]);
  for (const [key, file] of Object.entries(json.pictures))
    t.ok((await sharp(join(folder, file)).raw().toBuffer()).equals(requests[0][key].data), key);
});

t.test("each camera may have its own picture, of any depth", async (t) => {
  const { url, requests } = await answering(t, [[0.01, 0, 0, 0, 0, 0, 0]]);
  await probe("steps.json", url, { images: [picture, `wrist=${grey}`] });
  const isGrey = ({ data }) => data.every((level, i) => level === data[i - (i % 3)]);
  t.same([isGrey(requests[0].top), isGrey(requests[0].hand)], [false, true]);
  t.ok(requests[0].hand.data.some((level) => level > 50 && level < 200));
});

const UNITS = [
  ["millimetres", "steps.json", [5, 0, 0, 0, 0, 0, 0], /tool at 100 m\/s.*millimetres/],
  ["degrees in a turn", "steps.json", [0.005, 0, 0, 0, 0, 2, 0], /turn the tool.*degrees/],
  ["a scale applied twice", "steps.json", [1e-5, 0, 0, 0, 0, 0, 0], /too small/],
  ["a gripper in per cent", "steps.json", [0.005, 0, 0, 0, 0, 0, 80], /gripper value is 80/],
  ["units that a clip hides", "clipped.json", [30, 0, 0, 0, 0, 0, 0], /clip cuts it/],
  ["targets in millimetres", "poses.json", [400, 0, 250, 3.14, 0, 0, 0], /470 m from the base/],
  ["joints in degrees", "joints.json", [0, 45, 0, 90, 0], /90 rad.*degrees/],
  ["steps read as targets", "joints.json", [0, 0.01, 0, 0, 0], /1\.5 rad from the arm/],
  ["sound joint targets", "joints.json", [0, 0.8, 0, 1.5, 1], undefined],
];

t.test("wrong units are warned of", async (t) => {
  for (const [name, file, row, warning] of UNITS) {
    const { url } = await answering(t, [row, row]);
    const { warnings } = await probe(file, url, file === "joints.json" ? { joints: [0, 0.8, 0, 1.5] } : {});
    t.equal(warnings.length, warning ? 1 : 0, name);
    if (warning) t.match(warnings[0], warning);
  }
});

t.test("a server's failure is told, and the pictures are still saved", async (t) => {
  const { url } = await serve(t, (socket) => socket.send("KeyError: 'image'"));
  const flags = ["--policy", "./steps.json", "--policy-url", url, "--image", picture, "--json"];
  t.match(await pawl(["policy", "probe", ...flags], folder), {
    status: 1,
    json: { error: { code: "policyFailed", message: /KeyError/ }, pictures: { top: /png$/ } },
  });
});

t.test("bad input is refused, and nothing is sent", async (t) => {
  const { url, requests } = await answering(t, [[0]]);
  await t.rejects(probe("steps.json", url, { images: [] }), { code: "badUsage" });
  await t.rejects(probe("steps.json", url, { images: [picture, `writs=${picture}`] }), { message: /wrist/ });
  await t.rejects(probe("steps.json", url, { images: [join(folder, "text.png")] }), { code: "badPicture" });
  await t.rejects(probe("steps.json", url, { out: join(picture, "out") }), { code: "badOutFolder" });
  await t.rejects(probe("steps.json", undefined), { code: "noPolicyUrl" });
  t.same(requests, []);
});

t.test("the stand-in is probed without a URL", async (t) => {
  const { status, json } = await pawl(["policy", "probe", "--image", picture, "--json"], folder);
  t.same([status, json.actions.length, json.warnings], [0, 16, []]);
});
