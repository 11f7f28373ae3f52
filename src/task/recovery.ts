import { add, type Pose } from "../core/geometry.js";
import type { Rung } from "../core/progress.js";
import type { Setback } from "./attempt.js";
import type { Hand } from "./hand.js";
import type { Judge } from "./judge.js";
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
    judge.epoch = await reflex.beginAttempt();
    await this.#settle();

    if (intervene === "recover") await this.#lookBetter();
    else await this.#lookAgain();
    if (judge.pointer > pointer) return;
    if (intervene !== "recover") this.askPerson(setback.code, `${setback.why}, and --intervene is ${intervene}`);
    const blind = this.#undecided() ? hand.phase.testimony?.blind[0] : undefined;
    if (blind !== undefined) this.askPerson("cannotSee", `it cannot be judged, because ${blind}`);

    const spent = this.#retries.get(judge.grasp) ?? 0;
    const carrying = judge.pointer > judge.grasp && hand.mayHold(this.pace.body());
    if (!carrying && hand.mayHold(this.pace.body())) await this.#putBack(setback.why);
    if (spent >= retries) this.askPerson("retriesSpent", `${setback.why}, and ${retries} retries have not helped`);
    this.#retries.set(judge.grasp, spent + 1);
    this.#tell("retry", `${setback.why}; retry ${spent + 1} of ${retries}`);
    await (carrying ? this.#liftClear() : this.#startOver());
  }

  /** Returns whether the arm arrived. A policy with no start pose starts from where it is. */
  async toStart(): Promise<boolean> {
    const { skill, mover } = this.parts;
    return skill.startJoints === undefined || this.pace.during(mover.toJoints(skill.startJoints, this.judge.epoch));
  }

  askPerson(code: string, why: string): never {
    this.#tell("askPerson", why);
    const { text } = this.judge.subgoal(this.judge.pointer);
    throw new Ending(
      "needs_person",
      code,
      `"${text}" needs a person: ${why}. Check the cell, then run the task again.`,
    );
  }

  /** Fingers that never come to rest are left to the verdicts, which then cannot tell. */
  async #settle(): Promise<void> {
    const { clock, settings } = this.parts;
    const deadline = clock.now() + settings.recovery.patienceSeconds;
    const moving = (): boolean => this.pace.body().grip === "moving" && clock.now() < deadline;
    while (!this.pace.body().atRest || moving()) await this.pace.tick();
  }

  #undecided(): boolean {
    return this.judge.question() !== undefined && this.hand.phase.verdict === "unknown";
  }

  /** Looks until there is a verdict; for longer while a camera is blocked or out, since that often passes. */
  async #lookAgain(): Promise<void> {
    const { clock, settings } = this.parts;
    const since = clock.now();
    let lookedAt = Number.NEGATIVE_INFINITY;
    let blindAt = since;
    while (
      this.#undecided() &&
      clock.now() < Math.min(blindAt + LOOK_SECONDS, since + settings.recovery.patienceSeconds)
    ) {
      const index = this.judge.question();
      if (index !== undefined && clock.now() > lookedAt + LOOK_INTERVAL_SECONDS) {
        lookedAt = clock.now();
        await this.judge.answer(index);
        if (this.hand.phase.testimony?.blind.length) blindAt = lookedAt;
      }
      await this.pace.tick();
    }
  }

  /** A grasp shows in a small move up or back down. A placement shows from above it, or with the arm out of the way. */
  async #lookBetter(): Promise<void> {
    const { clearMetres } = this.parts.settings.recovery;
    const { kind, since } = this.hand.phase;
    const { tool } = this.pace.body();
    const moves =
      kind === "opened"
        ? [() => this.#move(raised(since.tool, 2 * clearMetres)), () => this.toStart()]
        : [() => this.#move(raised(tool, clearMetres / 2)), () => this.#move(tool)];
    // Fingers that closed and never lifted have not been judged at all, and a look without a lift has only the grip.
    if (kind !== "closed" || this.hand.phase.testimony !== undefined) await this.#lookAgain();
    for (const move of moves) {
      if (!this.#undecided()) return;
      this.#tell("betterLook", "the verdict is still unknown");
      await move();
      await this.#lookAgain();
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
    await this.#move(raised(tool, height - tool.position[2]));
    const over = await this.#move(raised(from, height - from.position[2]));
    if (!over || !(await this.#move(raised(from, SET_DOWN_METRES)))) {
      this.askPerson("cannotPutBack", "what the fingers hold cannot be put back where it was");
    }
    await this.#open();
  }

  async #startOver(): Promise<void> {
    const { judge } = this;
    if (this.pace.body().gripperCommand === "closed") await this.#open();
    await this.#liftClear();
    if (!(await this.toStart())) this.askPerson("startPose", "the arm cannot reach the policy's start pose");
    // What slipped may have fallen into its place.
    await this.#lookAgain();
    if (!judge.done && judge.pointer > judge.grasp) await judge.look(judge.grasp, false);
  }

  async #liftClear(): Promise<void> {
    const { tool } = this.pace.body();
    const low = (this.hand.graspedAt?.tool ?? tool).position[2];
    const rise = low + this.parts.settings.recovery.clearMetres - tool.position[2];
    if (rise > 0.01) await this.#move(raised(tool, rise));
  }

  async #open(): Promise<void> {
    const opened = await this.pace.during(this.parts.mover.open(this.judge.epoch));
    if (!opened) this.askPerson("gripperStuck", "the fingers do not open");
  }

  #move(pose: Pose): Promise<boolean> {
    return this.pace.during(this.parts.mover.toPose(pose, this.judge.epoch));
  }

  #tell(rung: Rung, why: string): void {
    const { clock, report } = this.parts;
    // An undecided placement is the subgoal at stake, even before its grasp is earned.
    const index = Math.max(this.judge.pointer, (this.#undecided() && this.judge.question()) || 0);
    report({ type: "recovery", at: clock.now(), rung, subgoal: this.judge.subgoal(index), why });
  }
}
