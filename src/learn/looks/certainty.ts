// The order in which a person is shown looks. docs/console.md gives it in words.
import { DOUBTS, type Doubt } from "../../core/labelling.js";
import type { Label, StoredLook } from "./look.js";

export interface Candidate {
  readonly look: Pick<StoredLook, "moment" | "claims" | "of">;
  /** As it stands now. */
  readonly label: Label | undefined;
  /** Of a yes, by a head. */
  readonly chance: number | undefined;
}

/** A chance this far from its label is near one half, or beyond it. */
const DOUBTED = 0.35;
const ENOUGH_WITNESSES = 2;

/** From 0, where the head is sure of the label, to 1, where it is sure of the opposite. */
function unease({ label, chance }: Candidate): number {
  if (label === undefined) return 0.5 - Math.abs((chance ?? 0.5) - 0.5);
  return chance === undefined ? 0 : Math.abs(chance - Number(label.isSo));
}

function doubtOf(candidate: Candidate): Doubt | undefined {
  const { look, label } = candidate;
  if (label === undefined) return "noLabel";
  if (unease(candidate) >= DOUBTED) return "headDoubts";
  // No witness was asked about another text, or about a step that was still under way.
  if (label.source !== "gate" || look.of !== undefined || look.moment === "underway") return undefined;
  const spoken = look.claims.filter(({ stance }) => stance !== "cannotTell");
  if (spoken.some(({ stance }) => stance !== spoken[0]?.stance)) return "disagreement";
  return spoken.length < ENOUGH_WITNESSES ? "fewWitnesses" : undefined;
}

/** Ties keep their order. */
export function leastCertainFirst<C extends Candidate>(
  candidates: readonly C[],
): { readonly candidate: C; readonly doubt: Doubt | undefined }[] {
  return candidates
    .map((candidate) => {
      const doubt = doubtOf(candidate);
      const tier = doubt === undefined ? DOUBTS.length : DOUBTS.indexOf(doubt);
      // The simulator is seldom wrong, and a yes to a look often labels those that repeat its pictures.
      const late = 2 * Number(candidate.label?.source === "simulator") + Number(candidate.look.of !== undefined);
      return { candidate, doubt, tier, late, unease: unease(candidate) };
    })
    .sort((a, b) => a.tier - b.tier || a.late - b.late || b.unease - a.unease);
}
