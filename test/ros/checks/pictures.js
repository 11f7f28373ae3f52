// Takes one frame from each camera of a cell file, and writes what Pawl makes of it for test_pictures.py.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { loadConfig } from "#pawl/app/config/load.js";
import { pixelOf, slopeOf } from "#pawl/perception/lens.js";
import { WorkerPixels } from "#pawl/perception/pixels/index.js";
import { readDescription } from "#pawl/robot/description/description.js";
import { CameraRig } from "#pawl/robot/ros/camera-rig.js";
import { openRosNode } from "#pawl/robot/ros/rclnodejs.js";

const [folder, cameras, points] = process.argv.slice(2);
const settings = loadConfig(join(folder, "cell.yaml"), [["cameras", JSON.parse(cameras)]]);
const node = await openRosNode("viewer");
node.onError((error) => console.error(error));
const frames = new Map();
const rig = new CameraRig({
  node,
  settings,
  clock: { now: () => 0, fromStamp: () => 0, after: () => () => {} },
  description: readDescription(settings.robot.urdf, settings.robot),
  emit: (frame) => frames.set(frame.camera, frame),
  warn: console.error,
});
node.spin();
const whole = ([name, { tfFrame, depthTopic }]) => {
  const frame = frames.get(name);
  return frame && (!tfFrame || frame.pose) && (!depthTopic || frame.depth);
};
const deadline = Date.now() + 60_000;
while (rig.missing().length > 0 || !Object.entries(settings.cameras).every(whole)) {
  if (Date.now() > deadline) throw new Error(rig.missing().join("\n"));
  await sleep(50);
}
node.close();

const pixels = new WorkerPixels();
const facts = {};
for (const [name, frame] of frames) {
  const { intrinsics, pose } = frame;
  writeFileSync(join(folder, `${name}.png`), await pixels.png(frame));
  writeFileSync(join(folder, `${name}.policy`), await pixels.policyImage(frame, { size: frame.width }));
  const { depth } = await pixels.decode(frame);
  const projected = intrinsics && JSON.parse(points).map((point) => pixelOf(intrinsics, point));
  facts[name] = {
    pose,
    projected,
    slopes: projected?.map((pixel) => slopeOf(intrinsics, pixel)),
    metres: depth && Array.from(depth.data, (value) => value * depth.metresPerUnit || 0),
  };
}
await pixels.close();
writeFileSync(join(folder, "facts.json"), JSON.stringify(facts));
