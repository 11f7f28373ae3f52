import { add, type Pose } from "../core/geometry.js";
import type { Rung } from "../core/progress.js";
import type { Trigger } from "../core/reflex.js";
import type { MoveOrder } from "../core/skills.js";
import type { Setback } from "./attempt.js";
import type { Hand } from "./hand.js";
import type { Judge, Question } from "./judge.js";
import { Ending, type Pace, type SupervisorParts } from "./run.js";

/** How long a still arm is looked at before the look counts as unknown. */
const LOOK_SECONDS = 0.6;
const LOOK_INTERVAL_SECONDS = 0.15;
/** Put down from just above, so that the thing is not pressed into the table. */
const SET_DOWN_METRES = 0.002;

const raised = ({ position, rotation }: Pose, metres: number): Pose => ({
  position: add(position, [0, 0, metres]),
  rotation,
});

/** The rungs on which Pawl moves the arm itself. Its budgets survive every rollback. */
export class Recovery {
  readonly #retries = new Map<number, number>();

  constructor(
    private readonly parts: SupervisorParts,
    private readonly pace: Pace,
    private readonly hand: Hand,
    private readonly judge: Judge,
  ) {}

  /** Takes the arm from the skill. Returns when the skill may have it back, or the task is done. */
  async stepIn(setback: Setback): Promise<void> {
    const { skill, reflex, settings } = this.parts;
    const { judge, hand } = this;
    const { intervene, retries } = settings.recovery;
    const { pointer } = judge;
    skill.halt();
    judge.enter(await reflex.beginAttempt());
    await this.#settle();

    // Nothing is undone before it is known not to have worked.
    for (let question = judge.placement(); question && judge.pointer <= pointer; question = judge.placement()) {
      await this.#decide(question);
      if (question.act.verdict === "unknown") question.act.verdict = "failed";
    }
    const hold = judge.pointer <= pointer ? judge.hold() : undefined;
    if (hold && !(judge.pointer > judge.grasp && hand.phase.seenCarried)) await this.#decide(hold);
    if (judge.pointer > pointer) return;
    if (intervene !== "recover") this.askPerson(setback.code, `${setback.why}, and --intervene is ${intervene}`);

    const spent = this.#retries.get(judge.grasp) ?? 0;
    const carrying = judge.pointer > judge.grasp && hand.mayHold(this.pace.body());
    if (!carrying && hand.mayHold(this.pace.body())) await this.#putBack(setback.why);
    if (spent >= retries) this.askPerson("retriesSpent", `${setback.why}, and ${retries} retries have not helped`);
    this.#retries.set(judge.grasp, spent + 1);
    this.#tell("retry", `${setback.why}; retry ${spent + 1} of ${retries}`);
    if (!carrying && this.pace.body().gripperCommand === "closed") await this.#open();
    await this.#liftClear();
    if (!carrying && !(await this.toStart()))
      this.askPerson("startPose", "the arm cannot reach the policy's start pose");
  }

  /** Returns whether the arm arrived. A policy with no start pose starts from where it is. */
  async toStart(): Promise<boolean> {
    const { skill, mover } = this.parts;
    return (
      skill.startJoints === undefined || this.pace.during(mover.toJoints(skill.startJoints, this.#order("contact")))
    );
  }

  askPerson(code: string, why: string, index = this.judge.pointer): never {
    this.#tell("askPerson", why, index);
    const { text } = this.judge.subgoal(index);
    throw new Ending(
      "needs_person",
      code,
      `"${text}" needs a person: ${why}. Check the cell, then run the task again.`,
    );
  }

  #order(...stopOn: Trigger[]): MoveOrder {
    return { epoch: this.judge.epoch, signal: this.pace.ended, stopOn };
  }

  /** Fingers that never come to rest are left to the verdicts, which then cannot tell. */
  async #settle(): Promise<void> {
    const { clock, settings } = this.parts;
    const deadline = clock.now() + settings.recovery.patienceSeconds;
    const moving = (): boolean => this.pace.body().grip === "moving" && clock.now() < deadline;
    while (!this.pace.body().atRest || moving()) await this.pace.tick();
  }

