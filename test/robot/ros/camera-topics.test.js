import sharp from "sharp";
import t from "tap";
import { CameraFeed } from "#pawl/perception/camera-feed.js";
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

const file = (format, channels = 3) =>
  sharp({ create: { width: 2, height: 2, channels, background: "red" } })
    .toFormat(format)
    .toBuffer();
const [JPEG, PNG] = [await file("jpeg"), await file("png")];
const packed = (seconds, data, format = "jpeg") => ({ header: { stamp: stampOf(seconds) }, format, data });

function rig(settings = {}) {
  const [node, clock, frames, warnings] = [new FakeNode(), new SimClock(5, () => {}), [], []];
  clock.set(10);
  const topics = { imageTopic: "/colour", depthTopic: "/depth", infoTopic: "/info", reliability: "reliable" };
  const feed = new CameraTopics(node, "scene", { ...topics, ...settings }, clock, {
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
    ["/colour", colour(10, { encoding: "yuyv", width: 3 }), /\/colour .*no yuyv image/],
    ["/colour", packed(10, JPEG.subarray(0, -4)), /\/colour .*cut short/],
    ["/colour", packed(10, PNG.subarray(0, -12)), /\/colour .*cut short/],
    ["/colour", packed(10, JPEG.subarray(0, 30)), /\/colour .*neither a JPEG nor a PNG/],
    ["/colour", packed(10, new Uint8Array(), "h264"), /\/colour .*neither .*"h264"/],
    ["/colour", packed(10, JPEG, "bayer_rggb8; jpeg compressed "), /\/colour .*Bayer/],
    ["/depth", packed(10, JPEG, "16UC1; jpeg compressed"), /\/depth .*no 16-bit PNG or RVL/],
    ["/depth", packed(10, PNG, "16UC1; png compressed"), /\/depth .*no 16-bit PNG or RVL/],
    ["/depth", packed(10, new Uint8Array(24), "16UC1; compressedDepth rvl"), /\/depth .*0×0/],
    ["/info", info({ distortion_model: "double_sphere", d: [0.1, 0.5] }), /\/info .*"double_sphere".*plumb_bob/],
    ["/info", info({ distortion_model: "plumb_bob", d: [Number.NaN] }), /\/info .*cannot read/],
    ["/info", info({ width: 8 }), /\/info .*8×4/],
  ];
  for (const [topic, message, expected] of cases) {
    const { node, clock, feed } = rig({ rectified: false });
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

t.test("a raw picture takes K and the distortion, and a rectified one P", async (t) => {
  const lens = { distortion_model: "plumb_bob", d: [-0.2, 0, 0, 0, 0], p: [80, 0, 1.5, 0, 0, 90, 1.5, 0, 0, 0, 1, 0] };
  const seen = (imageTopic, fields = lens) => {
    const { node, frames } = rig({ imageTopic, depthTopic: undefined });
    node.deliver("/info", info(fields));
    node.deliver(imageTopic, colour(10));
    return frames[0].intrinsics;
  };
  const distortion = { model: "plumb_bob", coefficients: [-0.2] };
  t.same(seen("/image_raw"), { fx: 50, fy: 60, cx: 0.5, cy: 0.5, distortion });
  t.same(seen("/image_rect"), { fx: 40, fy: 45, cx: 0.5, cy: 0.5 });
  const roi = { x_offset: 2, y_offset: 1, width: 2, height: 2 };
  t.same(seen("/image_raw", { roi }), { fx: 100, fy: 120, cx: -0.5, cy: 0.5 }, "cropped");
  t.same(seen("/image_raw/rectified"), seen("/image_rect"));
  t.same(seen("/image_raw", { roi, width: 2, height: 2 }), { fx: 100, fy: 120, cx: 1.5, cy: 1.5 }, "not cropped twice");
  t.same(seen("/image_raw", { roi: { ...roi, width: 4 } }), seen("/image_raw", {}), "a window that is not the image's");
  t.equal(seen("/image_raw", { k: new Array(9).fill(0) }), undefined, "a webcam's empty CameraInfo");
});

t.test("a lens that cannot be read is ignored with one warning, unless the cell file asks for it", async (t) => {
  const { node, frames, warnings, feed } = rig({ imageTopic: "/image_raw", depthTopic: undefined });
  node.deliver("/info", info({ distortion_model: "", d: [0.1] }));
  for (const at of [9.9, 10]) node.deliver("/image_raw", colour(at));
  t.same([frames[1].intrinsics, feed.missing(), warnings.length], [{ fx: 50, fy: 60, cx: 0.5, cy: 0.5 }, [], 1]);
});

t.test("a topic's name gives its type", async (t) => {
  const compressed = (imageTopic) => {
    const types = [];
    new CameraTopics({ subscribe: (type) => types.push(type) }, "scene", { imageTopic }, undefined, {});
    return types[0].endsWith("CompressedImage");
  };
  const topics = ["/image_raw/compressed", "/image_compressed", "/image_decompressed", "/image/uncompressed"];
  t.same(topics.map(compressed), [true, true, false, false]);
});

t.test("one picture under new stamps is frozen, whatever its padding or metadata does", async (t) => {
  const commented = (i) => Buffer.concat([JPEG.subarray(0, 2), Buffer.of(0xff, 0xfe, 0, 3, i), JPEG.subarray(2)]);
  const kinds = {
    padded: (at, i) => colour(at, { data: new Uint8Array(16).with(7, i) }),
    jpeg: (at, i) => packed(at, commented(i)),
    png: (at) => packed(at, Buffer.from(PNG)),
    live: (at, i) => colour(at, { data: new Uint8Array(16).with(13, i) }),
  };
  for (const [kind, message] of Object.entries(kinds)) {
    const { node, clock, frames } = rig({ depthTopic: undefined });
    const feed = new CameraFeed({ name: "scene" }, 0.5);
    for (let i = 0; i < 8; i++) {
      clock.set(10 + i / 8);
      node.deliver("/colour", message(clock.now(), i));
      feed.add(frames[i]);
    }
    t.match(feed.outage(clock.now()) ?? "none", kind === "live" ? "none" : "is frozen", kind);
  }
});
