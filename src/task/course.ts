import { brakeToRest } from "../core/braking.js";
import type { FaultCode } from "../core/faults.js";
import type { Answer } from "../core/operator.js";
import { Attempt } from "./attempt.js";
import { type Bookmark, FROM_THE_START, Recheck } from "./bookmark.js";
import { GraphCourse } from "./graph/graph-course.js";
import { gapOf, type Hand } from "./hand.js";
import { Judge } from "./judge.js";
import { LastCheck } from "./last-check.js";
import { Outages } from "./outage.js";
import { Recovery } from "./recovery.js";
import { Replanning } from "./replanning.js";
import { Doubt, Ending, type Pace, type SupervisorParts, type Task, type Topic } from "./run.js";
import { settleNames } from "./settling.js";
import { onlyGuard } from "./unverified.js";

/** A person's answer, and who gave it. */
export interface Reply {
  readonly answer: Answer;
  readonly by: string;
}

/** The steps of a task. A run can be cut short at any wait, and the next goes on from what is then measured. */
export class Course {
  readonly judge: Judge;
  readonly replanning: Replanning;
  readonly workflow: GraphCourse | undefined;
  readonly #recovery: Recovery;
  readonly #outages: Outages;
  readonly #lastCheck: LastCheck;
  #recheck: Recheck | undefined;
  #planned = false;
  #begun = false;
  /** The policy has answered in this run, so its failing is an outage and no mistake in the set-up. */
  #served = false;
  /** A person has said that the fingers are empty, and they are not opened yet. */
  #toOpen = false;

