import t from "tap";
import { Cutout } from "#pawl/perception/choosing/cutout.js";
import { recode } from "../pixels/fixture.js";
import { COLOURS, rig, row } from "./rig.js";

const pixelAt = ({ data, stride }, x, y) => [...data.subarray(y * stride + 3 * x).subarray(0, 3)];
const isNear = (pixel, colour) => pixel.every((level, i) => Math.abs(level - colour[i]) < 15);

/** A stand-in that scores each text by the colour in the middle of the picture. */
function standIn(scores) {
  const asked = [];
  async function match(image, texts) {
    asked.push(texts);
    const middle = pixelAt(image, image.width >> 1, image.height >> 1);
    const colour = Object.keys(COLOURS).find((name) => isNear(middle, COLOURS[name]));
    return texts.map((text) => scores[text]?.[colour] ?? 0);
  }
  return { asked, textMatcher: { label: "stand-in", match } };
}

t.test("words choose what nothing else knows, likeliest first", async (t) => {
  const vision = standIn({ "soup can": { red: 0.1, blue: 0.6, green: 0.005, purple: 0.0001 } });
  const { chosen } = await rig(t, {}, vision);
  const scene = row("red", "green", "blue");
  t.strictSame(await chosen("red cube", scene), [0]);
  t.strictSame(vision.asked, []);
  t.strictSame(await chosen("Soup_Can", scene), [2, 0]);
  t.strictSame(await chosen("soup can", row("purple")), []);
  await t.rejects(chosen("soup can", row("purple", "green")), /may be "soup can": its score is 0.0050/);
});

t.test("the cell's objects compete with one another, and not with other words", async (t) => {
  const scores = { ketchup: { red: 0.9, blue: 0.1 }, mustard: { red: 0.2, blue: 0.3 }, bottle: { red: 0.1 } };
  const objects = { ketchup: { sizeMetres: 0.1 }, mustard: { sizeMetres: 0.1 } };
  const { chosen } = await rig(t, { objects }, standIn(scores));
  t.strictSame(await chosen("ketchup", row("red", "blue")), [0]);
  t.strictSame(await chosen("mustard", row("red")), []);
  t.strictSame(await chosen("bottle", row("red", "blue")), [0]);
});

t.test("a model that fails is never none", async (t) => {
  let match;
  const { chosen } = await rig(t, {}, { textMatcher: { match: () => match() } });
  for (const scores of [[], [Number.NaN], [-3]]) {
    match = async () => scores;
    await t.rejects(chosen("can", row("red")), /no score from 0 to 1/);
  }
  match = () => Promise.reject(new Error("it is late"));
  await t.rejects(chosen("can", row("red")), /it is late/);
});

t.test("the model sees the thing alone, undistorted, on white", async (t) => {
  const { frame, proposals } = row("red", "blue");
  const [{ box, mask }] = proposals;
  const wide = { ...box, right: proposals[1].box.right };
  const square = new Cutout(recode(frame, "bgra8"), { box: wide, mask }).onWhite();
  t.match(square, { width: 44, height: 44, encoding: "rgb8" });
  const all = Array.from({ length: 44 * 44 }, (_, i) => pixelAt(square, i % 44, Math.floor(i / 44)));
  t.equal(all.filter((pixel) => isNear(pixel, COLOURS.red)).length, 16 * 16);
  t.equal(all.filter((pixel) => pixel.every((level) => level === 255)).length, 44 * 44 - 16 * 16);
  const large = { width: 900, height: 300, encoding: "mono8", stride: 900, data: new Uint8Array(270_000) };
  const thinned = new Cutout(large, { box: { left: 0, top: 0, right: 899, bottom: 299 } }).onWhite();
  t.strictSame([thinned.width, pixelAt(thinned, 112, 70)[0], pixelAt(thinned, 112, 85)[0]], [224, 255, 0]);
});
