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

/** What a user lets a witness of their own do: only veto, or confirm too. */
export const GRANTS = ["vetoes", "confirms"] as const;
export type Grant = (typeof GRANTS)[number];

/** The gate hears a slow witness about an observation up to this old, and the others up to 2 s. */
export const SLOW_CLAIM_SECONDS = 60;

/** One of Pawl's witnesses, or one whose authority the user sets: an added one, or the VLM, which is `slow`. */
export type Speaker =
  | { readonly witness: WitnessName; readonly grant?: undefined }
  | { readonly witness: string; readonly grant: Grant; readonly slow?: boolean };

export const STANCES = ["cannotTell", "supports", "refutes"] as const;
export type Stance = (typeof STANCES)[number];

export const VERDICTS = ["unknown", "achieved", "failed"] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface Finding {
  readonly stance: Stance;
  /** When the newest observation behind it was sensed. */
  readonly observedAt: number;
  /** For people; the gate does not read it. */
  readonly reason: string;
  /** Of a refuted placement: its target was seen closed, so another try is of no use. */
  readonly targetClosed?: boolean;
}

/** What one witness says about one effect. */
export type Claim = Speaker & Finding;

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
