import t from "tap";
import { Random } from "#pawl/core/random.js";
import { openPixels, recode } from "./fixture.js";
import { draw, errorsOf, shade, shifted, smallThing, squareMask, table, texture, withSquare } from "./scenes.js";

const pixels = openPixels(t);
const SPREAD = { maxPoints: 30, minDistancePixels: 3 };
const pairs = (points) => Array.from({ length: points.length / 2 }, (_, i) => [points[2 * i], points[2 * i + 1]]);

t.test("noise and straight edges are no corners", async (t) => {
  for (const noise of [0, 2, 8]) {
    const image = draw((x) => (x < 60 ? [90, 90, 90] : [170, 170, 170]), { width: 128, noise });
    t.equal((await pixels.corners(image, SPREAD)).length, 0, `noise ${noise}`);
  }
});

t.test("a plain thing 12 pixels wide gives several corners, apart and inside its mask", async (t) => {
  const image = draw(withSquare(table(1), { at: [40, 50], side: 12, colour: [200, 30, 30] }), { width: 96 });
  const mask = squareMask(image, [40, 50], 12);
  const found = pairs(await pixels.corners(image, { ...SPREAD, mask }));
  t.ok(found.length >= 4);
  t.ok(found.every(([x, y]) => mask[y * 96 + x]));
  t.ok(found.every((a, i) => found.slice(i + 1).every((b) => Math.hypot(a[0] - b[0], a[1] - b[1]) >= 3)));
});

t.test("corners deep inside a large thing come before the stronger ones on its outline", async (t) => {
  const thing = { at: [48, 48], side: 50, colour: [200, 30, 30], mottle: texture(2, 3) };
  const image = draw(withSquare(table(2), thing), { width: 96 });
  const found = pairs(await pixels.corners(image, { ...SPREAD, mask: squareMask(image, thing.at, 50) }));
  t.equal(found.length, 30);
  t.ok(found.flat().every((place) => Math.abs(place - 48) <= 21));
});

t.test("a pan is followed to a fraction of a pixel, in every encoding and as the light fades", async (t) => {
  const wood = table(3);
  const images = [0, 1, 2, 3].map((frame) => {
    const scene = shifted(wood, [9.3 * frame, -4.6 * frame]);
    return draw((x, y) => shade(scene(x, y), 1 - 0.04 * frame), { width: 160, height: 120, seed: frame });
  });
  const mask = squareMask(images[0], [65, 65], 70);
  for (const encoding of ["rgb8", "bgr8", "rgba8", "bgra8", "mono8"]) {
    const coded = images.map((image) => recode(image, encoding));
    const start = await pixels.corners(coded[0], { ...SPREAD, mask });
    const errors = errorsOf(start, await pixels.track(coded, start, { windowPixels: 15 }), [27.9, -13.8]);
    t.equal(errors.length, 30, encoding);
    t.ok(Math.max(...errors) < 0.5, encoding);
  }
});

for (const side of [12, 24]) {
  for (const moving of ["thing", "table"]) {
    t.test(`a thing ${side} pixels wide is kept while the ${moving} moves up to 15 pixels a frame`, async (t) => {
      for (let seed = 21; seed < 25; seed++) {
        const random = new Random(seed, "steps");
        const step = (turn = random.between(0, Math.PI / 2), length = random.between(8, 15)) => [
          length * Math.cos(turn),
          length * Math.sin(turn),
        ];
        const { images, mask, motion } = smallThing({
          seed,
          side,
          thingSteps: [0, 1, 2, 3].map(() => (moving === "thing" ? step() : [0, 0])),
          tableStep: moving === "table" ? step() : [0, 0],
          width: 112,
          start: [22.3, 24.6],
        });
        const start = await pixels.corners(images[0], { ...SPREAD, mask });
        const errors = errorsOf(start, await pixels.track(images, start), motion);
        const right = errors.filter((error) => error < 2).length;
        t.ok(right >= Math.max(5, (0.7 * start.length) / 2), `${right} of ${start.length / 2} followed`);
        t.ok(errors.length - right <= 0.1 * errors.length, "few are kept in a wrong place");
      }
    });
  }
}

t.test("the points of a thing that goes are lost, not left standing", async (t) => {
  for (let seed = 31; seed < 37; seed++) {
    const { images, mask } = smallThing({ seed, side: 20, thingSteps: [[0, 0]], width: 112 });
    const start = await pixels.corners(images[0], { ...SPREAD, mask });
    t.ok(start.length > 20);
    for (const after of [table(seed), () => [0, 0, 0], () => [90, 90, 90]]) {
      const { ok } = await pixels.track([...images, draw(after, { width: 112 })], start);
      t.notOk(ok.includes(1));
    }
  }
});

t.test("points off the image are lost, and one image moves nothing", async (t) => {
  const image = draw(table(4), { width: 48 });
  const start = Float32Array.of(20, 20, Number.NaN, 3, -9, 3, 3, Number.POSITIVE_INFINITY);
  for (const images of [[image], [image, image]]) {
    const { points, ok } = await pixels.track(images, start);
    t.same([...ok], [1, 0, 0, 0]);
    t.same([...points.subarray(0, 2)], [20, 20]);
  }
});
