import type { Claim, Ruling, Verdict } from "../core/claims.js";
import { isPlacement, type Subgoal } from "../core/effects.js";
import type { LookRequest, Testimony } from "../core/evidence.js";
import type { Body } from "../core/reflex.js";
import { Consultant } from "./consultant.js";
import { type Act, gaveWay, type Hand, type LetGo, said, unjudged } from "./hand.js";
import { Ledger } from "./ledger.js";
import type { Pace, SupervisorParts } from "./run.js";
import { isDeed, provesNoGrasp, stillNeeded } from "./steps.js";

/** A subgoal, and what the fingers did that has a bearing on it. */
export interface Question {
  readonly index: number;
  readonly act: Act | LetGo;
  /** It was earned before, and may have been undone since. */
  readonly earned?: boolean;
  /** The skill is still at it, so only an advance or a disagreement is news. */
  readonly early?: boolean;
  /** A workflow has asked, so the answer is news wherever the pointer is. */
  readonly asked?: boolean;
  /** In place of the verifier's latest claim. */
  readonly heard?: Claim;
}

/** How long a still arm is looked at before the look counts as unknown. */
const LOOK_SECONDS = 0.6;
const LOOK_INTERVAL_SECONDS = 0.15;

const isVerifiers = (claim: Claim): boolean => claim.grant === "confirms" && claim.slow === true;

/** Takes looks to the gate, and books its answers. The epoch here only mirrors the gate's. */
export class Judge extends Ledger {
  epoch = 0;
  /** Set when a review rolls back, and cleared by whoever acts on it. */
  undone = false;
  readonly consultant: Consultant;
  readonly #lastNews = new WeakMap<Act, string>();
  #epochAt = Number.NEGATIVE_INFINITY;
  /** The grasp that a person confirmed in this epoch. */
  #vouched: Act | undefined;
  /** The earned grasp that no placement has consumed. */
  #held: number | undefined;
  #deed: Question | undefined;

  constructor(
    private readonly parts: SupervisorParts,
    private readonly pace: Pace,
    private readonly hand: Hand,
    subgoals: readonly Subgoal[],
  ) {
    super(subgoals);
    this.consultant = new Consultant(parts, pace);
  }

  enter(epoch: number): void {
    if (epoch === this.epoch) return;
    this.epoch = epoch;
    this.#epochAt = this.parts.clock.now();
    this.#vouched = undefined;
  }

  /** Holds the arm, and drops every chunk, claim and answer so far. */
  async newEpoch(): Promise<void> {
    this.enter(await this.parts.reflex.beginAttempt());
  }

  /** Puts `rest` in the place of all but the first `kept` subgoals, which are earned. */
  async replan(kept: number, rest: readonly Subgoal[]): Promise<void> {
    const effects = [...this.subgoals.slice(0, kept), ...rest].map(({ effect }) => effect);
    this.enter(await this.parts.reflex.plan(effects, kept));
    this.replace(kept, rest);
    this.hand.letGos = [];
    this.#held = undefined;
    this.undone = false;
    this.beginTry();
  }

