import { speakersFor } from "./consultant.js";
import type { Hand } from "./hand.js";
import type { Judge } from "./judge.js";
import type { Pace, SupervisorParts } from "./run.js";

const LOOK_INTERVAL_SECONDS = 0.3;

/** Judges a push, a drawer, a switch or a question while the skill works at it. No move of the fingers marks its end. */
export class Deed {
  #lookedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly parts: SupervisorParts,
    private readonly pace: Pace,
    private readonly hand: Hand,
    private readonly judge: Judge,
  ) {}

  /** To be called at each tick. Until the skill has had its turn, a refutation only says "not yet". */
  async look(): Promise<void> {
    const { clock, evidence } = this.parts;
    const question = this.judge.deed();
    if (question === undefined) return;
    const { effect } = this.judge.subgoal(question.index);
    // What a question is about may be lifted and carried like anything else.
    if (effect.kind !== "until") this.hand.work(this.pace.body());
    if (clock.now() < this.#lookedAt + LOOK_INTERVAL_SECONDS) return;
    if (evidence.witnessesFor(effect).able.length === 0 || !evidence.ripe(this.judge.request(question))) return;
    this.#lookedAt = clock.now();
    await this.judge.answer({ ...question, early: true });
  }

  /** The fingers have let go of a handle in this try, so a still arm has finished and does not hesitate. */
  get finished(): boolean {
    const question = this.judge.deed();
    if (question === undefined || this.judge.subgoal(question.index).effect.kind === "until") return false;
    const { kind, since } = this.hand.phase;
    return (kind === "opened" || kind === "slipped") && since.observedAt > question.act.since.observedAt;
  }

  get needsPerson(): boolean {
    const { effect } = this.judge.subgoal(this.judge.pointer);
    return (
      this.judge.deed() !== undefined && !this.parts.reflex.canConfirm(effect.kind, speakersFor(this.parts, effect))
    );
  }
}
