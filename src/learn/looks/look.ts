// One line of looks.jsonl. docs/learning.md describes each field.
import * as v from "valibot";
import { STANCES, VERDICTS } from "../../core/claims.js";
import { EFFECT_KINDS, type Effect } from "../../core/effects.js";

export const LOOK_VERSION = 1;
export const SOURCES = ["simulator", "operator", "gate"] as const;
export const HARD_NEGATIVES = ["nearMiss", "wrongObject", "wrongPlace", "otherText"] as const;

const words = v.pipe(v.string(), v.maxLength(2000));
const finite = v.pipe(v.number(), v.finite());
const pixel = v.pipe(v.number(), v.integer(), v.minValue(0));
/** From the set's folder, which it cannot leave. */
const file = v.pipe(v.string(), v.regex(/^(\w[\w.+-]*\/)*\w[\w.+-]*\.(png|jpg)$/, "Invalid name for a picture"));
const mount = v.picklist(["scene", "wrist"]);

const Body = v.object({
  toolMetres: v.array(finite),
  openingMetres: v.optional(finite),
  forceNewtons: v.optional(finite),
  speedMetresPerS: finite,
});

export const StoredLook = v.object({
  version: v.literal(LOOK_VERSION),
  id: words,
  episode: words,
  /** What a split keeps together. */
  group: words,
  /** On the cell's clock. */
  at: finite,
  /** The gate looked, a person answered, or the skill was still at work. */
  moment: v.picklist(["look", "answer", "underway"]),
  /** The subgoal carries nothing. */
  deed: v.boolean(),
  text: words,
  effect: v.object({ kind: v.picklist(EFFECT_KINDS), subject: words, target: v.optional(words) }),
  views: v.pipe(
    v.array(
      v.object({
        camera: words,
        mount,
        before: file,
        after: file,
        /** Around the action. */
        box: v.optional(v.object({ left: pixel, top: pixel, right: pixel, bottom: pixel })),
      }),
    ),
    v.maxLength(16),
  ),
  /** What the VLM verifier would have been shown. It is empty where that would not have been asked. */
  window: v.pipe(v.array(v.object({ view: mount, secondsAgo: finite, file })), v.maxLength(16)),
  /** The settings that it was made by, in words. */
  windowShape: v.optional(words),
  body: v.object({ before: v.optional(Body), after: v.optional(Body) }),
  /** Of Pawl's own witnesses and the gate, about the real subgoal. */
  claims: v.array(v.object({ witness: words, stance: v.picklist(STANCES), reason: words })),
  verdict: v.optional(v.picklist(VERDICTS)),
  /** Whether the effect is true in the `after` pictures. */
  label: v.optional(v.object({ isSo: v.boolean(), source: v.picklist(SOURCES) })),
  hardNegative: v.optional(v.picklist(HARD_NEGATIVES)),
  /** The look whose pictures this one shows under another text. */
  of: v.optional(words),
});

export type StoredLook = v.InferOutput<typeof StoredLook>;
export type Label = NonNullable<StoredLook["label"]>;

export const effectOf = ({ effect: { target, ...rest } }: Pick<StoredLook, "effect">): Effect =>
  target === undefined ? rest : { ...rest, target };
