// test/ros/checks/test_pictures.py compares each encoding with OpenCV.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import sharp from "sharp";
import t from "tap";
import { pixelOf } from "#pawl/perception/lens.js";
import { WorkerPixels } from "#pawl/perception/pixels/index.js";
import { fromRvl } from "#pawl/perception/pixels/rvl.js";

t.test("RVL as compressed_depth_image_transport writes it", async (t) => {
  const bytes = Buffer.from("23f38a23f38c8e1231f3ffbf0000d1e8", "hex");
  t.same([...fromRvl(bytes, 12)], [0, 0, 1000, 1001, 999, 0, 65535, 1, 0, 0, 0, 420]);
  t.throws(() => fromRvl(bytes.subarray(0, 12), 12), /cut short/);
  t.throws(() => fromRvl(bytes, 4), /more pixels/);
  t.throws(() => fromRvl(Buffer.alloc(64, 255), 12), /damaged/);
});

t.test("a frame is decoded once, and a damaged one spoils no other", async (t) => {
  const pixels = new WorkerPixels();
  t.teardown(() => pixels.close());
  const data = await sharp({ create: { width: 3, height: 1, channels: 4, background: "#0a141e" } })
    .png()
    .toBuffer();
  const frame = { width: 3, height: 1, encoding: "png", stride: 0, data, camera: "top" };
  await t.rejects(pixels.decode({ ...frame, data: data.subarray(0, 40) }), /Pixel work failed/);
  await t.rejects(pixels.quality({ ...frame, width: 4 }), /no 4×1 picture/);
  const decoded = await pixels.decode(frame);
  t.match(decoded, { encoding: "rgb8", stride: 9, camera: "top" });
  t.same([...decoded.data.subarray(6)], [10, 20, 30]);
  t.equal(await pixels.decode(frame), decoded);
  t.equal(await pixels.decode(decoded), decoded);
});

t.test("decoded pixels are moved to the reflex's thread, and not copied by it", async (t) => {
  const url = import.meta.resolve("#pawl/perception/pixels/worker.js");
  const spy = `const { parentPort: port } = require("node:worker_threads");
    const post = port.postMessage.bind(port);
    port.postMessage = (reply, moved = []) => post(moved.map(({ byteLength }) => byteLength));
    import(${JSON.stringify(url)});`;
  const worker = new Worker(spy, { eval: true, execArgv: [] });
  t.teardown(() => worker.terminate());
  const image = { width: 4, height: 2, encoding: "yuyv", stride: 8, data: new Uint8Array(16) };
  worker.postMessage({ id: 0, name: "decodeImage", args: [image] });
  t.same(await once(worker, "message"), [[24]]);
});

t.test("a point far to the side is not folded back into the picture", async (t) => {
  const lens = { fx: 100, fy: 100, cx: 0, cy: 0, distortion: { model: "plumb_bob", coefficients: [-0.25] } };
  t.same(pixelOf(lens, [1, 0, 1]), [75, 0]);
  t.equal(pixelOf(lens, [1.9, 0, 1]), undefined);
});
