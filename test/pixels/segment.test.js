import { join } from "node:path";
import sharp from "sharp";
import t from "tap";
import { appearanceOfColour, appearanceOfPicture, colourWordIn } from "#pawl/perception/pixels/index.js";
import { openPixels, recode } from "./fixture.js";
import { draw, shade, table, texture, WOOD, withSquare } from "./scenes.js";

const pixels = openPixels(t);
const RED = [200, 28, 32];
const WHITE = [240, 238, 235];
const red = appearanceOfColour("red");

const THINGS = {
  red: RED,
  orange: [240, 125, 20],
  yellow: [230, 205, 30],
  green: [35, 160, 55],
  blue: [30, 65, 200],
  purple: [130, 45, 180],
  skin: [224, 160, 135],
  darkSkin: [141, 90, 62],
  flushedSkin: [225, 145, 135],
};
const placeOf = (name) => [15 + 24 * Object.keys(THINGS).indexOf(name), 20];
const line = Object.entries(THINGS).reduce(
  (behind, [name, colour]) => withSquare(behind, { at: placeOf(name), side: 15, colour, mottle: texture(5, 3) }),
  table(1),
);

/** A red can, 31 pixels square, with a white band right across it and a highlight. */
const can = (behind) => (x, y) => {
  if (Math.max(Math.abs(x - 32), Math.abs(y - 32)) > 15) return behind(x, y);
  if (Math.abs(y - 32 - 2 * Math.sin(x / 3)) < 3) return WHITE;
  const shine = Math.exp(-((x - 27) ** 2 + (y - 22) ** 2) / 8);
  return RED.map((channel) => channel + shine * (255 - channel));
};

async function save(t, image, extra = (picture) => picture) {
  const file = join(t.testdir(), "thing.png");
  await extra(sharp(image.data, { raw: { width: image.width, height: image.height, channels: 3 } })).toFile(file);
  return file;
}

t.test("each colour word finds its own thing alone, in light and in shadow, among wood and skin", async (t) => {
  for (const light of [() => 1, () => 0.5, (_, y) => (y < 20 ? 1 : 0.45)]) {
    const image = draw((x, y) => shade(line(x, y), light(x, y)), { width: 224, height: 40, noise: 3 });
    for (const name of Object.keys(THINGS).slice(0, 6)) {
      const blobs = await pixels.segment(image, appearanceOfColour(name));
      t.equal(blobs.length, 1, name);
      t.ok(Math.abs(blobs[0].areaPixels - 225) < 20, `${name} has ${blobs[0].areaPixels} pixels`);
      t.ok(blobs[0].centroid.every((place, axis) => Math.abs(place - placeOf(name)[axis]) < 0.7));
    }
  }
});

t.test("a blob's figures are exact, whatever the encoding", async (t) => {
  const one = withSquare(() => WOOD, { at: [20, 12], side: 9, colour: RED });
  const two = withSquare(one, { at: [45, 3], side: 7, colour: RED });
  const image = draw(withSquare(two, { at: [5, 25], side: 3, colour: RED }), { width: 60, height: 30 });
  for (const encoding of ["rgb8", "bgr8", "rgba8", "bgra8"]) {
    const blobs = await pixels.segment(recode(image, encoding), appearanceOfColour("#C81C20"));
    t.same(
      blobs.map(({ mask, ...figures }) => ({ ...figures, masked: mask.filter(Boolean).length })),
      [
        {
          areaPixels: 81,
          masked: 81,
          centroid: [20, 12],
          box: { left: 16, top: 8, right: 24, bottom: 16 },
          touchesBorder: false,
        },
        {
          areaPixels: 49,
          masked: 49,
          centroid: [45, 3],
          box: { left: 42, top: 0, right: 48, bottom: 6 },
          touchesBorder: true,
        },
      ],
    );
  }
  t.same(await pixels.segment(recode(image, "mono8"), red), []);
});

t.test("print and a highlight leave one blob, but a table between two things leaves two", async (t) => {
  for (const behind of [table(2), () => [150, 150, 150]]) {
    const blobs = await pixels.segment(draw(can(behind), { width: 64 }), red);
    t.equal(blobs.length, 1);
    t.ok(blobs[0].areaPixels > 0.97 * 31 * 31);
    const pair = withSquare(withSquare(behind, { at: [20, 30], side: 21, colour: RED }), {
      at: [44, 30],
      side: 21,
      colour: RED,
    });
    t.equal((await pixels.segment(draw(pair, { width: 64 }), red)).length, 2);
  }
});

t.test("a crowd is cut to the eight largest", async (t) => {
  const crowd = draw((x, y) => (x % 16 < 5 + x / 32 && y % 16 < 6 ? RED : WOOD), { width: 128, height: 48 });
  const areas = (await pixels.segment(crowd, red)).map(({ areaPixels }) => areaPixels);
  t.same(areas, [54, 54, 54, 54, 54, 54, 48, 48]);
});

for (const [framing, crop] of Object.entries({
  "on a table": undefined,
  cropped: (picture) => picture.extract({ left: 17, top: 17, width: 31, height: 31 }),
})) {
  t.test(`a picture of the can, ${framing}, finds red things and no others in dimmer light`, async (t) => {
    const appearance = await appearanceOfPicture(await save(t, draw(can(table(3)), { width: 64 }), crop));
    const scene = withSquare(line, { at: [100, 45], side: 15, colour: WHITE });
    const image = draw((x, y) => shade(scene(x, y), 0.6), { width: 224, height: 60 });
    const blobs = await pixels.segment(image, JSON.parse(JSON.stringify(appearance)));
    t.same(
      blobs.map(({ centroid }) => centroid.map(Math.round)),
      [placeOf("red")],
    );
  });
}

t.test("a picture of a white thing on black finds white and not grey", async (t) => {
  const white = withSquare(() => [20, 20, 20], { at: [32, 32], side: 31, colour: WHITE });
  const appearance = await appearanceOfPicture(await save(t, draw(white, { width: 64 })));
  const blobs = await pixels.segment(
    draw((x, y) => (x < 8 ? [120, 120, 120] : white(x, y)), { width: 64 }),
    appearance,
  );
  t.same(
    blobs.map(({ areaPixels }) => areaPixels),
    [31 * 31],
  );
});

t.test("colour words are whole words, and what is no colour or no picture is refused", async (t) => {
  t.same(["the Red cube", "dark-blue mug", "shredded paper", "constructor"].map(colourWordIn), [
    "red",
    "blue",
    undefined,
    undefined,
  ]);
  for (const colour of ["rde", "#f00", "", "constructor"])
    t.throws(() => appearanceOfColour(colour), { code: "unknownColour" });
  const folder = t.testdir({ "words.png": "not a picture" });
  for (const name of ["words.png", "absent.png", "."])
    await t.rejects(appearanceOfPicture(join(folder, name)), { code: "badPicture" });
});
