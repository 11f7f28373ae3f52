import type { Verdict } from "../core/claims.js";
import { sleep } from "../core/clock.js";
import { formatEffect } from "../core/effects.js";
import { messageOf, Refusal } from "../core/errors.js";
import type { Outcome } from "../core/progress.js";
import { type ReflexEvent, WIDE_OPEN_SHARE } from "../core/reflex.js";
import { Attempt } from "./attempt.js";
import { Hand } from "./hand.js";
import { type Advance, Judge } from "./judge.js";
import { Recovery } from "./recovery.js";
import { type Cause, Ending, Pace, type SupervisorParts, type Task } from "./run.js";
import { Stillness } from "./stillness.js";

export interface TaskResult {
  readonly outcome: Outcome;
  readonly pointer: number;
  readonly subgoals: readonly {
    readonly text: string;
    readonly effect: string;
    readonly verdicts: readonly Verdict[];
  }[];
  /** The latest of each code, in the order in which the codes first came. */
  readonly faults: readonly Cause[];
  /** Absent when achieved. */
  readonly cause?: Cause;
  readonly advances: readonly Advance[];
  /** On the cell's clock, from the end of the warm-up until the arm was at rest. */
  readonly seconds: number;
}

const SAMPLE_SECONDS = 0.02;
const BRAKE_SECONDS = 3;
/** Long enough for the fingers to close on nothing if the braking shook the thing loose. */
const LAST_HOLD_SECONDS = 0.4;

/** Runs one task to its end, and leaves the arm at rest with its grip kept. */
export class Supervisor {
  readonly #parts: SupervisorParts;
  readonly #task: Task;
  readonly #pace: Pace;
  readonly #hand: Hand;
  readonly #judge: Judge;
  readonly #recovery: Recovery;
  readonly #faults = new Map<string, Cause>();
  #startedAt: number;

  constructor(parts: SupervisorParts, task: Task) {
    this.#parts = parts;
    this.#task = task;
    this.#pace = new Pace(parts);
    this.#hand = new Hand(this.#pace.body());
    this.#judge = new Judge(parts, this.#pace, this.#hand, task.subgoals);
    this.#recovery = new Recovery(parts, this.#pace, this.#hand, this.#judge);
    this.#startedAt = parts.clock.now();
  }

