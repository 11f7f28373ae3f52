import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import t from "tap";
import { inspectConfig, loadConfig } from "#pawl/app/config/load.js";
import { inspectReferenced } from "#pawl/app/config/referenced.js";
import { Session } from "#pawl/app/session.js";
import { rgbOf } from "#pawl/models/vision/picture.js";
import { readReference } from "#pawl/perception/choosing/reference-file.js";
import { recode } from "../pixels/fixture.js";
import { draw, shade, squareMask, table } from "../pixels/scenes.js";
import { COLOURS, rig } from "./rig.js";

const SIDE = 32;
const folder = t.testdir();
const wood = table(1);

/** Stripes of a colour and its shade. */
const striped = (colour, way) => (x, y) => shade(COLOURS[colour], (way === "upright" ? x : y) & 2 ? 1 : 0.6);
const SOUP = striped("red", "upright");
const SAUCE = striped("red", "level");
const PEAS = striped("green", "upright");

function shelf(...things) {
  const lefts = things.map((_, i) => 8 + 40 * i);
  const scene = (x, y) => {
    const thing = things[lefts.findIndex((left) => x >= left && x < left + SIDE)];
    return (thing && y >= 8 && y < 8 + SIDE ? thing : wood)(x, y);
  };
  const image = draw(scene, { width: 8 + 40 * things.length, height: 48, seed: 2 });
  const proposals = lefts.map((left) => ({
    box: { left, top: 8, right: left + SIDE - 1, bottom: 7 + SIDE },
    mask: squareMask(image, [left + 15.5, 23.5], SIDE),
  }));
  return { frame: { ...image, camera: "scene", observedAt: 0 }, proposals };
}

const sharpOf = ({ data, width, height }) => sharp(data, { raw: { width, height, channels: 3 } });
const closeUp = (thing) => sharpOf(draw(thing, { width: SIDE }));
async function saved(name, picture) {
  await picture.toFile(join(folder, name));
  return join(folder, name);
}

/** A stand-in that is as blind to colour as DINOv2 nearly is: each patch says which way its stripes run. */
function standIn() {
  // A larger step is the thing's outline.
  const stripe = (step) => (Math.abs(step) < 200 ? step ** 2 : 0);
  const embedder = {
    label: "stand-in",
    calls: 0,
    async embed(image) {
      embedder.calls++;
      const { width, height, data } = rgbOf(image);
      const grey = (x, y) => [0, 1, 2].reduce((sum, channel) => sum + data[3 * (y * width + x) + channel], 0);
      const sums = Array.from({ length: 16 }, () => [1, 1]);
      for (let y = 1; y < height; y++) {
        for (let x = 1; x < width; x++) {
          const sum = sums[4 * Math.floor((4 * y) / height) + Math.floor((4 * x) / width)];
          sum[0] += stripe(grey(x, y) - grey(x - 1, y));
          sum[1] += stripe(grey(x, y) - grey(x, y - 1));
        }
      }
      const patches = Float32Array.from(sums.flatMap((sum) => sum.map((part) => part / Math.hypot(...sum))));
      return { whole: patches.slice(0, 2), patches, side: 4 };
    },
  };
  return embedder;
}

const [soup, sauce] = [
  await saved("soup.png", closeUp(SOUP)),
  await saved("sauce.webp", closeUp(SAUCE).webp({ lossless: true })),
];
const objectsOf = (pictures) =>
  Object.fromEntries(
    Object.entries(pictures).map(([name, files]) => {
      const [picture, ...otherPictures] = [files].flat();
      return [name, { picture, otherPictures, sizeMetres: 0.1 }];
    }),
  );
const cell = (t, pictures, settings = {}, embedder = standIn()) =>
  rig(t, { objects: objectsOf(pictures), ...settings }, { embedder });

