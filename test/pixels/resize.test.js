// node test/pixels/resize.test.js [COUNT] [SEED]
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import t from "tap";
import { Random } from "#pawl/core/random.js";
import { decode, encode, NdArray } from "#pawl/models/openpi/codec.js";
import { installedPeerPython } from "../../bench/peers.js";
import { openPixels, recode } from "./fixture.js";

const [count = 150, seed = 3000] = process.argv.slice(2).map(Number);
const python = installedPeerPython();
const skip = python ? false : "needs openpi-client: run `node bench/peers.js`";
const pixels = openPixels(t);
const random = new Random(seed, "resize");

/** As likely to be small as large. */
const upTo = (most) => Math.floor(Math.exp(random.between(0, Math.log(most + 1))));
const oneOf = (options) => options[Math.floor(random.between(0, options.length))];

/** Noise, on which a shift by a fraction of a pixel shows most. */
function noise(width, height, margin = 0) {
  const tile = Uint8Array.from({ length: 4099 }, () => random.between(margin, 256 - margin));
  return { width, height, encoding: "rgb8", stride: 3 * width, data: Buffer.alloc(3 * width * height, tile) };
}

function theirs(cases) {
  const script = fileURLToPath(new URL("resize_peer.py", import.meta.url));
  const sent = cases.map(({ image: { data, width, height }, ...rest }) => ({
    ...rest,
    image: NdArray.uint8(data, [height, width, 3]),
  }));
  return decode(execFileSync(python, [script], { input: encode({ cases: sent }), maxBuffer: 2 ** 30 })).images;
}

/** The case that differs most, and by how many grey levels. */
async function worstOf(cases) {
  let worst = { levels: -1 };
  let compared = 0;
  for (const [i, expected] of theirs(cases).entries()) {
    const { image, ...options } = cases[i];
    const ours = await pixels.policyImage(image, options);
    if (expected === null) continue;
    let levels = ours.length === expected.data.length ? 0 : 255;
    for (let at = 0; at < ours.length; at++) levels = Math.max(levels, Math.abs(ours[at] - expected.data[at]));
    if (levels > worst.levels) worst = { levels, from: [image.width, image.height], ...options };
    compared++;
  }
  return { ...worst, compared };
}

t.test("a padded picture is within 2 grey levels of resize_with_pad's, at any size", { skip }, async (t) => {
  const extremes = [
    [1, 1, 1024, 1024],
    [8192, 40, 224, 224],
    [37, 8192, 224, 224],
    [8192, 1, 224, 224],
    [3840, 2160, 224, 224],
    [1920, 1080, 1, 2],
    [225, 223, 224, 224],
    [640, 480, 640, 480],
    [2, 300, 1024, 1023],
  ];
  const drawn = Array.from({ length: count }, () => {
    const size = oneOf([224, upTo(512)]);
    return [upTo(1500), upTo(1500), size, oneOf([size, upTo(512)])];
  });
  const cases = [...extremes, ...drawn].map(([w, h, size, height]) => ({ image: noise(w, h), size, height }));
  const worst = await worstOf(cases);
  t.ok(worst.levels <= 2 && worst.compared > count / 2, JSON.stringify(worst));
});

t.test("a cropped or stretched one is as close to Pillow's, with either filter", { skip }, async (t) => {
  const cases = Array.from({ length: count / 3 }, () => {
    const [width, tall, size, height] = [15 + upTo(700), 15 + upTo(700), 15 + upTo(300), 15 + upTo(300)];
    const [fit, filter, keptArea] = [oneOf(["crop", "stretch"]), oneOf(["bilinear", "lanczos"]), oneOf([1, 0.9, 0.3])];
    const whole =
      fit === "crop"
        ? [Math.min(width, (tall * size) / height), Math.min(tall, (width * height) / size)]
        : [width, tall];
    const [x, y] = whole.map((side) => side * Math.sqrt(keptArea));
    const box = [(width - x) / 2, (tall - y) / 2, (width + x) / 2, (tall + y) / 2];
    // Pillow chooses the order of its two passes, which would show where Lanczos overshoots and is clipped.
    return { image: noise(width, tall, filter === "lanczos" ? 70 : 0), size, height, fit, filter, keptArea, box };
  });
  const worst = await worstOf(cases);
  t.ok(worst.levels <= 2 && worst.compared === cases.length, JSON.stringify(worst));
});

t.test("Lanczos's overshoot at an edge is clipped", async (t) => {
  const edge = {
    width: 8,
    height: 1,
    encoding: "mono8",
    stride: 8,
    data: Uint8Array.of(0, 0, 0, 0, 255, 255, 255, 255),
  };
  const row = await pixels.policyImage(edge, { size: 32, height: 1, fit: "stretch", filter: "lanczos" });
  t.ok(row.every((level, i) => level < 128 === i < 48));
});

t.test("every encoding, turn and layout holds the same pixels", async (t) => {
  const [width, height] = [33, 21];
  const image = noise(width, height);
  const moved = (place) => {
    const data = Uint8Array.from(image.data, (_, i) => {
      const [x, y] = place(Math.floor(i / 3) % width, Math.floor(i / 3 / width));
      return image.data[3 * (y * width + x) + (i % 3)];
    });
    return { ...image, data };
  };
  const scaled = (from, options) => pixels.policyImage(from, { size: 20, height: 18, ...options });
  const plain = await scaled(image);
  for (const encoding of ["rgb8", "bgr8", "rgba8", "bgra8"])
    t.same(await scaled(recode(image, encoding)), plain, encoding);
  t.same(
    await scaled(recode(image, "mono8")),
    plain.map((_, i) => plain[i - (i % 3) + 1]),
  );
  t.same(await scaled(image, { mirror: true }), await scaled(moved((x, y) => [width - 1 - x, y])));
  t.same(await scaled(image, { rotate180: true }), await scaled(moved((x, y) => [width - 1 - x, height - 1 - y])));
  t.same(await scaled(image, { rotate180: true, mirror: true }), await scaled(moved((x, y) => [x, height - 1 - y])));
  t.same(
    await scaled(image, { planar: true }),
    plain.map((_, i) => plain[3 * (i % 360) + Math.floor(i / 360)]),
  );
});
