import type { Subgoal } from "../core/effects.js";
import { add, type Pose } from "../core/geometry.js";
import type { Rung } from "../core/progress.js";
import type { Trigger } from "../core/reflex.js";
import type { MoveOrder } from "../core/skills.js";
import type { Setback } from "./attempt.js";
import { Deed } from "./deed.js";
import type { Act, Hand } from "./hand.js";
import type { Judge, Question } from "./judge.js";
import type { Replanning } from "./replanning.js";
import { Doubt, type Pace, type SupervisorParts, type Topic } from "./run.js";
import { isDeed } from "./steps.js";

/** Put down from just above, so that the thing is not pressed into the table. */
const SET_DOWN_METRES = 0.002;

const raised = ({ position, rotation }: Pose, metres: number): Pose => ({
  position: add(position, [0, 0, metres]),
  rotation,
});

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

/** The rungs on which Pawl moves the arm itself. Its budgets survive every rollback. */
export class Recovery {
  /** By grasp or deed, how many are spent. */
  readonly retries = new Map<number, number>();
  #turn: Turn | undefined;
  #backedOff: Act | undefined;

  constructor(
    private readonly parts: SupervisorParts,
    private readonly pace: Pace,
    private readonly hand: Hand,
    private readonly judge: Judge,
    private readonly replanning: Replanning,
  ) {}

