import type { Ruling, Verdict } from "../core/claims.js";
import type { Subgoal } from "../core/effects.js";
import type { LookRequest } from "../core/evidence.js";
import type { Body } from "../core/reflex.js";
import { type Act, type Hand, said } from "./hand.js";
import type { Pace, SupervisorParts } from "./run.js";

export interface Advance {
  readonly subgoal: number;
  readonly lookedAt: number;
}

/** A subgoal, and what the fingers did that has a bearing on it. */
export interface Question {
  readonly index: number;
  readonly act: Act;
}

/** Takes looks to the gate, and keeps its answers. The pointer and the epoch here only mirror the gate's. */
export class Judge {
  pointer = 0;
  epoch = 0;
  /** Set when a review rolls back, and cleared by whoever acts on it. */
  undone = false;
  readonly verdicts: Verdict[][];
  readonly advances: Advance[] = [];
  /** By earned placement, the arm when it let go. */
  readonly #placed = new Map<number, Body>();
  readonly #lastNews = new WeakMap<Act, string>();
  #epochAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly parts: SupervisorParts,
    private readonly pace: Pace,
    private readonly hand: Hand,
    readonly subgoals: readonly Subgoal[],
  ) {
    this.verdicts = subgoals.map(() => []);
  }

  subgoal(index: number): Subgoal {
    const subgoal = this.subgoals[index];
    if (subgoal === undefined) throw new RangeError(`The plan has no subgoal ${index}.`);
    return subgoal;
  }

  get done(): boolean {
    return this.pointer >= this.subgoals.length;
  }

  /** The grasp that the pointer is at, or that its placement follows. */
  get grasp(): number {
    return this.subgoal(this.pointer).effect.kind === "held" ? this.pointer : this.pointer - 1;
  }

  /** How many other grasps are still to come. */
  get laterGrasps(): number {
    return this.subgoals.slice(this.grasp + 1).filter(({ effect }) => effect.kind === "held").length;
  }

  enter(epoch: number): void {
    if (epoch !== this.epoch) this.#epochAt = this.parts.clock.now();
    this.epoch = epoch;
  }

  /** The newest let-go that may have been the next placement. It outlives whatever the fingers do next. */
  placement(): Question | undefined {
    if (this.done || this.grasp + 1 >= this.subgoals.length) return undefined;
    const index = this.grasp + 1;
    const act = this.hand.letGos.findLast(({ subgoal, verdict }) => subgoal !== index || verdict !== "failed");
    if (act && act.subgoal !== index) Object.assign(act, { subgoal: index, verdict: "unknown", testimony: undefined });
    return act && { index, act };
  }

  /** The grasp, while the fingers are closed; or once they have let go of an earned one to no effect. */
  hold(): Question | undefined {
    if (this.done) return undefined;
    const { phase: act } = this.hand;
    const asked =
      act.kind === "opened"
        ? this.pointer > this.grasp && this.placement() === undefined
        : act.kind !== "start" && this.pace.body().gripperCommand === "closed";
    return asked ? { index: this.grasp, act } : undefined;
  }

  request({ index, act }: Question): LookRequest {
    return {
      effect: this.subgoal(index).effect,
      since: act.since,
      notBefore: Math.max(this.#epochAt, act.since.observedAt),
      earned: this.#placed.has(index),
      emptyHanded: this.hand.emptyHanded,
    };
  }

  async answer(question: Question): Promise<void> {
    const { hand } = this;
    const { index, act } = question;
    const ruling = await this.#look(question);
    if (ruling === undefined) return;
    if (this.subgoal(index).effect.kind === "held") {
      hand.phase.seenCarried ||= said(act, "sceneTracks", "supports") || said(act, "wristTracks", "supports");
      // It is in the hand, so it is not where the fingers let go before.
      if (ruling.verdict !== "achieved") return;
      for (const letGo of hand.letGos) Object.assign(letGo, { subgoal: index + 1, verdict: "failed" });
    } else if (ruling.change === "advanced") {
      hand.letGos = hand.letGos.filter((other) => other !== act);
      this.#placed.set(index, act.since);
      // What the fingers hold now was judged as the last thing, and may be the next.
      Object.assign(hand.phase, { verdict: "unknown", testimony: undefined });
      if (!this.done) await this.review(index);
    }
  }

  /** Looks again at the earned placements, since the hand may have upset them. Only a refutation counts. */
  async review(except?: number): Promise<void> {
    for (const [index, since] of [...this.#placed]) {
      if (index === except) continue;
      const ruling = await this.#look({ index, act: { since, verdict: "unknown", testimony: undefined } });
      if (ruling?.change !== "rolledBack") continue;
      this.#placed.delete(index);
      this.undone = true;
    }
  }

  /** Undefined if the fingers moved during a look at a grasp, which is then about something that is over. */
  async #look(question: Question): Promise<Ruling | undefined> {
    const { evidence, reflex, clock, report } = this.parts;
    const { index, act } = question;
    const subgoal = this.subgoal(index);
    const { gripperCommand } = this.pace.body();
    const { epoch, pointer } = this;
    const testimony = await this.pace.during(evidence.look(this.request(question)));
    const over = act !== this.hand.phase || gripperCommand !== this.pace.body().gripperCommand;
    if (over && subgoal.effect.kind === "held") return undefined;
    const ruling = await reflex.judge(index, epoch, testimony.claims);
    this.pointer = ruling.pointer;
    this.enter(ruling.epoch);
    Object.assign(act, { verdict: ruling.verdict, testimony });

    const { claims, lookedAt, pictures } = testimony;
    const { verdict, change, basis } = ruling;
    if (change === "advanced") this.advances.push({ subgoal: index, lookedAt });
    // Looks ahead of the pointer and behind it are news only when they move it or the witnesses disagree.
    const news = JSON.stringify([index, verdict, basis, verdict === "unknown" && testimony.blind.length]);
    if (change !== "none" || ((index === pointer || basis === "disagreement") && news !== this.#lastNews.get(act))) {
      this.#lastNews.set(act, news);
      this.verdicts[index]?.push(verdict);
      report({ type: "verdict", at: clock.now(), lookedAt, subgoal, claims, ruling, pictures });
    }
    return ruling;
  }
}
