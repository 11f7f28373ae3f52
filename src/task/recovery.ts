import type { Subgoal } from "../core/effects.js";
import { OBSTACLE_CODES } from "../core/skills.js";
import type { Setback } from "./attempt.js";
import { Deed } from "./deed.js";
import type { Hand } from "./hand.js";
import type { Judge, Question } from "./judge.js";
import { OwnMoves } from "./own-moves.js";
import type { Replanning } from "./replanning.js";
import type { Pace, SupervisorParts } from "./run.js";
import { askPerson, tellRung } from "./rungs.js";
import { isDeed } from "./steps.js";

/** One stepping-in. A pause or a stop can cut it short, and the next run takes it up. */
interface Turn {
  readonly code: string;
  readonly why: string;
  /** Where the pointer was when it began. */
  readonly pointer: number;
  /** A person's answer began it, so Pawl may move whatever `--intervene` says. */
  readonly granted: boolean;
  /** It costs no retry, or has cost one already. */
  paid: boolean;
}

/** Decides what Pawl does once it has taken the arm from the skill. Its budgets survive every rollback. */
export class Recovery {
  /** By grasp or deed, how many are spent. */
  readonly retries = new Map<number, number>();
  readonly moves: OwnMoves;
  #turn: Turn | undefined;

  constructor(
    private readonly parts: SupervisorParts,
    private readonly pace: Pace,
    private readonly hand: Hand,
    private readonly judge: Judge,
    private readonly replanning: Replanning,
  ) {
    this.moves = new OwnMoves(parts, pace, hand, judge);
  }

