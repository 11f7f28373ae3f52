import { formatEffect } from "../../core/effects.js";
import type { Progress } from "../../core/progress.js";
import { RUNG_WORDS } from "../../core/words.js";

/** One thing that the model is told. It is `new` until a request that had it has been answered. */
type Item = Readonly<Record<string, unknown>> & { new: boolean };

const KEPT = 6;

/** The gate's evidence and Pawl's own doings, in words for the model. */
export class Feedback {
  /** Counts the refutations, so that a reply from before one can be told. */
  failures = 0;
  #items: Item[] = [];

  clear(): void {
    this.#items = [];
  }

  hear(progress: Progress): void {
    if (progress.type === "verdict") {
      const { ruling, claims, subgoal } = progress;
      const { verdict } = ruling;
      const decisive = { achieved: "supports", failed: "refutes", unknown: undefined }[verdict];
      const reasons = claims.filter(({ stance }) => stance === (decisive ?? stance)).map(({ reason }) => reason);
      if (verdict === "failed") this.failures += 1;
      this.#add({ effect: formatEffect(subgoal.effect), verdict, evidence: [...new Set(reasons)] });
    } else if (progress.type === "recovery" && progress.rung !== "lookAgain" && progress.rung !== "policyRetries") {
      this.#add({ robotDid: RUNG_WORDS[progress.rung], because: progress.why });
    }
  }

  /** What to tell, and the function that marks it as told. */
  read(): { items: readonly Item[]; told(): void } {
    const items = this.#items;
    return {
      items: structuredClone(items),
      told() {
        for (const item of items) item.new = false;
      },
    };
  }

  #add(item: object): void {
    this.#items = [...this.#items, { ...item, new: true }].slice(-KEPT);
  }
}
