// Stand-ins for the encoders and a head, and a set of painted looks.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { encoderOf } from "#pawl/models/head/card.js";
import { fingerprints, readManifest } from "#pawl/models/onnx/manifest.js";
import { fixedHead, TINY, writeModel } from "../vision/tiny-models.js";

// The test runner's loaders would slow every worker's start, and a user has none.
delete process.env.NODE_OPTIONS;

const weighing = (digit) => ({ "model.safetensors": { bytes: 1, sha256: digit.repeat(64) } });

/** Gives their config keys. */
export async function tinyEncoders(folder, digit = "a") {
  return {
    "head.imageEncoder": await writeModel(join(folder, `image-${digit}`), { ...TINY.colour, weights: weighing(digit) }),
    "head.textEncoder": await writeModel(join(folder, `text-${digit}`), { ...TINY.words, weights: weighing(digit) }),
  };
}

const NOTHING = { true: 0, false: 0, confirmed: 0, falseConfirms: 0, refuted: 0, falseRefutes: 0, abstentions: 0 };
export const BOTH_WAYS = { confirmAbove: 1, refuteBelow: -1 };

/** Gives the config keys of a head that reads the same of every look. */
export async function tinyHead(folder, reading, effects, more = {}) {
  const encoders = await tinyEncoders(folder);
  const head = join(folder, "head");
  mkdirSync(head, { recursive: true });
  writeFileSync(join(head, "head.onnx"), fixedHead({ sceneLikeness: [1, 1], nameLikeness: 1, ...reading }));
  const identity = (part) => encoderOf(part, readManifest(encoders[`head.${part}Encoder`]));
  const card = {
    version: 1,
    release: "0",
    trainedAt: "",
    encoders: { image: identity("image"), text: identity("text") },
    cameras: ["scene", "wrist"].map((name) => ({ name, mount: name })),
    kinds: Object.keys(effects),
    parameters: 1,
    files: await fingerprints(head, ["head.onnx"]),
    data: { looks: 0, episodes: 0, groups: 0, folds: 5, sources: {}, effects: [] },
    falseAdvanceRate: 0.05,
    falseHoldRate: 0.05,
    leastSceneLikeness: [0.8, 0.8],
    leastNameLikeness: 0.99,
    effects: Object.fromEntries(Object.entries(effects).map(([kind, own]) => [kind, { ...own, measured: NOTHING }])),
    measured: NOTHING,
    ...more,
  };
  writeFileSync(join(head, "pawl-head.json"), JSON.stringify(card));
  return { ...encoders, "head.model": head };
}

export const asFlags = (settings) => Object.entries(settings).flatMap(([key, value]) => ["--set", `${key}=${value}`]);

/** Each row is what differs from a true grasp in episode 0. `grey` is its picture. */
export async function paintedSet(folder, rows) {
  mkdirSync(folder, { recursive: true });
  for (const grey of new Set(rows.map(({ grey = 100 }) => grey))) {
    const create = { width: 16, height: 16, channels: 3, background: { r: grey, g: 90, b: 90 } };
    await sharp({ create }).toFile(join(folder, `${grey}.png`));
  }
  const looks = rows.map(({ grey = 100, episode = "0", ...row }, index) => ({
    version: 1,
    id: `${episode}/${index}`,
    episode,
    group: episode,
    at: index,
    moment: "look",
    deed: false,
    text: "pick up the red cube",
    effect: { kind: "held", subject: "red cube" },
    views: ["scene", "wrist"].map((mount) => ({ camera: mount, mount, before: `${grey}.png`, after: `${grey}.png` })),
    window: [],
    body: {},
    claims: [],
    label: { isSo: true, source: "simulator" },
    ...row,
  }));
  writeFileSync(join(folder, "looks.jsonl"), looks.map((look) => `${JSON.stringify(look)}\n`).join(""));
  return folder;
}
