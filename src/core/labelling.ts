// What passes between a set of looks and the page on which a person labels them.
import type { Claim } from "./claims.js";

/** `unclear` says that the pictures do not show it. `undo` takes back any of the others. */
export const CHOICES = ["yes", "no", "unclear", "skip", "undo"] as const;
export type Choice = (typeof CHOICES)[number];

/** Why a look is worth a person's time, with the best reason first. */
export const DOUBTS = ["noLabel", "headDoubts", "disagreement", "fewWitnesses"] as const;
export type Doubt = (typeof DOUBTS)[number];

export interface ShownView {
  readonly camera: string;
  /** Names for `Desk.picture`. */
  readonly before: string;
  readonly after: string;
  /** Around the action, in pixels. */
  readonly box?: Readonly<Record<"left" | "top" | "right" | "bottom", number>>;
}

export interface ShownBody {
  readonly toolMetres: readonly number[];
  readonly openingMetres?: number;
  readonly forceNewtons?: number;
  readonly speedMetresPerS: number;
}

export interface ShownLook {
  readonly id: string;
  readonly text: string;
  readonly question: string;
  readonly views: readonly ShownView[];
  readonly body: { readonly before?: ShownBody; readonly after?: ShownBody };
  readonly label?: { readonly isSo: boolean; readonly source: string };
  readonly claims: readonly Pick<Claim, "witness" | "stance" | "reason">[];
  /** Of a yes, by a head. */
  readonly chance?: number;
  readonly doubt?: Doubt;
}

export interface Pile {
  /** The set's folder. A choice names it, since two sets may use the same ids. */
  readonly set: string;
  readonly looks: number;
  readonly answered: number;
  /** Of those with no answer. */
  readonly doubtful: number;
  readonly skipped: number;
  /** The look to show, and the few that are likely to follow it. */
  readonly next: readonly ShownLook[];
}

export interface Chosen {
  readonly set: string;
  readonly id: string;
  readonly choice: Choice;
}

export interface Desk {
  pile(): Pile;
  /** An answer is on the disk when this returns. Throws a `Refusal`: `otherSet`, `noSuchLook` or `notSaved`. */
  choose(chosen: Chosen): void;
  /** Throws a `Refusal`: `noSuchPicture`, for one that no view names too. */
  picture(name: string): Promise<{ readonly mime: string; readonly bytes: Uint8Array }>;
}
