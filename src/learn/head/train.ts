import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { EFFECT_KINDS, formatEffect } from "../../core/effects.js";
import { Refusal } from "../../core/errors.js";
import type { Reading } from "../../core/head.js";
import { chanceOf } from "../../evidence/head/stance.js";
import { partsOf } from "../../evidence/head/stills.js";
import { CARD, CARD_VERSION, type Card, GRAPH, MAX_LISTED_EFFECTS, readCard } from "../../models/head/card.js";
import type { Python } from "../../models/onnx/getting/python.js";
import { fingerprint } from "../../models/onnx/manifest.js";
import { SOURCES } from "../looks/look.js";
import { type Aims, calibrate } from "./calibrate.js";
import { type Example, FOLDS, type HeadCamera } from "./examples.js";
import type { FeatureCache } from "./features.js";

export interface Training extends Aims {
  readonly examples: readonly Example[];
  readonly folds: readonly number[];
  readonly cameras: readonly HeadCamera[];
  readonly features: FeatureCache;
  readonly encoders: Card["encoders"];
  readonly python: Python;
  readonly seed: number;
  readonly threads: number;
  readonly release: string;
  readonly out: string;
}

const PROGRESS_EVERY = 50;

/** A deployed head is not replaced by a slip. Throws a `Refusal`. */
export function checkFree(out: string): void {
  const taken = existsSync(out) && readdirSync(out).find((name) => name === CARD || name === GRAPH);
  if (taken) throw new Refusal("folderInUse", `${out} holds a head already. Give another --out, or remove it.`);
}

async function encodeAll({ examples, folds, features, python }: Training): Promise<object[]> {
  const looks = [];
  for (const [index, example] of examples.entries()) {
    const { effect, label } = example;
    looks.push({
      ...(await features.filesOf(example)),
      kind: effect.kind,
      isSo: label?.isSo ?? null,
      fold: folds[index],
    });
    if (looks.length % PROGRESS_EVERY === 0 || looks.length === examples.length)
      python.show(`Encoded ${looks.length} of ${examples.length} looks\n`);
  }
  return looks;
}

function dataOf(labelled: readonly Example[]): Card["data"] {
  const distinct = (of: (example: Example) => string): string[] => [...new Set(labelled.map(of))];
  const from = (source: string): number => labelled.filter(({ label }) => label?.source === source).length;
  const shown = labelled.filter(({ label }) => label?.isSo).map(({ effect }) => formatEffect(effect));
  return {
    looks: labelled.length,
    episodes: distinct(({ look }) => look.episode).length,
    groups: distinct(({ look }) => look.group).length,
    folds: FOLDS,
    sources: Object.fromEntries(SOURCES.map((source) => [source, from(source)])),
    effects: [...new Set(shown)].sort().slice(0, MAX_LISTED_EFFECTS),
  };
}

/** Leaves a head in `out`, and each look's held-out score beside its set. Throws a `Refusal`. */
export async function trainHead(training: Training): Promise<Card> {
  const { examples, cameras, encoders, python, seed, release, out, falseAdvanceRate, falseHoldRate } = training;
  const kinds = EFFECT_KINDS.filter((kind) => examples.some(({ effect, label }) => label && effect.kind === kind));
  const layout = partsOf(cameras.map(({ mount }) => ({ mount, before: "before", after: "after" })));
  const afters = layout.flatMap(({ picture, crop }, index) => (picture === "after" && !crop ? [index] : []));
  const draft = join(out, `.${process.pid}.part`);
  mkdirSync(draft, { recursive: true });
  try {
    const looks = await encodeAll(training);
    writeFileSync(
      join(draft, "job.json"),
      JSON.stringify({
        seed,
        threads: training.threads,
        anyThing: training.anyThing,
        kinds,
        afters,
        folds: FOLDS,
        looks,
      }),
    );
    await python.run("train", [draft], "The features are kept, so the same command goes on from here.");
    const trained: { parameters: number; readings: Reading[] } = JSON.parse(
      readFileSync(join(draft, "trained.json"), "utf8"),
    );
    const read = examples.map((example, index) => ({ ...example, reading: trained.readings[index] as Reading }));
    const heldOut = read.flatMap(({ reading, effect, label, look }) =>
      label ? [{ ...reading, kind: effect.kind, isSo: label.isSo, swapped: look.of !== undefined }] : [],
    );
    const card: Card = {
      version: CARD_VERSION,
      release,
      trainedAt: new Date().toISOString(),
      encoders,
      cameras: [...cameras],
      kinds,
      parameters: trained.parameters,
      files: { [GRAPH]: await fingerprint(join(draft, GRAPH)) },
      data: dataOf(examples.filter(({ label }) => label)),
      falseAdvanceRate,
      falseHoldRate,
      ...calibrate(heldOut, training),
    };
    writeFileSync(join(draft, CARD), `${JSON.stringify(card, null, 2)}\n`);
    readCard(draft);
    checkFree(out);
    for (const name of [GRAPH, CARD]) renameSync(join(draft, name), join(out, name));
    for (const set of new Set(examples.map((example) => example.set)))
      set.saveScores(
        new Map(read.filter((each) => each.set === set).map(({ look, reading }) => [look.id, chanceOf(reading.score)])),
      );
    return card;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
