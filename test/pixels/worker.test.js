import { once } from "node:events";
import sharp from "sharp";
import t from "tap";
import { appearanceOfColour } from "#pawl/perception/pixels/index.js";
import { notingClock, openPixels, recode } from "./fixture.js";
import { draw, shade, table } from "./scenes.js";

const pixels = openPixels(t);
const image = draw(table(1), { width: 96, height: 64 });

t.test("quality tells a view from a black or a blocked one, however noisy", async (t) => {
  const quality = (scene, noise) => pixels.quality(draw(scene, { noise }));
  const hand = (x, y) => shade([190, 140, 120], 0.4 + x / 900 + (y / 500) ** 2);
  const wood = table(1);
  for (const noise of [0, 2, 6]) {
    const open = await quality(wood, noise);
    t.ok(open.texturedShare > 0.9 && Math.abs(open.brightness - 0.55) < 0.05, `open, noise ${noise}`);
    t.equal((await quality(hand, noise)).texturedShare, 0, "blocked");
    const half = await quality((x, y) => (x < 105 ? hand : wood)(x, y), noise);
    t.ok(half.texturedShare > 0.5 && half.texturedShare <= 0.625, "half blocked");
    const black = await quality(() => [1, 1, 1], noise);
    t.ok(black.brightness < 0.02 && black.texturedShare === 0, "black");
  }
});

t.test("a policy's image is fitted, centred on black and turned on request", async (t) => {
  const wide = draw((x) => (x < 320 ? [255, 0, 0] : [0, 0, 255]), { width: 640, height: 480, noise: 0 });
  const at = (rgb, x, y) => [...rgb.subarray(3 * (224 * y + x), 3 * (224 * y + x + 1))];
  const plain = await pixels.policyImage(recode(wide, "bgra8"), { size: 224 });
  t.equal(plain.length, 224 * 224 * 3);
  t.same(
    [27, 28, 195, 196].map((y) => at(plain, 0, y)[0]),
    [0, 255, 255, 0],
  );
  t.same(at(await pixels.policyImage(wide, { size: 224, rotate180: true }), 0, 28), [0, 0, 255]);
  const square = draw(table(2), { width: 32 });
  t.same(await pixels.policyImage(square, { size: 32 }), square.data);
});

t.test("a PNG holds the same pixels", async (t) => {
  t.same(
    await sharp(await pixels.png(recode(image, "bgr8")))
      .raw()
      .toBuffer(),
    Buffer.from(image.data),
  );
});

t.test("each call is one clock job, and leaves its image as it was", async (t) => {
  const clock = notingClock();
  const own = openPixels(t, clock);
  const before = image.data.slice();
  await Promise.all([
    own.corners(image, { maxPoints: 5, minDistancePixels: 3 }),
    own.track([image, image], Float32Array.of(9, 9)),
    own.quality(image),
    own.segment(image, appearanceOfColour("red")),
    own.policyImage(image, { size: 16 }),
    own.png(image),
  ]);
  t.same(clock.kinds, Array(6).fill("pixels"));
  t.same(image.data, before);
});

t.test("bad arguments reject with their cause, and the worker carries on", async (t) => {
  const point = Float32Array.of(9, 9);
  await t.rejects(pixels.quality({ ...image, data: image.data.subarray(1) }), /needs 18432 bytes, but has 18431/);
  await t.rejects(pixels.quality({ ...image, stride: 96 }), /stride/);
  await t.rejects(pixels.quality({ ...image, width: 0 }), /width/);
  await t.rejects(pixels.quality({ ...image, encoding: "yuv422" }), /not yuv422/);
  await t.rejects(pixels.corners(image, { maxPoints: 5, minDistancePixels: 3, mask: new Uint8Array(9) }), /mask/);
  await t.rejects(pixels.track([], point), /number of images/);
  await t.rejects(pixels.track([image], point.subarray(1)), /pairs/);
  await t.rejects(pixels.track([image], point, { windowPixels: 8 }), /odd/);
  await t.rejects(pixels.track([image, { ...image, height: 63 }], point), /differ in size/);
  t.ok((await pixels.quality(image)).brightness > 0);
});

t.test("a closed or a dead worker rejects what is pending and what follows", async (t) => {
  const closed = openPixels(t);
  await Promise.all([t.rejects(closed.quality(image), /is closed/), closed.close()]);
  await t.rejects(closed.quality(image), /is closed/);

  await new Promise(setImmediate);
  const started = once(process, "worker");
  const dying = openPixels(t);
  const pending = t.rejects(dying.quality(image), /exited/);
  const [worker] = await started;
  await Promise.all([pending, worker.terminate()]);
  await t.rejects(dying.quality(image), /exited/);
});
