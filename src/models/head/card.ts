// pawl-head.json: what a head was trained on and with, and what it may say. docs/learning.md describes it.

import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { EFFECT_KINDS, type Effect, formatEffect } from "../../core/effects.js";
import { Refusal } from "../../core/errors.js";
import { readJson, requireVersion } from "../json-file.js";
import type { Manifest } from "../onnx/manifest.js";
import { plainly } from "./names.js";

export const CARD = "pawl-head.json";
export const CARD_VERSION = 1;
export const GRAPH = "head.onnx";
const MAX_PARAMETERS = 2_500_000;
export const MAX_CAMERAS = 4;
export const MAX_LISTED_EFFECTS = 200;
/** No two names that differ are as alike. */
const SAME_NAME_LIKENESS = 0.998;
const RETRAIN = "Train it again with pawl train head.";

const finite = v.pipe(v.number(), v.finite());
const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const Encoder = v.object({ name: v.string(), family: v.string(), weightsSha256: v.string(), settings: v.string() });

const Measured = v.object({
  true: count,
  false: count,
  confirmed: count,
  falseConfirms: count,
  refuted: count,
  falseRefutes: count,
  abstentions: count,
  /** Of the score's sign, on all looks. Absent with only true ones, or only false. */
  balancedAccuracy: v.optional(finite),
});

const EffectCard = v.object({
  confirmAbove: v.optional(finite),
  refuteBelow: v.optional(finite),
  /** Why a threshold is missing. */
  lacks: v.optional(v.string()),
  measured: Measured,
});

const Card = v.object({
  version: v.literal(CARD_VERSION),
  release: v.string(),
  trainedAt: v.string(),
  encoders: v.object({ image: Encoder, text: Encoder }),
  cameras: v.pipe(
    v.array(v.object({ name: v.string(), mount: v.picklist(["scene", "wrist"]) })),
    v.minLength(1),
    v.maxLength(MAX_CAMERAS),
  ),
  /** In the order of the graph's `kind`. */
  kinds: v.array(v.picklist(EFFECT_KINDS)),
  parameters: v.pipe(count, v.maxValue(MAX_PARAMETERS)),
  files: v.object({ [GRAPH]: v.object({ bytes: count, sha256: v.string() }) }),
  data: v.object({
    looks: count,
    episodes: count,
    groups: count,
    folds: count,
    sources: v.record(v.string(), count),
    effects: v.array(v.string()),
  }),
  falseAdvanceRate: finite,
  falseHoldRate: finite,
  leastSceneLikeness: v.array(finite),
  leastNameLikeness: finite,
  effects: v.record(v.picklist(EFFECT_KINDS), v.optional(EffectCard)),
  measured: Measured,
});

export type Card = v.InferOutput<typeof Card>;
export type EffectCard = v.InferOutput<typeof EffectCard>;
export type Measured = v.InferOutput<typeof Measured>;
type Encoder = v.InferOutput<typeof Encoder>;

/** By its weights and its preprocessing. Two exports of those differ in their bytes, and not in their features. */
export const encoderOf = (name: string, { family, origin, settings }: Manifest): Encoder => ({
  name,
  family,
  weightsSha256: origin.files["model.safetensors"]?.sha256 ?? "",
  settings: JSON.stringify(settings),
});

/** Throws a `Refusal`. */
export function readCard(folder: string): Card {
  const file = join(folder, CARD);
  if (!existsSync(file))
    throw new Refusal("modelMissing", `There is no head in ${folder}. Name the folder that pawl train head wrote.`);
  requireVersion(file, CARD_VERSION, RETRAIN);
  const card = readJson(file, Card, RETRAIN);
  const crossed = Object.values(card.effects).some(
    (effect) => (effect?.confirmAbove ?? Number.POSITIVE_INFINITY) < (effect?.refuteBelow ?? Number.NEGATIVE_INFINITY),
  );
  if (crossed || card.leastSceneLikeness.length !== card.cameras.length)
    throw new Refusal("badModel", `${file} contradicts itself. ${RETRAIN}`);
  return card;
}

/** See `Head.mayKnow`. */
export function mayKnow({ data, leastNameLikeness }: Card): (effect: Effect) => boolean {
  const known = new Set(data.effects.map(plainly));
  const onlyThose = leastNameLikeness > SAME_NAME_LIKENESS && data.effects.length < MAX_LISTED_EFFECTS;
  return (effect) => !onlyThose || known.has(plainly(formatEffect(effect)));
}

/** Throws a `Refusal` unless the head was trained on this very encoder. */
export function checkEncoder(card: Card, part: keyof Card["encoders"], found: Encoder): void {
  const wanted = card.encoders[part];
  if ((["family", "weightsSha256", "settings"] as const).every((key) => wanted[key] === found[key])) return;
  const show = ({ name, weightsSha256 }: Encoder): string => `${name} (weights ${weightsSha256.slice(0, 10)})`;
  throw new Refusal(
    "wrongEncoder",
    `The head was trained on ${show(wanted)}, and head.${part}Encoder is ${show(found)}, whose weights or preprocessing differ. Name the first, or train the head again.`,
  );
}
