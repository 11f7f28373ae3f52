import { messageOf, Refusal } from "../core/errors.js";
import type { Outcome, ProgressListener } from "../core/progress.js";
import type { ReflexEvent } from "../core/reflex.js";
import type { Bookmark } from "./bookmark.js";
import { Course, type Reply } from "./course.js";
import type { WorkflowResult } from "./graph/graph.js";
import { Hand } from "./hand.js";
import { type Inquiry, inquiryOf } from "./inquiry.js";
import type { Advance, Tally } from "./ledger.js";
import type { Replan } from "./replanning.js";
import { type Cause, Doubt, Ending, Pace, Pause, type SupervisorParts, type Task } from "./run.js";
import { gapIn } from "./unverified.js";

export interface TaskResult {
  readonly outcome: Outcome;
  readonly pointer: number;
  readonly subgoals: readonly Tally[];
  /** Absent while the first plan stands. */
  readonly replans?: readonly Replan[];
  /** The latest of each code, in the order in which the codes first came. */
  readonly faults: readonly Cause[];
  /** Absent when achieved. */
  readonly cause?: Cause;
  readonly advances: readonly Advance[];
  /** On the cell's clock, from the end of the warm-up until the arm was at rest; summed over the task's runs. */
  readonly seconds: number;
  readonly workflow?: WorkflowResult;
}

const SAMPLE_SECONDS = 0.02;

/**
 * One task, over as many runs as it takes. It never waits for a person: each run ends with the arm at rest and its
 * grip kept. Between runs it goes on listening to the fingers, until it is closed.
 */
export class Supervisor {
  /** What the latest run asked, until a person's answer has been heard. */
  inquiry: Inquiry | undefined;
  readonly #parts: SupervisorParts;
  readonly #instruction: string;
  readonly #pace: Pace;
  readonly #hand: Hand;
  readonly #course: Course;
  readonly #gap: string | undefined;
  readonly #faults = new Map<string, Cause>();
  readonly #subscriptions: readonly ((() => void) | undefined)[];
  #cancelSampling = (): void => {};
  #running = false;

  /**
   * Moves nothing. Throws a `Refusal` for a task that cannot be judged, or that the skill cannot do.
   * @param bookmark where the task was before a restart.
   */
  constructor(given: SupervisorParts, task: Task, bookmark?: Bookmark) {
    const report: ProgressListener = (progress) => {
      given.agent?.hear(progress);
      given.report(progress);
    };
    const parts = { ...given, report };
    this.#parts = parts;
    this.#instruction = task.instruction;
    this.#gap = gapIn(task, parts);
    const lack = parts.skill.lacks?.(task.subgoals, this.#gap === undefined);
    if (lack) throw new Refusal("skillCannot", lack);
    this.#pace = new Pace(parts);
    this.#hand = new Hand(this.#pace.body());
    const told = (code: string): string => this.#faults.get(code)?.message ?? code;
    this.#course = new Course(parts, this.#pace, this.#hand, task, told, bookmark);
    this.#subscriptions = [
      parts.reflex.onEvent((event) => this.#hear(event)),
      parts.verifier?.onNote?.((text) => parts.report({ type: "note", at: parts.clock.now(), text })),
    ];
    this.#sample();
  }

  /** The whole life of a task that no operator attends: one run. */
  async run(): Promise<TaskResult> {
    const ending = await this.#guarded(() => this.#play());
    this.close();
    return this.result(ending instanceof Ending ? ending : undefined);
  }

  /** Runs from wherever the task is. Undefined if it was paused. */
  async goOn(reply?: Reply): Promise<TaskResult | undefined> {
    const ending = await this.#guarded(() => this.#play(reply));
    return ending instanceof Pause ? undefined : this.result(ending);
  }

  /** Looks again at what the bookmark says was placed, and moves nothing. What cannot be seen is left in `inquiry`. */
  async recheck(): Promise<void> {
    await this.#guarded(async () => {
      await this.#course.enter();
      if (this.#gap === undefined) await this.#course.regain();
    });
  }

  /** Only takes the empty hand to the start pose. Gives why it could not. */
  toStart(): Promise<Cause | undefined> {
    return this.#aside(() => this.#course.begin());
  }