  constructor(
    private readonly parts: SupervisorParts,
    private readonly pace: Pace,
    private readonly hand: Hand,
    private readonly task: Task,
    private readonly messageOf: (code: FaultCode) => string,
    bookmark: Bookmark | undefined,
  ) {
    this.judge = new Judge(parts, pace, hand, task.graph ? [] : task.subgoals);
    this.replanning = new Replanning(parts, pace, hand, this.judge, task.instruction);
    this.#recovery = new Recovery(parts, pace, hand, this.judge, this.replanning);
    this.#lastCheck = new LastCheck(parts, pace, hand, this.judge, this.#recovery, () => this.brake());
    this.#outages = new Outages(parts, pace);
    const { graph } = task;
    const shared = { parts, pace, hand, judge: this.judge, recovery: this.#recovery, brake: () => this.brake() };
    this.workflow = graph && new GraphCourse({ ...shared, graph }, task);
    if (bookmark?.begun) this.#recheck = new Recheck(parts, pace, hand, this.judge, this.#recovery, bookmark);
    this.#begun = bookmark?.begun ?? false;
  }

  bookmark(): Bookmark {
    const { judge, hand } = this;
    if (this.workflow) return FROM_THE_START;
    return (
      this.#recheck?.bookmark ?? {
        pointer: judge.pointer,
        begun: this.#begun,
        placements: [...judge.placed].map(([subgoal, { tool }]) => ({ subgoal, tool })),
        retries: [...this.#recovery.retries].map(([subgoal, spent]) => ({ subgoal, spent })),
        fingersClosed: this.pace.body().gripperCommand === "closed",
        gripMetres: hand.phase.kind === "closed" ? hand.phase.since.openingMetres : undefined,
        graspedAt: hand.graspedAt,
        letGoAt: judge.placement()?.act.since.tool,
      }
    );
  }

  /** Every run begins a new epoch. */
  async enter(): Promise<void> {
    this.judge.shutOut = undefined;
    if (this.#planned) return this.judge.newEpoch();
    this.pace.check();
    this.parts.evidence.forget?.();
    this.parts.agent?.begin(this.task.instruction);
    this.judge.enter(await this.parts.reflex.plan(this.judge.subgoals.map(({ effect }) => effect)));
    this.#planned = true;
  }

  /** Gives false if a stop came first, and the question still stands. */
  async take({ answer, by }: Reply, topic: Topic): Promise<boolean> {
    const { judge, hand } = this;
    const { pointer } = judge;
    if (this.parts.reflex.stop()) return false;
    if (typeof topic === "number" && answer !== "retry") {
      if (!(await judge.hear(topic, answer === "confirm", by))) return false;
      if (answer === "reject") this.#recheck?.giveUp();
      this.#lastCheck.reset();
    } else if (topic === "fingers" && answer === "confirm") {
      Object.assign(hand.phase, { knownEmpty: true, seenCarried: false, verdict: "failed" });
      this.#toOpen = true;
    }
    this.pace.renewBudget();
    this.parts.agent?.renew();
    if (this.#begun && !this.workflow) this.#recovery.grant(pointer);
    if (this.#recheck) this.#recheck.mayMove = answer === "retry";
    return true;
  }

  /** Moves nothing, unless a person has asked for a better look. */
  async regain(): Promise<void> {
    await this.#recheck?.placements();
  }

  /** Returns once the task is achieved, and throws otherwise. `gap` is what no witness can judge. */
  async play(gap: string | undefined): Promise<void> {
    if (this.parts.settings.task.shadow) return this.#watch();
    for (this.#served = false; ; await this.judge.newEpoch()) {
      try {
        return await this.#drive(gap);
      } catch (error) {
        if (this.#served && this.#outages.covers(error)) {
          await this.brake();
          if (await this.#outages.waitOut(error, this.#prompt())) continue;
        }
        await this.#outages.giveUp(error);
        throw error;
      }
    }
  }

  #prompt(): string {
    const { instruction } = this.task;
    const { subgoals } = this.judge;
    return this.parts.skill.prompting === "task" ? instruction : (subgoals[this.judge.pointer]?.text ?? instruction);
  }

  /** Something else has the arm, so no setback is Pawl's to act on, and only the task's own budget ends the wait. */
  async #watch(): Promise<void> {
    const { judge, pace } = this;
    pace.check();
    await this.regain();
    this.#recheck = undefined;
    this.#begun = true;
    pace.startBudget();
    this.hand.catchUp(pace.body());
    if (!judge.done) await judge.review();
    do {
      while (!judge.done) {
        this.#lastCheck.reset();
        void this.parts.evidence.settle?.(judge.subgoals, judge.pointer);
        await new Attempt(this.parts, pace, this.hand, judge, this.task.instruction).run();
      }
      await this.#lastCheck.run();
    } while (!judge.done);
  }

  async #drive(gap: string | undefined): Promise<void> {
    const { reflex, skill, settings } = this.parts;
    const { judge } = this;
    const { instruction } = this.task;
    this.pace.check();
    if (this.workflow) {
      return this.workflow.play(() => (this.task.graph?.prompt === undefined ? this.#emptyFingers() : this.begin()));
    }
    if (gap === undefined) await this.regain();
    // After an outage the policy has just answered. To ask again would put the start off, past the wait's bounds.
    if (!this.#served && (gap !== undefined || !judge.done)) {
      await this.pace.during(skill.warmUp(this.#prompt()));
      await this.#checkSkill();
      this.#served = true;
    }
    this.pace.startBudget();
    if (!this.#begun) await this.begin();
    else if (gap === undefined) await this.#goOn();
    if (gap === undefined) return this.#supervise();

    // With no witness, a grip from before a restart cannot be judged.
    if (this.#recheck) await this.#emptyFingers();
    this.#recheck = undefined;
    reflex.watch(settings.task.maxSeconds);
    const [first, second] = judge.subgoals;
    if (first) skill.assign?.({ effect: first.effect, next: second?.effect });
    skill.run(instruction, judge.epoch);
    await onlyGuard(this.parts, this.pace, () => this.#checkSkill());
    throw new Ending("unverified", "noWitness", gap);
  }

  brake(): Promise<void> {
    const { clock, reflex, skill } = this.parts;
    skill.halt();
    return brakeToRest(clock, reflex);
  }

  async begin(): Promise<void> {
    await this.#emptyFingers();
    await this.#toStart();
    this.#begun = true;
  }

  async withdraw(): Promise<void> {
    const { moves } = this.#recovery;
    if (this.#outages.touched) throw new Doubt("armMoved", "Somebody has moved the arm.", "Check the cell.", "cell");
    await moves.settle();
    this.hand.catchUp(this.pace.body());
    if (this.hand.mayHold(this.pace.body())) await moves.putBack("the run is over");
    if (this.pace.body().gripperCommand === "closed") await moves.open();
    await (this.judge.deed() ? moves.backOff() : moves.liftClear());
    await this.#toStart();
  }

  async #toStart(): Promise<void> {
    if (!(await this.#recovery.moves.toStart())) {
      const why = "The arm cannot reach the policy's start pose.";
      throw new Doubt("startPose", why, "Check it against the workspace.", "cell");
    }
  }

  /** A policy begins by opening its fingers, and nothing says where what they hold came from. */
  async #emptyFingers(): Promise<void> {
    const { task, gripper } = this.parts.settings;
    const { formerGrip } = this.parts;
    if (this.#toOpen && this.hand.phase.knownEmpty) {
      await this.#recovery.moves.open();
      formerGrip?.forget();
    }
    this.#toOpen = false;
    if (!task.checkEmptyHand) return;
    const body = this.pace.body();
    const gap = gapOf(body, gripper);
    const closed = body.grip === "holding" || gap === undefined ? body.gripperCommand === "closed" : gap === "partial";
    if (closed || formerGrip?.stands(body)) {
      throw new Doubt(
        "handNotEmpty",
        "The fingers are neither open nor closed on nothing, so they may hold something.",
        "Take it out and open them, or set task.checkEmptyHand to false.",
        "fingers",
      );
    }
    this.hand.phase.knownEmpty = body.gripperCommand === "closed";
  }

  /** A person may have moved the arm, the things, or what was in the fingers. */
  async #goOn(): Promise<void> {
    const { judge, hand } = this;
    await this.#recovery.moves.settle();
    hand.catchUp(this.pace.body());
    if (!judge.done) {
      await judge.review();
      if (this.#recheck && !(await this.#recheck.fingers())) await this.#emptyFingers();
    }
    this.#recheck = undefined;
    const hold = judge.hold();
    if (hold && judge.pointer > hold.index && hand.phase.seenCarried) await judge.answer(hold);
    await this.#recovery.goOn();
    await judge.reviewGrasp();
  }

  async #checkSkill(): Promise<void> {
    const { failure } = this.parts.skill;
    if (failure === undefined) return;
    // The fault's message comes back from the reflex's next step.
    await this.pace.tick();
    throw new Ending("stopped", failure, this.messageOf(failure));
  }

  async #supervise(): Promise<void> {
    const { judge } = this;
    do {
      while (!judge.done) {
        this.#lastCheck.reset();
        await settleNames(this.parts, this.pace, judge);
        const relieved = (): boolean => this.#recovery.relieved;
        const setback = await new Attempt(
          this.parts,
          this.pace,
          this.hand,
          judge,
          this.task.instruction,
          relieved,
        ).run();
        await this.#checkSkill();
        if (setback) await this.#recovery.stepIn(setback);
      }
      await this.#lastCheck.run();
    } while (!judge.done);
  }
}
