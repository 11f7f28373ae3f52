import { join } from "node:path";
import sharp from "sharp";
import t from "tap";
import { Random } from "#pawl/core/random.js";
import { overlay } from "#pawl/perception/overlay.js";

const folder = t.testdir();
const [width, height] = [320, 240];

function blotches(seed) {
  const random = new Random(seed, "scene");
  const coarse = Buffer.alloc(3 * 60 * 50).map(() => random.between(0, 256));
  return sharp(coarse, { raw: { width: 60, height: 50, channels: 3 } })
    .resize(600, 500)
    .png()
    .toBuffer();
}

/** A window on the scene, turned clockwise and then moved. */
async function seen(scene, { right = 0, down = 0, degrees = 0 } = {}) {
  const { data, info } = await sharp(scene).rotate(degrees).png().toBuffer({ resolveWithObject: true });
  const [left, top] = [((info.width - width) >> 1) - right, ((info.height - height) >> 1) - down];
  return sharp(data).extract({ left, top, width, height });
}

async function compare(training, live) {
  const file = join(folder, "training.png");
  await training.toFile(file);
  const frame = { width, height, encoding: "jpeg", stride: 0, data: await live.jpeg().toBuffer() };
  return overlay(frame, file, join(folder, "new", "overlay.png"));
}

const scene = await blotches(1);
const near = (t, found, wanted, by) => t.ok(Math.abs(found - wanted) <= by, `${found} is within ${by} of ${wanted}`);

t.test("another light, a moved thing and a policy's square are no shift", async (t) => {
  for (const fit of ["contain", "fill"]) {
    const thing = { input: { create: { width: 110, height: 130, channels: 3, background: "red" } }, left: 20, top: 20 };
    const live = (await seen(scene)).linear(0.5, 20).composite([thing]);
    const { moved, shift, picture } = await compare((await seen(scene)).resize(224, 224, { fit }), live);
    t.equal(moved, false, fit);
    near(t, shift.pixels, 0, 1);
    t.match(await sharp(picture).metadata(), { width: 3 * width, height });
  }
});

t.test("a camera that has moved or turned is measured", async (t) => {
  for (const [right, down, degrees] of [
    [7, 0, 0],
    [-70, 35, 0],
    [10, -12, 4],
  ]) {
    const { moved, shift, words } = await compare(await seen(scene), await seen(scene, { right, down, degrees }));
    t.equal(moved, true, words);
    near(t, shift.right, right, 1);
    near(t, shift.down, down, 1);
    near(t, shift.turnDegrees, degrees, 0.3);
  }
});

t.test("another scene gives no figure, and a bad file is refused", async (t) => {
  const other = await compare(await seen(await blotches(2)), await seen(scene));
  t.same([other.moved, other.shift], [undefined, undefined]);
  await t.rejects(overlay({ width, height }, join(folder, "none.png"), "unused"), { code: "badPicture" });
});