  /** Throws a `Refusal`, before any motion, for a task that cannot be judged. */
  async run(): Promise<TaskResult> {
    const { clock, reflex } = this.#parts;
    const gap = this.#unjudged();
    const unsubscribe = reflex.onEvent((event) => this.#hear(event));
    let cancelSampling = (): void => {};
    const sample = (): void => {
      this.#hand.sample(this.#pace.body());
      cancelSampling = clock.after(SAMPLE_SECONDS, sample);
    };
    sample();

    let ending: Ending | undefined;
    try {
      await this.#prepare();
      await (gap === undefined ? this.#supervise() : this.#onlyGuard(gap));
    } catch (error) {
      if (!(error instanceof Ending)) reflex.raise("internalError", messageOf(error));
      ending = error instanceof Ending ? error : new Ending("stopped", "internalError", messageOf(error));
    }
    this.#pace.end();
    if (ending) await this.#brake();
    cancelSampling();
    unsubscribe();
    return this.#result(ending);
  }

  /** What no witness can judge, if the user has agreed to run without. */
  #unjudged(): string | undefined {
    const { evidence, reflex, settings, report, clock } = this.#parts;
    const gaps = this.#task.subgoals.flatMap(({ effect }) => {
      const { able, advice } = evidence.witnessesFor(effect);
      return reflex.canConfirm(effect.kind, able) ? [] : [`No witness can judge ${formatEffect(effect)}. ${advice}`];
    });
    const gap = this.#task.subgoals.length === 0 ? "The task has no subgoals that Pawl can judge." : gaps[0];
    if (gap === undefined) return undefined;
    if (!settings.task.allowUnverified) {
      throw new Refusal("noWitness", `${gap} To run it under the guard alone, add --unverified.`);
    }
    report({ type: "note", at: clock.now(), text: `${gap} It runs under the guard alone.` });
    return gap;
  }

  #hear(event: ReflexEvent): void {
    if (event.type === "trigger") this.#hand.feel(event.trigger, this.#pace.body());
    else this.#faults.set(event.fault.code, { code: event.fault.code, message: event.fault.message });
    this.#parts.report(event);
  }

  async #prepare(): Promise<void> {
    const { clock, reflex, skill } = this.#parts;
    const { instruction, subgoals } = this.#task;
    this.#pace.check();
    this.#judge.enter(await reflex.plan(subgoals.map(({ effect }) => effect)));
    await this.#pace.during(
      skill.warmUp(skill.prompting === "task" ? instruction : (subgoals[0]?.text ?? instruction)),
    );
    await this.#checkSkill();
    this.#startedAt = clock.now();
    this.#pace.startBudget();
    // A policy begins by opening its fingers, and nothing says where this came from.
    if (this.#parts.settings.task.checkEmptyHand && this.#mayHold()) {
      throw new Ending(
        "needs_person",
        "handNotEmpty",
        "The fingers are neither open nor closed on nothing, so they may hold something. Take it out and open them, or set task.checkEmptyHand to false.",
      );
    }
    if (!(await this.#recovery.toStart())) {
      throw new Ending(
        "needs_person",
        "startPose",
        "The arm cannot reach the policy's start pose. Check it against the workspace.",
      );
    }
  }

  /** After a restart the reflex has sent no command, and only the opening shows a grasp. */
  #mayHold(): boolean {
    const { openingMetres, gripperCommand, grip } = this.#pace.body();
    const { emptyBelowMetres, maxOpeningMetres } = this.#parts.settings.gripper;
    if (grip === "holding" || openingMetres === undefined) return gripperCommand === "closed";
    return openingMetres > emptyBelowMetres && openingMetres < WIDE_OPEN_SHARE * maxOpeningMetres;
  }

  async #checkSkill(): Promise<void> {
    const { failure } = this.#parts.skill;
    if (failure === undefined) return;
    // The fault's message comes back from the reflex's next step.
    await this.#pace.tick();
    throw new Ending("stopped", failure, this.#faults.get(failure)?.message ?? failure);
  }

  async #supervise(): Promise<void> {
    while (!this.#judge.done) {
      const setback = await new Attempt(this.#parts, this.#pace, this.#hand, this.#judge, this.#task.instruction).run();
      await this.#checkSkill();
      if (setback) await this.#recovery.stepIn(setback);
      if (this.#judge.done) await this.#finish();
    }
  }

  /** The goal must still stand once the arm is at rest. A refutation here sends the task on. */
  async #finish(): Promise<void> {
    const judge = this.#judge;
    const { phase } = this.#hand;
    await this.#brake();
    this.#pace.check();
    const index = judge.subgoals.length - 1;
    if (judge.subgoal(index).effect.kind === "held") {
      const until = this.#parts.clock.now() + LAST_HOLD_SECONDS;
      while (this.#parts.clock.now() < until || this.#pace.body().grip === "moving") await this.#pace.tick();
      const act = this.#hand.phase;
      if (act !== phase || this.#pace.body().grip !== "holding") await judge.answer({ index, act });
      if (judge.done && this.#hand.phase !== phase && this.#hand.phase.verdict !== "achieved") {
        this.#recovery.askPerson("cannotSee", "the fingers moved after the grasp was confirmed", index);
      }
    }
    await judge.review();
  }

  /** Waits even under a stop, and never for long. */
  async #brake(): Promise<void> {
    const { clock, reflex, skill } = this.#parts;
    skill.halt();
    reflex.hold();
    const deadline = clock.now() + BRAKE_SECONDS;
    do await sleep(clock, SAMPLE_SECONDS);
    while (!this.#pace.body().atRest && clock.now() < deadline);
  }

  /** Lets the skill run until it stands still or the budget is spent. */
  async #onlyGuard(gap: string): Promise<never> {
    const { reflex, skill, settings } = this.#parts;
    const stillness = new Stillness(this.#parts);
    const unsubscribe = reflex.onEvent((event) => stillness.hear(event));
    reflex.watch(settings.task.maxSeconds);
    skill.run(this.#task.instruction, this.#judge.epoch);
    try {
      while (stillness.poll() < settings.recovery.pauseSeconds) {
        await this.#pace.tick();
        await this.#checkSkill();
      }
    } catch (error) {
      if (!(error instanceof Ending && error.code === "budgetSpent")) throw error;
    } finally {
      unsubscribe();
    }
    throw new Ending("unverified", "noWitness", gap);
  }

  #result(ending: Ending | undefined): TaskResult {
    const { pointer, verdicts, advances, subgoals } = this.#judge;
    return {
      outcome: ending?.outcome ?? "achieved",
      pointer,
      subgoals: subgoals.map(({ text, effect }, i) => ({
        text,
        effect: formatEffect(effect),
        verdicts: verdicts[i] ?? [],
      })),
      faults: [...this.#faults.values()],
      ...(ending && { cause: { code: ending.code, message: ending.message } }),
      advances,
      seconds: Math.round(1000 * (this.#parts.clock.now() - this.#startedAt)) / 1000,
    };
  }
}