  get #mayMove(): boolean {
    return this.parts.settings.recovery.intervene === "recover" || this.#turn?.granted === true;
  }

  /** Takes the arm from the skill. Returns when the skill may have it back, or the task is done. */
  async stepIn(setback: Setback): Promise<void> {
    const turn = { ...setback, pointer: this.judge.pointer, granted: false, paid: false };
    this.#turn = turn;
    this.parts.skill.halt();
    await this.judge.newEpoch();
    await this.moves.settle();
    // It may be a person who is changing it, so not even a look may move the arm.
    if (turn.code === "sceneChanges") askPerson(this.parts, this.judge, turn.code, turn.why, "cell");
    await (this.judge.deed() ? this.#judgeDeed(turn) : this.#takeStock());
    if (this.judge.pointer <= turn.pointer) {
      // The try may have failed because a drawer has shut again.
      await this.judge.review((index) => index < this.judge.pointer && isDeed(this.judge.subgoals, index));
      await this.#startAgain(turn);
    }
    this.#turn = undefined;
  }

  /** A person has answered while the pointer was here: the retries are whole again, and one more try is free. */
  grant(pointer: number): void {
    this.retries.clear();
    this.#turn = { code: "answered", why: "a person has answered", pointer, granted: true, paid: true };
  }

  /** After a wait in which anything may have happened. Returns when the skill may have the arm, or the task is done. */
  async goOn(): Promise<void> {
    const { judge, hand } = this;
    const from = judge.pointer;
    // What the fingers hold may be the next thing, so each advance calls for another round.
    for (let pointer = -1; !judge.done && judge.pointer > pointer && (this.#mayMove || this.#turn); ) {
      pointer = judge.pointer;
      await this.#takeStock();
    }
    const turn = this.#turn;
    // A second try at a deed, such as a switch, may undo the first.
    if (turn && !turn.paid && judge.pointer === turn.pointer) await this.#judgeDeed(turn);
    if (turn && judge.pointer <= turn.pointer && !judge.done) await this.#startAgain(turn);
    else if (!judge.done && !this.#carrying() && (judge.pointer < from || !judge.deed() || hand.phase.seenCarried)) {
      const why = "the task goes on with nothing confirmed in the fingers";
      const body = this.pace.body();
      if (!this.#mayMove) {
        if (hand.mayHold(body))
          askPerson(this.parts, this.judge, "cannotSee", "the fingers may hold something that is not confirmed");
      } else if (body.gripperCommand === "closed" || judge.pointer < from) {
        // A policy that is told to pick something up may begin by opening its fingers.
        this.#turn = { code: "wentOn", why, pointer: judge.pointer, granted: turn?.granted ?? false, paid: true };
        await this.#startAgain(this.#turn);
      }
    }
    this.#turn = undefined;
  }

  #carrying(): boolean {
    return this.judge.pointer > this.judge.grasp && this.hand.mayHold(this.pace.body());
  }

  /** Nothing is undone before it is known not to have worked. Returns at the first advance. */
  async #takeStock(): Promise<void> {
    const { judge, hand } = this;
    const { pointer } = judge;
    for (let question = judge.placement(); question && judge.pointer <= pointer; question = judge.placement()) {
      await this.decide(question);
      judge.dismiss(question);
    }
    const hold = judge.pointer <= pointer ? judge.hold() : undefined;
    if (hold && !(judge.pointer > judge.grasp && hand.phase.seenCarried)) await this.decide(hold);
  }

  /** The looks so far were taken while the skill was still at it. */
  async #judgeDeed({ why }: Turn): Promise<void> {
    const question = this.judge.deed();
    if (question === undefined) return;
    if (new Deed(this.parts, this.pace, this.hand, this.judge).needsPerson) {
      askPerson(this.parts, this.judge, "cannotSee", `${why}, and only a person can judge it`);
    }
    Object.assign(question.act, { verdict: "unknown", testimony: undefined });
    await this.decide(question);
  }

  /** Takes one of the pointer's retries, and asks a person if none is left. */
  spend(why: string): void {
    const { retries } = this.parts.settings.recovery;
    const spent = this.#spent;
    if (spent >= retries) askPerson(this.parts, this.judge, "retriesSpent", this.#noneLeft(why));
    this.retries.set(this.judge.grasp, spent + 1);
    if (this.#mayMove) tellRung(this.parts, this.judge, "retry", `${why}; retry ${spent + 1} of ${retries}`);
  }

  /** The skill's retries at the pointer's subgoal are spent, and the agent has one of its own. */
  get relieved(): boolean {
    const { retries, agentTries = 0 } = this.parts.settings.recovery;
    return agentTries > 0 && this.#spent > retries;
  }

  /** Takes one of the agent's tries, if one is left. */
  #relieve(turn: Turn): boolean {
    const { retries, agentTries = 0 } = this.parts.settings.recovery;
    const taken = this.#spent - retries;
    if (taken >= agentTries) return false;
    this.retries.set(this.judge.grasp, this.#spent + 1);
    tellRung(this.parts, this.judge, "agent", `${turn.why}; its try ${taken + 1} of ${agentTries}`);
    turn.paid = true;
    return true;
  }

  get #spent(): number {
    return this.retries.get(this.judge.grasp) ?? 0;
  }

  #noneLeft(why: string): string {
    return `${why}, and no retry is left (recovery.retries is ${this.parts.settings.recovery.retries})`;
  }

  /** Spends a retry, or else finds another plan and gives what is to follow the earned subgoals. */
  async #pay(turn: Turn): Promise<{ rest: readonly Subgoal[]; why: string } | undefined> {
    const { blocked } = this.judge;
    if (blocked === undefined && (turn.paid || this.#spent < this.parts.settings.recovery.retries)) {
      if (turn.paid) tellRung(this.parts, this.judge, "retry", `${turn.why}; no retry is spent`);
      else this.spend(turn.why);
      turn.paid = true;
      return undefined;
    }
    if (blocked === undefined && this.#relieve(turn)) return undefined;
    const why = blocked ?? this.#noneLeft(turn.why);
    const rest = await this.replanning.propose(why);
    if (rest) return { rest, why };
    if (blocked) askPerson(this.parts, this.judge, "contradicted", why, "cell");
    askPerson(this.parts, this.judge, OBSTACLE_CODES.find((code) => code === turn.code) ?? "retriesSpent", why);
  }

  async #startAgain(turn: Turn): Promise<void> {
    const { judge, hand } = this;
    const { intervene } = this.parts.settings.recovery;
    const { code, why } = turn;
    if (code === "modelBudgetSpent") askPerson(this.parts, this.judge, code, why);
    if (!this.#mayMove) askPerson(this.parts, this.judge, code, `${why}, and --intervene is ${intervene}`);
    let carrying = this.#carrying();
    if (!carrying && hand.mayHold(this.pace.body())) await this.moves.putBack(why);
    const plan = await this.#pay(turn);
    if (plan) {
      if (carrying) await this.moves.putBack(plan.why);
      carrying = false;
      turn.paid = true;
      await this.replanning.adopt(plan.rest, plan.why, this.retries);
    }
    if (!carrying && this.pace.body().gripperCommand === "closed") await this.moves.open();
    await (judge.deed() ? this.moves.backOff() : this.moves.liftClear());
    if (!carrying && !(await this.moves.toStart()))
      askPerson(this.parts, this.judge, "startPose", "the arm cannot reach the policy's start pose", "cell");
    if (judge.deed()) await judge.reviewGrasp();
    judge.undone = false;
    judge.beginTry();
  }

  /** Looks again, and then from better poses. */
  async lookAround(question: Question): Promise<void> {
    const { index, act } = question;
    const moves = this.#mayMove ? this.moves.viewpoints(question) : [];
    // Fingers that closed and never lifted have not been judged at all, and a look without a lift has only the grip.
    const unlifted = act === this.hand.phase && this.hand.phase.kind === "closed" && act.testimony === undefined;
    if (!unlifted || moves.length === 0) await this.judge.lookUntilSure(question);
    for (const move of moves) {
      if (act.verdict !== "unknown") return;
      tellRung(this.parts, this.judge, "betterLook", "the verdict is still unknown", index);
      await move();
      await this.judge.lookUntilSure(question);
    }
  }

  /** Pawl does not redo what it merely cannot see. */
  async decide(question: Question): Promise<void> {
    const { index, act } = question;
    await this.lookAround(question);
    if (act.verdict !== "unknown") return;
    const blind = act.testimony?.blind[0] ?? (act.unanswered ? "the verifier gives no answer" : undefined);
    if (blind !== undefined)
      askPerson(this.parts, this.judge, "cannotSee", `it cannot be judged, because ${blind}`, index);
  }
}
