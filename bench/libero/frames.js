// Reads what libero_frames.py wrote.
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import sharp from "sharp";
import { clamp } from "#pawl/core/geometry.js";

const VERSION = 1;

/** Each frame's files, less their endings, and what the simulator says of it. */
export async function scenesIn(folder) {
  const files = (await readdir(folder).catch(() => [])).filter((file) => file.endsWith(".json")).sort();
  if (files.length === 0) throw new Error(`${folder} holds no frames. Render them with bench/libero_frames.py.`);
  const scenes = [];
  for (const file of files) {
    const scene = JSON.parse(await readFile(join(folder, file), "utf8"));
    if (scene.version !== VERSION) throw new Error(`${file} is not of version ${VERSION}. Render the frames again.`);
    scenes.push({ ...scene, id: file.slice(0, -".json".length), folder });
  }
  return scenes;
}

/** All that the finder is given: pixels, depth, calibration and where the arm's joints are. */
export async function viewOf({ folder, id, intrinsics, pose, arm }, pixels) {
  const [data, deep] = await Promise.all(["png", "depth.png"].map((end) => readFile(join(folder, `${id}.${end}`))));
  const { width, height } = await sharp(data).metadata();
  const depth = { data: new Uint16Array(), metresPerUnit: 0.001, packed: { codec: "png", data: deep } };
  const image = { width, height, encoding: "png", stride: 0, data };
  const frame = await pixels.decode({ ...image, camera: "scene", observedAt: 0, intrinsics, depth });
  return { frame, intrinsics, pose, arm };
}

const areaOf = ({ left, top, right, bottom }) => Math.max(0, right - left) * Math.max(0, bottom - top);
const common = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/**
 * Cuts a thing out of the first layout in which no other thing's box meets its own, or else the least crowded.
 * `margin` is a share of the box, left on each side; `light` multiplies red, green and blue.
 */
export async function cutReference(name, scenes, file, { margin = 0, light = [1, 1, 1] } = {}) {
  const crowding = ({ things }) =>
    Object.values(things).reduce((sum, { box }) => sum + areaOf(common(box, things[name].box)), 0) /
    areaOf(things[name].box);
  const [scene] = scenes.filter(({ things }) => things[name]).sort((a, b) => crowding(a) - crowding(b));
  const { box } = scene.things[name];
  const picture = sharp(join(scene.folder, `${scene.id}.png`));
  const { width, height } = await picture.metadata();
  const span = (low, high, side) =>
    [low - margin * (high - low), high + margin * (high - low)].map((at) => clamp(Math.round(at), 0, side - 1));
  const [[left, right], [top, bottom]] = [span(box.left, box.right, width), span(box.top, box.bottom, height)];
  await picture
    .extract({ left, top, width: right - left + 1, height: bottom - top + 1 })
    .linear(light, [0, 0, 0])
    .toFile(file);
}
