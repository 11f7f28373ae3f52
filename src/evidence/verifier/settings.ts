import type { EffectKind } from "../../core/effects.js";

/** The config section `verifier`, which documents each key. */
export interface VerifierSettings {
  readonly effects: readonly EffectKind[];
  readonly confirms: readonly EffectKind[];
  readonly vetoes: boolean;
  readonly stuckAnswers: number;
  readonly pairs: number;
  readonly strideSteps: number;
  readonly everySteps: number;
  readonly sizePixels: number;
  readonly crops: number;
  readonly maxAgeSeconds: number;
}
