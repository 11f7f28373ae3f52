import type { Verdict } from "../../core/claims.js";
import { type Effect, formatEffect, ORIGIN } from "../../core/effects.js";
import { speakersFor } from "../consultant.js";
import { type Act, type Hand, unjudged } from "../hand.js";
import type { Judge, Question } from "../judge.js";
import type { Recovery } from "../recovery.js";
import type { Pace, SupervisorParts } from "../run.js";
import type { Accounts } from "./accounts.js";
import { type Request, subgoalOf } from "./specs.js";

export interface Ruled {
  readonly verdict: Verdict;
  /** What the witnesses said. */
  readonly why: string;
}

function ruled({ verdict, testimony }: Act): Ruled {
  const { claims = [], blind = [] } = testimony ?? {};
  const stance = verdict === "achieved" ? "supports" : "refutes";
  const heard = claims.filter((claim) => verdict === "unknown" || claim.stance === stance);
  const reasons = verdict === "unknown" && blind.length > 0 ? blind : heard.map(({ reason }) => reason);
  return { verdict, why: [...new Set(reasons)].join("; ") || "no witness has anything to say" };
}

/** Puts an effect to the gate once the act is over, with the looks that a planned task has when Pawl steps in. */
export class Verifying {
  constructor(
    private readonly parts: SupervisorParts,
    private readonly pace: Pace,
    private readonly hand: Hand,
    private readonly judge: Judge,
    private readonly recovery: Recovery,
    private readonly accounts: Accounts,
  ) {}

  async verify({ effect, lookAround, optional }: Request): Promise<Ruled> {
    const { reflex, evidence, settings } = this.parts;
    // Owed from the start, so that a run that is cut short cannot forget it.
    if (!optional) this.accounts.owe(effect);
    if (!reflex.canConfirm(effect.kind, speakersFor(this.parts, effect))) {
      const why = `no witness can judge ${formatEffect(effect)}. ${evidence.witnessesFor(effect).advice}`;
      return { verdict: "unknown", why };
    }
    await this.recovery.moves.settle();
    await this.learnNames(effect);
    const mayMove = lookAround && settings.recovery.intervene === "recover";
    const act = await (effect.kind === "held" ? this.#grasp(effect, mayMove) : this.#state(effect, mayMove));
    if (act.verdict === "achieved") this.accounts.settle(effect);
    return ruled(act);
  }

  /** Plain words are best settled while the thing still stands where they say. What is not found cannot be told. */
  async learnNames(effect: Effect): Promise<void> {
    const settling = this.parts.evidence.settle?.([subgoalOf(effect)], 0);
    if (settling) await this.pace.during(settling);
  }

  async #stage(effect: Effect, carried: boolean): Promise<number> {
    const { report, clock } = this.parts;
    const index = await this.accounts.stage(effect, carried);
    report({ type: "subgoal", at: clock.now(), index, subgoal: this.judge.subgoal(index) });
    return index;
  }

  async #look(about: Question, mayMove: boolean): Promise<Act> {
    const question = { ...about, asked: true };
    await (mayMove ? this.recovery.lookAround(question) : this.judge.lookUntilSure(question));
    return question.act;
  }

  async #grasp(effect: Effect, mayMove: boolean): Promise<Act> {
    const earned = this.accounts.indexOf(effect);
    const index = earned ?? (await this.#stage(effect, false));
    for (;;) {
      const act = this.hand.phase;
      const { grip, gripperCommand } = this.pace.body();
      // Fingers that have not moved since need no second lift, as in a plan's last check.
      if (earned !== undefined && act.verdict === "achieved" && grip === "holding") return act;
      await this.#look({ index, act: Object.assign(act, unjudged(act.since)) }, mayMove && gripperCommand === "closed");
      if (act === this.hand.phase) return act;
    }
  }

  /** Any effect but a grasp. */
  async #state(effect: Effect, mayMove: boolean): Promise<Act> {
    const { hand, judge, accounts, pace } = this;
    const letGo = hand.letGos.at(-1);
    const grasp = accounts.indexOf({ kind: "held", subject: effect.subject });
    const pushed = effect.kind === "at" && effect.target !== ORIGIN && letGo === undefined && grasp === undefined;
    const carried = effect.target !== undefined && !pushed;
    const earned = accounts.indexOf(effect);
    const index = earned ?? (await this.#stage(effect, carried));
    if (!carried && earned === undefined) {
      if (effect.kind !== "until") hand.work(pace.body());
      judge.beginTry();
      return this.#look({ index, act: judge.deed()?.act ?? unjudged(pace.body()), earned: true }, mayMove);
    }

    let act = letGo && carried ? await this.#look({ index, act: letGo }, mayMove) : undefined;
    // Nothing shows that a thing was put back but the place where the fingers closed on it.
    const traceless = effect.target === ORIGIN && earned === undefined;
    if (!traceless && (act?.verdict ?? "unknown") === "unknown") act = await this.#anywhere(index, mayMove);
    if (carried) hand.letGos = [];
    const lost = grasp !== undefined && accounts.indexOf(judge.subgoal(grasp).effect) === grasp;
    if (lost && hand.phase.kind !== "closed") await judge.answer({ index: grasp, act: hand.phase });
    return act ?? unjudged(pace.body());
  }

  /** The thing may never have been in the fingers, so it is looked for on the whole table. */
  async #anywhere(index: number, mayMove: boolean): Promise<Act> {
    const { hand, judge, pace, recovery } = this;
    const act = unjudged(judge.placed.get(index) ?? pace.body());
    await this.#look({ index, act, earned: true }, false);
    if (act.verdict !== "unknown" || !mayMove || hand.mayHold(pace.body())) return act;
    await recovery.moves.liftClear();
    await recovery.moves.toStart();
    return this.#look({ index, act, earned: true }, false);
  }
}
