import type { Claim, Speaker } from "../core/claims.js";
import type { Effect, Subgoal } from "../core/effects.js";
import type { Assessment } from "../core/verifier.js";
import type { Pace, SupervisorParts } from "./run.js";

/** All who may speak of an effect, a person apart. */
export function speakersFor({ evidence, verifier }: SupervisorParts, effect: Effect): Speaker[] {
  const vlm = verifier?.speakerFor(effect);
  return [...evidence.witnessesFor(effect).able, ...(vlm ? [vlm] : [])];
}

/** The task's side of the verifier. With none, it never has anything to say. */
export class Consultant {
  #kept: { readonly index: number; readonly epoch: number; readonly claim: Claim } | undefined;

  constructor(
    private readonly parts: SupervisorParts,
    private readonly pace: Pace,
  ) {}

  confirms(effect: Effect): boolean {
    return this.parts.verifier?.speakerFor(effect)?.grant === "confirms";
  }

  /** No other witness could confirm the effect. */
  confirmsAlone(effect: Effect): boolean {
    const { evidence, reflex } = this.parts;
    return this.confirms(effect) && !reflex.canConfirm(effect.kind, evidence.witnessesFor(effect).able);
  }

  /** Keeps it watching, and gives a new answer unless its pictures are from before `notBefore`. */
  poll(subgoal: Subgoal, index: number, epoch: number, notBefore: number): Assessment | undefined {
    const { verifier } = this.parts;
    if (verifier?.speakerFor(subgoal.effect) === undefined) {
      this.halt();
      return undefined;
    }
    verifier.watch(subgoal, index, epoch);
    const assessment = verifier.take();
    if (assessment === undefined || assessment.claim.observedAt < notBefore) return undefined;
    this.#kept = { index, epoch, claim: assessment.claim };
    return assessment;
  }

  /** Asks about an arm at rest, and waits for the answer. */
  async ask(subgoal: Subgoal, index: number, epoch: number): Promise<Assessment | undefined> {
    const { verifier } = this.parts;
    try {
      this.halt();
      verifier?.watch(subgoal, index, epoch);
      verifier?.prod();
      while (verifier?.asking) await this.pace.tick();
      return this.poll(subgoal, index, epoch, Number.NEGATIVE_INFINITY);
    } finally {
      this.halt();
    }
  }

  /** The latest answer joins one look at its subgoal, if it was sensed after the act. */
  claimFor(index: number, epoch: number, notBefore: number): Claim | undefined {
    const kept = this.#kept;
    if (kept?.index !== index) return undefined;
    this.#kept = undefined;
    return kept.epoch === epoch && kept.claim.observedAt >= notBefore ? kept.claim : undefined;
  }

  halt(): void {
    this.parts.verifier?.halt();
  }
}