t.test("a thing must have both the pattern and the colours of its picture", async (t) => {
  const embedder = standIn();
  const { chosen, chooser, clock } = await cell(t, { "tomato soup": soup }, {}, embedder);
  const scene = shelf(PEAS, SOUP, SAUCE, SOUP);
  t.strictSame((await chosen("Tomato_Soup", scene)).sort(), [1, 3]);
  const { calls } = embedder;
  t.strictSame((await chosen("soup", scene)).sort(), [1, 3]);
  t.equal(embedder.calls, calls, "nothing is embedded twice");
  t.strictSame(clock.kinds, ["pixels"], "the file is read once, as a job");
  t.strictSame(await chosen("soup", shelf(PEAS, PEAS)), []);
  t.equal(embedder.calls, calls, "nor is what has other colours");
  await t.rejects(
    chosen("soup", shelf(SAUCE, PEAS)),
    /may be "tomato soup"/,
    "its very colours are no ground for none",
  );
  const boxes = scene.proposals.map(({ box }) => ({ box }));
  t.strictSame((await chosen("soup", { frame: recode(scene.frame, "bgra8"), proposals: boxes })).sort(), [1, 3]);
  t.notOk(chooser.knows("beans"));
  t.strictSame(await chosen("green cube", scene), [0], "a thing with no picture is still known by colour");
});

t.test("what stands in front of a thing is masked out", async (t) => {
  const { chosen } = await cell(t, { soup });
  const { frame, proposals } = shelf((x, y) => (y < 24 ? SOUP : striped("blue", "level"))(x, y));
  const [{ box, mask }] = proposals;
  t.strictSame(await chosen("soup", { frame, proposals: [{ box }] }), []);
  t.strictSame(await chosen("soup", { frame, proposals: [{ box, mask: mask.fill(0, 24 * frame.width) }] }), [0]);
});

t.test("a picture may be dim, loosely cropped, cut out, or turned by its EXIF", async (t) => {
  const edges = (pixels, background) => ({ top: pixels, left: pixels, right: pixels, bottom: pixels, background });
  for (const [file, picture] of Object.entries({
    "dim.png": closeUp((x, y) => shade(SOUP(x, y), 0.6)),
    "loose.png": closeUp(SOUP).extend(edges(12, "#fff")),
    "cut.png": closeUp(SOUP).ensureAlpha().extend(edges(40, "#0000ff00")),
    "turned.jpg": closeUp(SAUCE).jpeg({ quality: 100, chromaSubsampling: "4:4:4" }).withMetadata({ orientation: 6 }),
  })) {
    const { chosen } = await cell(t, { soup: await saved(file, picture) });
    t.strictSame(await chosen("soup", shelf(SAUCE, SOUP, PEAS)), [1], file);
  }
  const grey = await saved("grey.png", closeUp(SOUP).resize(900, 600).toColourspace("grey16"));
  const { image } = await readReference(grey);
  t.strictSame([image.width, image.height, image.data.length], [448, 299, 448 * 299 * 3]);
});

t.test("other pictures add sides, and an operator's naming replaces them all", async (t) => {
  const { chosen, things } = await cell(t, { tin: [soup, sauce] });
  const scene = shelf(SOUP, PEAS, SAUCE);
  t.strictSame((await chosen("tin", scene)).sort(), [0, 2]);
  const picture = await saved("peas.png", closeUp(PEAS));
  things.add({ kind: "object", name: "tin", sizeMetres: 0.1, picture, appearance: things.appearances.tin });
  t.strictSame(await chosen("tin", scene), [1]);
});

t.test("a near miss is not none, unless it is more like another object", async (t) => {
  const mixed = (x, y) => (y < 24 ? SOUP : SAUCE)(x, y);
  const strict = { "choice.picture": { found: 0.9, doubt: 0.3 } };
  const { chosen } = await cell(t, { soup }, strict);
  await t.rejects(chosen("soup", shelf(mixed)), /may be "soup": its likeness is 0\.\d\d.*otherPictures/);
  t.strictSame(await chosen("soup", shelf(mixed, SOUP)), [1]);
  const stew = await saved(
    "stew.png",
    closeUp((x, y) => mixed(x, y + 8)),
  );
  const both = await cell(t, { soup, stew }, { "choice.picture": { found: 0.3, doubt: 0.3 } });
  t.strictSame(await both.chosen("soup", shelf(mixed)), []);
  t.strictSame(await both.chosen("stew", shelf(mixed)), [0]);
  const twins = await cell(t, { soup, broth: soup });
  await t.rejects(twins.chosen("soup", shelf(SOUP)), /as much like "broth" as like "soup"/);
});