  /** Looks again, and then from better poses. Pawl does not redo what it merely cannot see. */
  async #decide(question: Question): Promise<void> {
    const { index, act } = question;
    const { intervene } = this.parts.settings.recovery;
    const moves = intervene === "recover" ? this.#viewpoints(question) : [];
    // Fingers that closed and never lifted have not been judged at all, and a look without a lift has only the grip.
    const unlifted = act === this.hand.phase && this.hand.phase.kind === "closed" && act.testimony === undefined;
    if (!unlifted || moves.length === 0) await this.#lookAgain(question);
    for (const move of moves) {
      if (act.verdict !== "unknown") return;
      this.#tell("betterLook", "the verdict is still unknown", index);
      await move();
      await this.#lookAgain(question);
    }
    const blind = act.verdict === "unknown" ? act.testimony?.blind[0] : undefined;
    if (blind !== undefined) this.askPerson("cannotSee", `it cannot be judged, because ${blind}`, index);
  }

  /** A grasp shows in a small lift. A placement shows from above it, or with the arm out of the way. */
  #viewpoints({ act }: Question): (() => Promise<boolean>)[] {
    const { clearMetres } = this.parts.settings.recovery;
    const body = this.pace.body();
    if (act === this.hand.phase)
      return [0.5, 1].map((share) => () => this.#move(raised(body.tool, share * clearMetres)));
    // The hand is not sent across the table for an old let-go, nor with something in its fingers.
    if (act !== this.hand.letGos.at(-1) || (this.hand.mayHold(body) && body.grip !== "empty")) return [];
    return [() => this.#move(raised(act.since.tool, 2 * clearMetres), "contact"), () => this.toStart()];
  }

  /** Looks until there is a verdict; for longer while a camera is blocked or out, since that often passes. */
  async #lookAgain(question: Question): Promise<void> {
    const { clock, settings } = this.parts;
    const { act } = question;
    const patience = clock.now() + settings.recovery.patienceSeconds;
    let until = clock.now() + LOOK_SECONDS;
    let lookedAt = Number.NEGATIVE_INFINITY;
    while (act.verdict === "unknown" && clock.now() < Math.min(until, patience)) {
      if (clock.now() > lookedAt + LOOK_INTERVAL_SECONDS) {
        lookedAt = clock.now();
        await this.judge.answer(question);
        if (act.testimony?.blind.length) until = clock.now() + LOOK_SECONDS;
      }
      await this.pace.tick();
    }
  }

  /** The fingers open only where they closed. */
  async #putBack(why: string): Promise<void> {
    const from = this.hand.graspedAt?.tool;
    if (from === undefined) this.askPerson("cannotPutBack", "the fingers may hold something whose place is not known");
    const { recovery, workspace } = this.parts.settings;
    if (from.position[2] > workspace.tableHeightMetres + recovery.putBackMetres) {
      this.askPerson("cannotPutBack", "the fingers may hold something, and they closed too high to let go of it there");
    }
    this.#tell("putBack", why);
    const { tool } = this.pace.body();
    const height = Math.max(tool.position[2], from.position[2] + recovery.clearMetres / 2);
    const { phase } = this.hand;
    const onTo = async (pose: Pose): Promise<boolean> =>
      this.hand.phase === phase && (await this.#move(pose, "contact", "slip")) && this.hand.phase === phase;
    await this.#move(raised(tool, height - tool.position[2]), "slip");
    if ((await onTo(raised(from, height - from.position[2]))) && (await onTo(raised(from, SET_DOWN_METRES)))) {
      return this.#open();
    }

    // Something is in the way, or the thing fell out on the way and may now lie under the hand.
    await this.#liftClear();
    await this.#settle();
    const hold = this.hand.phase === phase ? undefined : this.judge.hold();
    if (hold) await this.#lookAgain(hold);
    if (this.hand.mayHold(this.pace.body())) {
      this.askPerson("cannotPutBack", "what the fingers hold cannot be put back where it was");
    }
  }

  async #liftClear(): Promise<void> {
    const { tool } = this.pace.body();
    const low = (this.hand.graspedAt?.tool ?? tool).position[2];
    const rise = low + this.parts.settings.recovery.clearMetres - tool.position[2];
    if (rise > 0.01) await this.#move(raised(tool, rise));
  }

  async #open(): Promise<void> {
    this.hand.puttingBack = true;
    const opened = await this.pace.during(this.parts.mover.open(this.#order()));
    this.hand.puttingBack = false;
    if (!opened) this.askPerson("gripperStuck", "the fingers do not open");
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