  /** After a run: puts back what the fingers may hold, and goes to the start pose. Gives why it could not. */
  withdraw(): Promise<Cause | undefined> {
    return this.#aside(() => this.#course.withdraw());
  }

  async #aside(work: () => Promise<void>): Promise<Cause | undefined> {
    const ending = await this.#guarded(async () => {
      this.#pace.renewBudget();
      this.#pace.check();
      await this.#course.enter();
      await work();
    });
    return ending instanceof Ending ? { code: ending.code, message: ending.message } : undefined;
  }

  /** Brakes at once. The run returns when the arm is at rest. */
  pause(): void {
    if (!this.#running) return;
    this.#pace.pause();
    this.#parts.skill.halt();
    this.#parts.reflex.hold();
  }

  close(): void {
    this.#cancelSampling();
    this.#course.workflow?.close();
    for (const end of this.#subscriptions) end?.();
  }

  /** With its plan as it stands, which a replan changes. */
  get task(): Task {
    const { workflow, judge } = this.#course;
    return { instruction: this.#instruction, subgoals: (workflow?.accounts ?? judge).subgoals };
  }

  bookmark(): Bookmark {
    return this.#course.bookmark();
  }

  /** The task as it stands, had it ended so. */
  result(ending?: Ending): TaskResult {
    const { judge, replanning, workflow } = this.#course;
    const { pointer, advances } = judge;
    return {
      outcome: ending?.outcome ?? "achieved",
      pointer,
      subgoals: (workflow?.accounts ?? judge).tallies(),
      ...(replanning.made.length > 0 && { replans: [...replanning.made] }),
      faults: [...this.#faults.values()],
      ...(ending && { cause: { code: ending.code, message: ending.message } }),
      advances: [...advances],
      seconds: Math.round(1000 * this.#pace.seconds) / 1000,
      ...(workflow && { workflow: workflow.result() }),
    };
  }

  async #play(reply?: Reply): Promise<void> {
    const { report, clock } = this.#parts;
    if (this.#gap) report({ type: "note", at: clock.now(), text: `${this.#gap} It runs under the guard alone.` });
    for (const { witness, why } of this.#parts.evidence.lost())
      report({ type: "note", at: clock.now(), text: `The ${witness} witness is lost. ${why}` });
    await this.#course.enter();
    if (reply && this.inquiry && (await this.#course.take(reply, this.inquiry.topic))) this.inquiry = undefined;
    await this.#course.play(this.#gap);
  }

  /** However the work ends, the arm is at rest afterwards. */
  async #guarded(work: () => Promise<void>): Promise<Ending | Pause | undefined> {
    let ending: Ending | Pause | undefined;
    this.#running = true;
    this.#pace.begin();
    const { skill, report, clock } = this.#parts;
    const stopNotes = skill.onNote?.((text) => report({ type: "note", at: clock.now(), text }));
    try {
      await work();
    } catch (error) {
      const foreseen = error instanceof Ending || error instanceof Pause;
      if (!foreseen) this.#parts.reflex.raise("internalError", messageOf(error));
      ending = foreseen ? error : new Ending("stopped", "internalError", messageOf(error));
    }
    stopNotes?.();
    this.#pace.end();
    if (ending) await this.#course.brake();
    else if (this.#parts.settings.task.shadow) this.#parts.skill.halt();
    this.#pace.freezeBudget();
    if (ending instanceof Doubt) this.inquiry = inquiryOf(ending, this.#course.judge, this.#pace.body());
    this.#running = false;
    return ending;
  }

  #sample(): void {
    this.#hand.sample(this.#pace.body());
    this.#cancelSampling = this.#parts.clock.after(SAMPLE_SECONDS, () => this.#sample());
  }

  #hear(event: ReflexEvent): void {
    if (event.type === "trigger") this.#hand.feel(event.trigger, this.#pace.body());
    else this.#faults.set(event.fault.code, { code: event.fault.code, message: event.fault.message });
    // That a waiting arm stands still is no news.
    const idle = event.type === "trigger" && (event.trigger === "noProgress" || event.trigger === "budgetSpent");
    const { deliberate, state } = this.#parts.skill;
    const thinking = deliberate && state === "waiting" && event.type === "trigger" && event.trigger === "noProgress";
    if ((this.#running || !idle) && !thinking) this.#parts.report(event);
  }
}