t.test("a model that fails is never none, and is asked again", async (t) => {
  const sound = standIn();
  let embed;
  const { chosen } = await cell(t, { soup }, {}, { embed: (image) => embed(image) });
  const scene = shelf(SOUP);
  embed = () => Promise.reject(new Error("it is late"));
  await t.rejects(chosen("soup", scene), /it is late/);
  for (const value of [0, Number.NaN]) {
    embed = async () => ({ whole: new Float32Array(2), patches: new Float32Array(32).fill(value), side: 4 });
    await t.rejects(chosen("soup", scene), /empty or not numbers/);
  }
  embed = sound.embed;
  t.strictSame(await chosen("soup", scene), [0]);
  const outside = [{ box: { left: 40, top: 8, right: 48, bottom: 20 } }];
  await t.rejects(chosen("soup", { ...scene, proposals: outside }), /not whole pixels of the picture/);
});

t.test("a bad file is refused by name and cause, before anything starts", async (t) => {
  const written = (name, bytes) => {
    writeFileSync(join(folder, name), bytes);
    return join(folder, name);
  };
  const blank = (width, height, background) => sharp({ create: { width, height, channels: 4, background } });
  mkdirSync(join(folder, "folder.png"));
  const tiny = await saved("tiny.png", blank(40, 3, "red"));
  for (const [file, cause] of [
    [join(folder, "absent.png"), /no such file/],
    [join(folder, "folder.png"), /not a file/],
    [written("empty.png", ""), /unsupported image format/],
    [written("short.png", readFileSync(soup).subarray(0, 400)), /read error|end of/],
    [await saved("old.gif", closeUp(SOUP)), /its format is gif/],
    [tiny, /40 by 3 pixels/],
    [await saved("clear.png", blank(16, 16, "#0000")), /wholly transparent/],
  ]) {
    const error = await readReference(file).catch((error) => error);
    t.match(error, { code: "badPicture", message: cause });
    t.ok(error.message.includes(file));
  }
  const objects = ["objects", objectsOf({ soup: [soup, tiny] })];
  t.strictSame(await inspectReferenced(loadConfig(undefined, [objects])), [], "only an embedder reads them");
  const config = loadConfig(undefined, [objects, ["vision.embedder.model", "dinov2-small"]]);
  t.match((await inspectReferenced(config))[0], { where: "objects.soup", message: /tiny\.png: it is 40 by 3/ });
  await t.rejects(Session.open(config), { code: "badPicture" });
});

t.test("the cell file", async (t) => {
  const file = join(folder, "cell.yaml");
  const read = (text) => {
    writeFileSync(file, `cell: {kind: embedded}\n${text}`);
    return inspectConfig(file);
  };
  const tin = (keys) => read(`objects: {tin: {sizeMetres: 0.1, ${keys}}}`);
  t.strictSame(tin("picture: soup.png, otherPictures: [sauce.webp]").config.objects.tin.otherPictures, [sauce]);
  t.match(tin("otherPictures: [a.png]").problems, [{ where: "objects.tin", message: /no picture/ }]);
  for (const value of ["a.png", "[1]", "[[a]]", "[a, b, c, d, e, f, g, h]"])
    t.match(tin(`picture: a.png, otherPictures: ${value}`).problems, [{ message: /list of up to 7/ }]);
  t.match(tin("picture: [a.png, b.png]").problems, [{ where: "objects.tin.picture" }]);
  t.match(read("choice: {picture: {found: 0.3}}").problems, [{ where: "choice.picture.doubt" }]);
});
