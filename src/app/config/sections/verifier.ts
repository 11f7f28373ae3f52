import { SLOW_CLAIM_SECONDS } from "../../../core/claims.js";
import { EFFECT_KINDS, type EffectKind } from "../../../core/effects.js";
import { boolean, integer, Leaf, number, optional, text } from "../fields.js";

export const kinds = (doc: string, fallback: readonly EffectKind[]) =>
  new Leaf<readonly EffectKind[]>({
    doc,
    default: fallback,
    expects: `a list drawn from ${EFFECT_KINDS.join(", ")}`,
    accepts: (list) =>
      Array.isArray(list) && list.length <= EFFECT_KINDS.length && list.every((kind) => EFFECT_KINDS.includes(kind)),
  });

export const verifier = {
  effects: kinds("The effects that the [verifier](models.md#the-verifier) is asked about.", EFFECT_KINDS),
  confirms: kinds("The effects that it may confirm alone. Of the others, its support is only recorded.", ["until"]),
  vetoes: boolean({ doc: "Whether `recover` also refutes the effect.", default: false }),
  stuckAnswers: integer({
    doc: "How many `recover` answers in a row start a recovery; with 0, none do.",
    default: 1,
    min: 0,
    max: 100,
  }),
  sceneCamera: optional(text({ doc: "Its scene camera, in place of the first." })),
  pairs: integer({ doc: "The pairs of scene and wrist pictures in a window.", default: 2, min: 1, max: 8 }),
  strideSteps: integer({ doc: "Policy steps from one pair to the next.", default: 5, min: 1, max: 100 }),
  everySteps: integer({ doc: "Policy steps from one question to the next.", default: 20, min: 1, max: 10_000 }),
  sizePixels: integer({ doc: "The longest side of a window's pictures.", default: 448, min: 32, max: 1024 }),
  crops: integer({ doc: "The full-resolution crops that it may ask for in one try.", default: 2, min: 0, max: 100 }),
  maxAgeSeconds: number({
    doc: "An answer about older pictures than this is dropped.",
    default: 15,
    min: 0.1,
    max: SLOW_CLAIM_SECONDS,
  }),
};