  get #mayMove(): boolean {
    return this.parts.settings.recovery.intervene === "recover" || this.#turn?.granted === true;
  }

  /** Takes the arm from the skill. Returns when the skill may have it back, or the task is done. */
  async stepIn(setback: Setback): Promise<void> {
    const turn = { ...setback, pointer: this.judge.pointer, granted: false, paid: false };
    this.#turn = turn;
    this.parts.skill.halt();
    await this.judge.newEpoch();
    await this.settle();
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
    if (turn && judge.pointer <= turn.pointer && !judge.done) await this.#startAgain(turn);
    else if (!judge.done && !this.#carrying() && (judge.pointer < from || !judge.deed() || hand.phase.seenCarried)) {
      const why = "the task goes on with nothing confirmed in the fingers";
      const body = this.pace.body();
      if (!this.#mayMove) {
        if (hand.mayHold(body)) this.askPerson("cannotSee", "the fingers may hold something that is not confirmed");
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
      this.askPerson("cannotSee", `${why}, and only a person can judge it`);
    }
    Object.assign(question.act, { verdict: "unknown", testimony: undefined });
    await this.decide(question);
  }

  /** Spends a retry, or else finds another plan and gives what is to follow the earned subgoals. */
  async #pay(turn: Turn): Promise<{ rest: readonly Subgoal[]; why: string } | undefined> {
    const { retries } = this.parts.settings.recovery;
    const { blocked, grasp } = this.judge;
    const spent = this.retries.get(grasp) ?? 0;
    if (blocked === undefined && (turn.paid || spent < retries)) {
      if (!turn.paid) this.retries.set(grasp, spent + 1);
      this.#tell("retry", `${turn.why}; ${turn.paid ? "no retry is spent" : `retry ${spent + 1} of ${retries}`}`);
      turn.paid = true;
      return undefined;
    }
    const why = blocked ?? `${turn.why}, and no retry is left (recovery.retries is ${retries})`;
    const rest = await this.replanning.propose(why);
    return rest
      ? { rest, why }
      : this.askPerson(blocked ? "contradicted" : "retriesSpent", why, blocked ? "cell" : undefined);
  }

  async #startAgain(turn: Turn): Promise<void> {
    const { judge, hand } = this;
    const { intervene } = this.parts.settings.recovery;
    const { code, why } = turn;
    if (!this.#mayMove) this.askPerson(code, `${why}, and --intervene is ${intervene}`);
    let carrying = this.#carrying();
    if (!carrying && hand.mayHold(this.pace.body())) await this.#putBack(why);
    const plan = await this.#pay(turn);
    if (plan) {
      if (carrying) await this.#putBack(plan.why);
      carrying = false;
      turn.paid = true;
      await this.replanning.adopt(plan.rest, plan.why, this.retries);
    }
    if (!carrying && this.pace.body().gripperCommand === "closed") await this.open();
    await (judge.deed() ? this.#backOff() : this.liftClear());
    if (!carrying && !(await this.toStart()))
      this.askPerson("startPose", "the arm cannot reach the policy's start pose", "cell");
    if (judge.deed()) await judge.reviewGrasp();
    judge.undone = false;
    judge.beginTry();
  }

  /** Returns whether the arm arrived. A policy with no start pose starts from where it is. */
  async toStart(): Promise<boolean> {
    const { skill, mover } = this.parts;
    return (
      skill.startJoints === undefined || this.pace.during(mover.toJoints(skill.startJoints, this.#order("contact")))
    );
  }

  /** Without a topic, the question is about the pointer's subgoal. */
  askPerson(code: string, why: string, topic?: Topic): never {
    const index = typeof topic === "number" ? topic : this.judge.pointer;
    const subgoal = this.judge.subgoals[index];
    if (subgoal) this.#tell("askPerson", why, index);
    const who = subgoal ? `"${subgoal.text}"` : "The task";
    throw new Doubt(code, `${who} needs a person: ${why}.`, "Check the cell before it goes on.", topic);
  }

  #order(...stopOn: Trigger[]): MoveOrder {
    return { epoch: this.judge.epoch, signal: this.pace.ended, stopOn };
  }

  /** Fingers that never come to rest are left to the verdicts, which then cannot tell. */
  async settle(): Promise<void> {
    const { clock, settings } = this.parts;
    const deadline = clock.now() + settings.recovery.patienceSeconds;
    const moving = (): boolean => this.pace.body().grip === "moving" && clock.now() < deadline;
    while (!this.pace.body().atRest || moving()) await this.pace.tick();
  }

  /** Looks again, and then from better poses. Pawl does not redo what it merely cannot see. */
  async decide(question: Question): Promise<void> {
    const { index, act } = question;
    const moves = this.#mayMove ? this.#viewpoints(question) : [];
    // Fingers that closed and never lifted have not been judged at all, and a look without a lift has only the grip.
    const unlifted = act === this.hand.phase && this.hand.phase.kind === "closed" && act.testimony === undefined;
    if (!unlifted || moves.length === 0) await this.judge.lookUntilSure(question);
    for (const move of moves) {
      if (act.verdict !== "unknown") return;
      this.#tell("betterLook", "the verdict is still unknown", index);
      await move();
      await this.judge.lookUntilSure(question);
    }
    if (act.verdict !== "unknown") return;
    const blind = act.testimony?.blind[0] ?? (act.unanswered ? "the verifier gives no answer" : undefined);
    if (blind !== undefined) this.askPerson("cannotSee", `it cannot be judged, because ${blind}`, index);
  }

  /** A grasp shows in a small lift. A placement shows from above it, or with the arm out of the way. */
  #viewpoints({ act }: Question): (() => Promise<boolean>)[] {
    const { clearMetres } = this.parts.settings.recovery;
    const body = this.pace.body();
    if (act === this.judge.deed()?.act) {
      return this.hand.mayHold(body) ? [] : [() => this.#backOff(), () => this.toStart()];
    }
    if (act === this.hand.phase) {
      // Runs that are cut short one after another must not take the hand ever higher.
      const high = body.tool.position[2] - act.since.tool.position[2] > 2 * clearMetres;
      const by = (metres: number): Promise<boolean> =>
        high ? this.#move(raised(body.tool, -metres), "contact") : this.#move(raised(body.tool, metres));
      return [0.5, 1].map((share) => () => by(share * clearMetres));
    }
    // The hand is not sent across the table for an old let-go, nor with something in its fingers.
    if (act !== this.hand.letGos.at(-1) || (this.hand.mayHold(body) && body.grip !== "empty")) return [];
    return [() => this.#move(raised(act.since.tool, 2 * clearMetres), "contact"), () => this.toStart()];
  }

  /** Lets go of any handle and rises, once in a try. The hand may be under something, so contact stops it. */
  async #backOff(): Promise<boolean> {
    const act = this.judge.deed()?.act;
    if (this.pace.body().gripperCommand === "closed") await this.open();
    if (act === this.#backedOff) return true;
    this.#backedOff = act;
    return this.#move(raised(this.pace.body().tool, this.parts.settings.recovery.clearMetres), "contact");
  }

  /** The fingers open only where they closed. */
  async #putBack(why: string): Promise<void> {
    const from = this.hand.graspedAt;
    if (from === undefined) this.#cannotPutBack("the fingers may hold something whose place is not known");
    const { recovery, workspace } = this.parts.settings;
    if (from.position[2] > workspace.tableHeightMetres + recovery.putBackMetres) {
      this.#cannotPutBack("the fingers may hold something, and they closed too high to let go of it there");
    }
    this.#tell("putBack", why);
    const { tool } = this.pace.body();
    const height = Math.max(tool.position[2], from.position[2] + recovery.clearMetres / 2);
    const { phase } = this.hand;
    const onTo = async (pose: Pose): Promise<boolean> =>
      this.hand.phase === phase && (await this.#move(pose, "contact", "slip")) && this.hand.phase === phase;
    await this.#move(raised(tool, height - tool.position[2]), "slip");
    if ((await onTo(raised(from, height - from.position[2]))) && (await onTo(raised(from, SET_DOWN_METRES)))) {
      return this.open();
    }

    // Something is in the way, or the thing fell out on the way and may now lie under the hand.
    await this.liftClear();
    await this.settle();
    const hold = this.hand.phase === phase ? undefined : this.judge.hold();
    if (hold) await this.judge.lookUntilSure(hold);
    if (this.hand.mayHold(this.pace.body())) {
      this.#cannotPutBack("what the fingers hold cannot be put back where it was");
    }
  }

  /** What was never refuted may be the right thing. Anything else has to be taken out. */
  #cannotPutBack(why: string): never {
    const { kind, verdict } = this.hand.phase;
    const undecided = kind !== "start" && verdict === "unknown" && !this.judge.deed();
    this.askPerson("cannotPutBack", why, undecided ? this.judge.grasp : "fingers");
  }

  async liftClear(): Promise<void> {
    const { tool } = this.pace.body();
    const low = (this.hand.graspedAt ?? tool).position[2];
    const rise = low + this.parts.settings.recovery.clearMetres - tool.position[2];
    if (rise > 0.01) await this.#move(raised(tool, rise));
  }

  async open(): Promise<void> {
    this.hand.puttingBack = true;
    const opened = await this.pace.during(this.parts.mover.open(this.#order()));
    this.hand.puttingBack = false;
    if (!opened) this.askPerson("gripperStuck", "the fingers do not open", "cell");
  }

  /** Makes the reflex the owner of a grip from before a restart. Closing again keeps whatever is in it. */
  async takeOverGrip(): Promise<void> {
    this.hand.takingOver = true;
    const closed = await this.pace.during(this.parts.mover.close(this.#order()));
    if (!closed) this.askPerson("gripperStuck", "the fingers do not come to rest", "cell");
    await this.settle();
  }

  /** A plain lift is not stopped by contact, which the weight of a heavy thing also fires. */
  #move(pose: Pose, ...stopOn: Trigger[]): Promise<boolean> {
    return this.pace.during(this.parts.mover.toPose(pose, this.#order(...stopOn)));
  }

  #tell(rung: Rung, why: string, index = this.judge.pointer): void {
    const { clock, report } = this.parts;
    report({ type: "recovery", at: clock.now(), rung, subgoal: this.judge.subgoal(index), why });
  }
}
