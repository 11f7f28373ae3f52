import type { Hand, Phase } from "./hand.js";
import type { Judge } from "./judge.js";
import type { Recovery } from "./recovery.js";
import type { Pace, SupervisorParts } from "./run.js";
import { askPerson } from "./rungs.js";
import { shutBy, stillNeeded } from "./steps.js";

/** Long enough for the fingers to close on nothing if the braking shook the thing loose. */
const LAST_HOLD_SECONDS = 0.4;

/** The goal must still stand once the arm is at rest. A refutation here sends the task on. */
export class LastCheck {
  /** What the fingers were doing when the last subgoal was earned. */
  #phase: Phase | undefined;

  constructor(
    private readonly parts: SupervisorParts,
    private readonly pace: Pace,
    private readonly hand: Hand,
    private readonly judge: Judge,
    private readonly recovery: Recovery,
    private readonly brake: () => Promise<void>,
  ) {}

  /** The last subgoal is earned anew, or is yet to be. */
  reset(): void {
    this.#phase = undefined;
  }

  async run(): Promise<void> {
    const { judge } = this;
    this.#phase ??= this.hand.phase;
    const phase = this.#phase;
    // A shadow has nothing to brake, and must go on following the fingers.
    if (!this.parts.settings.task.shadow) await this.brake();
    this.pace.check();
    const index = judge.subgoals.length - 1;
    if (judge.subgoal(index).effect.kind === "held") await this.#stillHeld(index, phase);
    await judge.review();
    await this.#askVerifier();
  }

  async #stillHeld(index: number, phase: Phase): Promise<void> {
    const { parts, judge, hand, pace } = this;
    const until = parts.clock.now() + LAST_HOLD_SECONDS;
    while (parts.clock.now() < until || pace.body().grip === "moving") await pace.tick();
    const act = hand.phase;
    if (act !== phase || pace.body().grip !== "holding") await judge.answer({ index, act });
    if (judge.done && hand.phase !== phase && hand.phase.verdict !== "achieved") {
      askPerson(parts, judge, "cannotSee", "the fingers moved after the grasp was confirmed", index);
    }
  }

  /** Its yes may have been about a moving arm, seconds ago. Here its "not complete" refutes, though not a person. */
  async #askVerifier(): Promise<void> {
    const { judge } = this;
    const { consultant, subgoals } = judge;
    for (const [index, since] of [...judge.placed]) {
      const subgoal = judge.subgoal(index);
      const inSight = stillNeeded(subgoals, index, judge.pointer) && shutBy(subgoals, index) < 0;
      if (!judge.done || !inSight || !consultant.confirmsAlone(subgoal.effect)) continue;
      if (judge.byPerson.get(index)) continue;
      const { answer, claim } = (await consultant.ask(subgoal, index, judge.epoch)) ?? {};
      if (claim && answer !== "complete") await judge.lookBack(index, since, { ...claim, stance: "refutes" });
      // It may well say yes again at once, and nothing else would end that.
      if (!judge.done && !this.parts.settings.task.shadow) this.recovery.spend("the verifier takes back its yes");
    }
  }
}