  /** The pointer's subgoal, if it carries nothing. Its act is the whole try. */
  deed(): Question | undefined {
    if (!isDeed(this.subgoals, this.pointer)) return undefined;
    if (this.#deed?.index !== this.pointer) this.#deed = { index: this.pointer, act: unjudged(this.pace.body()) };
    return this.#deed;
  }

  beginTry(): void {
    this.#deed = undefined;
  }

  /** The newest let-go that may have been the next placement. It outlives whatever the fingers do next. */
  placement(): Question | undefined {
    if (!isPlacement(this.subgoals, this.grasp + 1)) return undefined;
    if (this.pointer === this.grasp && provesNoGrasp(this.subgoals, this.grasp + 1)) return undefined;
    const act = this.hand.letGos.findLast(({ dismissed }) => !dismissed);
    return act && { index: this.grasp + 1, act };
  }

  /** The let-go is asked about no more, until another placement is due. */
  dismiss({ act }: Question): void {
    for (const letGo of this.hand.letGos) letGo.dismissed ||= letGo === act;
  }

  /** The grasp, while the fingers are closed; or once they have let go of an earned one to no effect. */
  hold(): Question | undefined {
    if (this.done || this.deed() || this.hand.atWork(this.pace.body())) return undefined;
    const { phase: act } = this.hand;
    const asked =
      act.kind === "opened"
        ? this.pointer > this.grasp && this.placement() === undefined
        : act.kind !== "start" && this.pace.body().gripperCommand === "closed";
    return asked ? { index: this.grasp, act } : undefined;
  }

  request({ index, act, earned = false }: Question): LookRequest {
    return {
      effect: this.subgoal(index).effect,
      since: act.since,
      notBefore: Math.max(this.#epochAt, act.since.observedAt),
      earned,
      emptyHanded: this.hand.emptyHanded,
      graspedAt: isPlacement(this.subgoals, index)
        ? ("graspedAt" in act && act.graspedAt) || act.since.tool
        : undefined,
      accounted: this.#accounted(index),
    };
  }

  #accounted(index: number): boolean {
    const { target } = this.subgoal(index).effect;
    const shared = [...this.placed.keys()].some(
      (other) => other !== index && this.subgoal(other).effect.target === target,
    );
    return isPlacement(this.subgoals, index) && this.pointer >= index && !shared;
  }

  async answer(question: Question): Promise<void> {
    const { index } = question;
    const ruling = await this.#look(question);
    if (ruling?.change === "advanced" && !this.#isGrasp(index) && !this.done)
      await this.review((other) => other !== index);
  }

  /** Looks until there is a verdict; for longer while a camera is blocked or out, since that often passes. */
  async lookUntilSure(question: Question): Promise<void> {
    const { clock, settings } = this.parts;
    const { act } = question;
    const patience = clock.now() + settings.recovery.patienceSeconds;
    let until = clock.now() + LOOK_SECONDS;
    let lookedAt = Number.NEGATIVE_INFINITY;
    while (act.verdict === "unknown" && clock.now() < Math.min(until, patience)) {
      if (clock.now() > lookedAt + LOOK_INTERVAL_SECONDS) {
        lookedAt = clock.now();
        await this.answer(question);
        if (act.testimony?.blind.length) until = clock.now() + LOOK_SECONDS;
      }
      await this.pace.tick();
    }
    const subgoal = this.subgoal(question.index);
    if (act.verdict !== "unknown" || !this.consultant.confirms(subgoal.effect)) return;
    const assessment = await this.consultant.ask(subgoal, question.index, this.epoch);
    act.unanswered = assessment === undefined && this.consultant.confirmsAlone(subgoal.effect);
    if (assessment) await this.answer(question);
  }

  /** Looks again at the earned effects that are still needed, since the hand may have upset them. Gives those that cannot be told. */
  async review(which: (index: number) => boolean = () => true): Promise<number[]> {
    const untold: number[] = [];
    for (const [index, since] of [...this.placed]) {
      if (!which(index) || !stillNeeded(this.subgoals, index, this.pointer)) continue;
      if ((await this.lookBack(index, since)) === "unknown") untold.push(index);
    }
    return untold;
  }

  /** Only a refutation counts. */
  async lookBack(index: number, since: Body, heard?: Claim): Promise<Verdict | undefined> {
    const ruling = await this.#look({ index, act: unjudged(since), earned: true, ...(heard && { heard }) });
    if (ruling?.change === "rolledBack") this.undone = true;
    return ruling?.verdict;
  }

  /** After a rollback past an earned grasp: once the thing is let go, the gate must not count it still. */
  async reviewGrasp(): Promise<void> {
    const { phase } = this.hand;
    if (this.#held === undefined || this.#held < this.pointer) return;
    await this.#look({ index: this.#held, act: phase });
    Object.assign(phase, unjudged(phase.since));
  }

  /** Takes a person's word to the gate, and gives whether it was heard. */
  async hear(index: number, isSo: boolean, by: string): Promise<boolean> {
    const { hand } = this;
    const grasp = this.#isGrasp(index);
    const act = grasp ? hand.phase : ((this.deed() ?? this.placement())?.act ?? unjudged(this.pace.body()));
    const lookedAt = this.parts.clock.now();
    const reason = `${isSo ? "confirmed" : "rejected"} by ${by}`;
    const claim = { witness: "person", stance: isSo ? "supports" : "refutes", observedAt: lookedAt, reason } as const;
    const ruling = await this.#rule({ index, act }, { lookedAt, claims: [claim], pictures: [], blind: [] }, true);
    if (ruling.basis !== "ruled") return false;
    if (!isSo) {
      hand.dismissLetGos();
      // The gate would repeat the answer for the rest of the epoch, whatever the next try achieved.
      await this.newEpoch();
    } else if (grasp) {
      hand.phase.seenCarried = true;
      this.#vouched = act;
    }
    return true;
  }

  #isGrasp(index: number): boolean {
    return this.subgoal(index).effect.kind === "held";
  }

  /** Undefined if the fingers moved during a look at a grasp, which is then about something that is over. */
  async #look(question: Question): Promise<Ruling | undefined> {
    const { index, act } = question;
    // A person's word was about the fingers as they were, and must not hide a drop.
    if (this.#vouched && this.#vouched !== this.hand.phase) await this.newEpoch();
    const before = this.pace.body();
    const request = this.request(question);
    const heard = question.heard ?? this.consultant.claimFor(index, this.epoch, request.notBefore);
    const testimony = await this.pace.during(this.parts.evidence.look({ ...request, heard }));
    const after = this.pace.body();
    const over = act !== this.hand.phase || before.gripperCommand !== after.gripperCommand;
    // A thing can leave well before the fingers have closed far enough for the slip trigger.
    const mayAdvance = index >= this.pointer && testimony.claims.every(({ stance }) => stance !== "refutes");
    if ((over || (mayAdvance && gaveWay(before, after))) && this.#isGrasp(index)) return undefined;
    const ruling = await this.#rule(question, testimony, false);
    if (ruling.basis === "stopped") this.pace.check();
    return ruling;
  }

  async #rule(question: Question, testimony: Testimony, personal: boolean): Promise<Ruling> {
    const { reflex, clock, report } = this.parts;
    const { index, act } = question;
    const { claims, lookedAt, pictures } = testimony;
    const { pointer } = this;
    const ruling = await reflex.judge(index, this.epoch, claims);
    const { verdict, change, basis } = ruling;
    // Under a stop the gate hears nothing, so what was known before still stands.
    if (basis === "stopped") return ruling;
    Object.assign(act, { verdict, testimony });
    this.#book(question, ruling);

    if (change === "advanced") {
      this.advances.push({ subgoal: index, lookedAt });
      this.byPerson.set(index, personal);
    }
    // Looks ahead of the pointer and behind it are news only when they move it or the witnesses disagree.
    const news = JSON.stringify([index, verdict, basis, verdict === "unknown" && testimony.blind.length]);
    const due = question.asked || (index === pointer && !question.early);
    const fresh = (due || basis === "disagreement") && news !== this.#lastNews.get(act);
    if (personal || change !== "none" || fresh) {
      this.#lastNews.set(act, news);
      this.verdicts[index]?.push(verdict);
      report({ type: "verdict", at: clock.now(), lookedAt, subgoal: this.subgoal(index), claims, ruling, pictures });
    }
    return ruling;
  }

  /** All that follows from a ruling, in one go, so that a pause never finds half of it done. */
  #book(question: Question, { verdict, change, pointer, epoch }: Ruling): void {
    const { hand } = this;
    const { index, act } = question;
    const before = this.done ? undefined : this.grasp;
    this.pointer = pointer;
    this.enter(epoch);
    if (change !== "none" && (this.#isGrasp(index) || index - 1 === this.#held)) {
      this.#held = change === "advanced" && this.#isGrasp(index) ? index : undefined;
    }
    const turned = !this.done && this.grasp !== before;
    if (this.#isGrasp(index)) {
      hand.phase.seenCarried ||= said(act, "sceneTracks", "supports") || said(act, "wristTracks", "supports");
      hand.phase.seenCarried ||= verdict === "achieved" && act.testimony?.claims.some(isVerifiers) === true;
      // It is in the hand, so it is not where the fingers let go before.
      if (verdict === "achieved") hand.dismissLetGos();
    } else if (change === "advanced" && isDeed(this.subgoals, index)) {
      this.placed.set(index, this.pace.body());
      this.shutOut = undefined;
      this.beginTry();
    } else if (change === "advanced") {
      hand.letGos = hand.letGos.filter((other) => other !== act);
      this.placed.set(index, act.since);
      // What the fingers hold now was judged as the last thing, and may be the next.
      Object.assign(hand.phase, unjudged(hand.phase.since));
    } else if (change === "rolledBack") {
      this.placed.delete(index);
    } else if (verdict === "failed") {
      this.dismiss(question);
    }
    if (turned) hand.reopenLetGos();
  }
}
