export const WITNESS_NAMES = [
  "grip",
  "sceneTracks",
  "wristTracks",
  "identity",
  "weight",
  "geometry",
  "person",
] as const;
export type WitnessName = (typeof WITNESS_NAMES)[number];

export const STANCES = ["cannotTell", "supports", "refutes"] as const;
export type Stance = (typeof STANCES)[number];

export const VERDICTS = ["unknown", "achieved", "failed"] as const;
export type Verdict = (typeof VERDICTS)[number];

/** What one witness says about one effect. */
export interface Claim {
  readonly witness: WitnessName;
  readonly stance: Stance;
  /** When the newest observation behind it was sensed. */
  readonly observedAt: number;
  /** For people; the gate does not read it. */
  readonly reason: string;
}

/** The gate's answer to the claims of one look. */
export interface Ruling {
  readonly subgoal: number;
  readonly verdict: Verdict;
  /** Why an `unknown` is unknown; `ruled` for the other two. */
  readonly basis: "ruled" | "noEvidence" | "disagreement" | "oldEpoch" | "outOfTurn" | "stopped";
  readonly change: "none" | "advanced" | "rolledBack";
  /** The pointer and the epoch after this ruling. */
  readonly pointer: number;
  readonly epoch: number;
}
