import t from "tap";
import { CameraTopics } from "#pawl/robot/ros/camera-topics.js";
import { SimClock } from "#pawl/robot/ros/sim-clock.js";
import { FakeNode, stampOf } from "./fake-node.js";

const image = (seconds, fields) => ({
  header: { stamp: stampOf(seconds) },
  width: 2,
  height: 2,
  is_bigendian: 0,
  ...fields,
});
const colour = (seconds, fields) => image(seconds, { encoding: "bgr8", step: 8, data: new Uint8Array(16), ...fields });
const depth = (seconds, millimetres, fields) =>
  image(seconds, {
    encoding: "16UC1",
    step: 4,
    data: new Uint8Array(new Uint16Array(4).fill(millimetres).buffer),
    ...fields,
  });
const info = (fields) => ({ width: 4, height: 4, k: [100, 0, 1.5, 0, 120, 1.5, 0, 0, 1], p: [0], ...fields });

function rig() {
  const [node, clock, frames, warnings] = [new FakeNode(), new SimClock(5, () => {}), [], []];
  clock.set(10);
  const topics = { imageTopic: "/colour", depthTopic: "/depth", infoTopic: "/info", reliability: "reliable" };
  const feed = new CameraTopics(node, "scene", topics, clock, {
    emit: (frame) => frames.push(frame),
    warn: (text) => warnings.push(text),
  });
  return { node, clock, frames, warnings, feed };
}

t.test("depth is paired by stamp in either order, and colour does not wait long for it", async (t) => {
  const { node, clock, frames, feed } = rig();
  node.deliver("/info", info());
  node.deliver("/colour", colour(9.75));
  node.deliver("/depth", depth(9.75, 1));
  node.deliver("/depth", depth(9.8, 2));
  node.deliver("/depth", depth(9.85, 3));
  node.deliver("/colour", colour(9.8));
  node.deliver("/colour", colour(10));
  t.equal(frames.length, 2);
  clock.set(10.1);
  t.same(
    frames.map((frame) => frame.depth?.data[0]),
    [1, 2, undefined],
  );
  t.match(frames[0], { camera: "scene", observedAt: 9.75, stride: 8, encoding: "bgr8" });
  t.same(frames[0].intrinsics, { fx: 50, fy: 60, cx: 0.5, cy: 0.5 }, "scaled to the binned image");
  t.same(feed.missing(), []);
});

t.test("padded big-endian depth is repacked", async (t) => {
  const { node, frames } = rig();
  const data = Buffer.alloc(24);
  for (const [index, offset] of [0, 4, 12, 16].entries()) data.writeFloatBE(index + 0.5, offset);
  node.deliver("/depth", depth(10, 0, { encoding: "32FC1", step: 12, is_bigendian: 1, data }));
  node.deliver("/colour", colour(10));
  t.same(frames[0].depth, { data: Float32Array.of(0.5, 1.5, 2.5, 3.5), metresPerUnit: 1 });
});

t.test("each unusable topic is named with its cause", async (t) => {
  const cases = [
    ["/colour", colour(10, { encoding: "8UC3" }), /\/colour .*"8UC3".*rgb8/],
    ["/colour", colour(10, { encoding: "constructor" }), /\/colour .*"constructor"/],
    ["/colour", colour(10, { data: new Uint8Array(15) }), /\/colour .*15 bytes/],
    ["/colour", colour(10, { step: 4, data: new Uint8Array(8) }), /\/colour .*rows of 4/],
    ["/colour", colour(10, { width: 0 }), /\/colour .*0×2/],
    ["/colour", colour(1.8e9), /\/colour .*ahead of the arm/],
    ["/colour", colour(1), /\/colour .*9.0 s behind the arm/],
    ["/depth", depth(10, 1, { width: 1 }), /\/depth .*aligned depth/],
    ["/depth", depth(9, 1), /\/depth .*same stamp/],
    ["/info", info({ width: 8 }), /\/info .*8×4/],
  ];
  for (const [topic, message, expected] of cases) {
    const { node, clock, feed } = rig();
    const sound = { "/info": info(), "/depth": depth(10, 1), "/colour": colour(10) };
    for (const entry of Object.entries({ ...sound, [topic]: message })) node.deliver(...entry);
    clock.set(10.1);
    t.match(feed.missing().join("\n"), expected);
  }
});

t.test("a camera that goes bad later is dropped with one warning", async (t) => {
  const { node, clock, frames, warnings } = rig();
  for (const length of [16, 3, 3]) node.deliver("/colour", colour(10, { data: new Uint8Array(length) }));
  clock.set(11);
  t.same([frames.length, warnings.length], [1, 1]);
});
