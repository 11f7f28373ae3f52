import type { Ruling, Verdict } from "../core/claims.js";
import type { Subgoal } from "../core/effects.js";
import type { LookRequest } from "../core/evidence.js";
import type { Hand } from "./hand.js";
import type { Pace, SupervisorParts } from "./run.js";

export interface Advance {
  readonly subgoal: number;
  readonly lookedAt: number;
}

/** Takes looks to the gate, and keeps its answers. The pointer and the epoch here only mirror the gate's. */
export class Judge {
  pointer = 0;
  epoch = 0;
  readonly verdicts: Verdict[][];
  readonly advances: Advance[] = [];
  #lastNews = "";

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

  /** The subgoal that the fingers' last move has a bearing on, if any. */
  question(): number | undefined {
    if (this.done) return undefined;
    const { kind, carried } = this.hand.phase;
    const { grasp, pointer } = this;
    if (kind === "opened")
      return pointer > grasp || (carried && grasp + 1 < this.subgoals.length) ? grasp + 1 : undefined;
    return kind !== "start" && this.pace.body().gripperCommand === "closed" ? grasp : undefined;
  }

  request(index: number): LookRequest {
    return { effect: this.subgoal(index).effect, since: this.hand.phase.since, emptyHanded: this.hand.emptyHanded };
  }

  /** Looks at what the fingers last did. A failed placement goes on to the grasp, which is needed again. */
  async answer(index: number): Promise<void> {
    const ruling = await this.look(index, true);
    if (ruling?.verdict === "failed" && index === this.pointer && index > this.grasp) await this.look(index - 1, false);
  }

  /** Looks again at each placement that was earned before the latest, since the hand may have upset it. */
  async reviewPlacements(latest: number): Promise<void> {
    for (const [index, { effect }] of this.subgoals.slice(0, latest).entries()) {
      if (effect.kind !== "held" && index < this.pointer) await this.look(index, false);
    }
  }

  /** Undefined if the fingers moved meanwhile: the look is then about something that is over. */
  async look(index: number, settlesPhase: boolean): Promise<Ruling | undefined> {
    const { evidence, reflex, clock, report } = this.parts;
    const { phase } = this.hand;
    const { gripperCommand } = this.pace.body();
    const { epoch, pointer } = this;
    const testimony = await this.pace.during(evidence.look(this.request(index)));
    if (phase !== this.hand.phase || gripperCommand !== this.pace.body().gripperCommand) return undefined;
    const ruling = await reflex.judge(index, epoch, testimony.claims);
    this.pointer = ruling.pointer;
    this.epoch = ruling.epoch;
    if (settlesPhase) Object.assign(phase, { verdict: ruling.verdict, testimony });

    const { claims, lookedAt, pictures } = testimony;
    const { verdict, change, basis } = ruling;
    if (change === "advanced") this.advances.push({ subgoal: index, lookedAt });
    // Looks ahead of the pointer and behind it are news only when they move it or the witnesses disagree.
    const news = JSON.stringify([index, phase.since.observedAt, verdict, basis, testimony.blind.length]);
    if (change !== "none" || ((index === pointer || basis === "disagreement") && news !== this.#lastNews)) {
      this.#lastNews = news;
      this.verdicts[index]?.push(verdict);
      report({ type: "verdict", at: clock.now(), lookedAt, subgoal: this.subgoal(index), claims, ruling, pictures });
    }
    return ruling;
  }
}
