import type { Effect, EffectKind } from "./effects.js";
import type { Camera, PlainImage } from "./frames.js";

export interface Reading {
  /** Log odds that the effect is true. */
  readonly score: number;
  /** By camera, the cosine between its `after` and the nearest picture that the head was trained on. */
  readonly sceneLikeness: readonly number[];
  /** The same for the effect's names, among the effects of its kind that were true in training. */
  readonly nameLikeness: number;
}

/** What was learned of a head on looks that it was not trained on. */
export interface Calibration {
  /** Below these it abstains. */
  readonly leastSceneLikeness: readonly number[];
  readonly leastNameLikeness: number;
  /** Without a threshold, it never says that of such an effect. */
  readonly effects: {
    readonly [K in EffectKind]?:
      | { readonly confirmAbove?: number | undefined; readonly refuteBelow?: number | undefined }
      | undefined;
  };
}

/** A small trained model over frozen encoders, which runs off the main thread. */
export interface Head extends Calibration {
  /** In the order of a question's pictures. */
  readonly cameras: readonly Pick<Camera, "name" | "mount">[];
  /** False if it is sure to abstain on these names, so that a task can be refused before the arm moves. */
  mayKnow(effect: Effect): boolean;
  /** Starts on what a later question will need. It never fails, and may do nothing. */
  prepare(pictures: readonly PlainImage[], effects: readonly Effect[]): void;
  /** A clock job already. */
  read(pictures: readonly PlainImage[], effect: Effect): Promise<Reading>;
  close(): Promise<void>;
}
