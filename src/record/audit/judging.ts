import { formatEffect } from "../../core/effects.js";
import type { Evidence } from "../../core/evidence.js";
import type { Mover, Skill } from "../../core/skills.js";
import { Attempt } from "../../task/attempt.js";
import { Hand } from "../../task/hand.js";
import { Judge } from "../../task/judge.js";
import { Pace, type SupervisorParts, type Task } from "../../task/run.js";

export type JudgingParts = Omit<SupervisorParts, "skill" | "mover">;

const REVIEW_SECONDS = 0.5;
const still = async (): Promise<boolean> => false;

/** For a task whose arm is moved by something else. */
export const NO_MOVES: Mover = { toPose: still, toJoints: still, open: still, close: still };

/** What no witness of this cell can judge, and what to do about it. */
export function unjudged({ evidence, reflex }: JudgingParts, { subgoals }: Task): string | undefined {
  if (subgoals.length === 0) return "The task has no subgoals that Pawl can judge.";
  for (const { effect } of subgoals) {
    const { able, advice } = evidence.witnessesFor(effect);
    if (!reflex.canConfirm(effect.kind, able)) return `No witness can judge ${formatEffect(effect)}. ${advice}`;
  }
  return undefined;
}

/** A live look at a grasp waits for the lift, and so would pass over fingers that close on air and open again. */
export function eager({ evidence, reflex }: Pick<JudgingParts, "evidence" | "reflex">): Evidence {
  return {
    witnessesFor: (effect) => evidence.witnessesFor(effect),
    radiusOf: (name) => evidence.radiusOf(name),
    lost: () => evidence.lost(),
    look: (request) => evidence.look(request),
    settle: async (subgoals, index) => evidence.settle?.(subgoals, index),
    forget: () => evidence.forget?.(),
    ripe: (request) => evidence.ripe(request) || (request.effect.kind === "held" && reflex.body()?.grip === "empty"),
  };
}

/** Judges a task as under `--intervene never`, and then watches what was earned until the bag ends. */
export class Judging {
  readonly hand: Hand;
  readonly judge: Judge;
  readonly #parts: SupervisorParts;
  readonly #pace: Pace;
  #ended = false;

  /** Needs a body. */
  constructor(
    parts: JudgingParts,
    private readonly task: Task,
  ) {
    const ended = (): boolean => this.#ended;
    // The motion is in the bag, so this skill sends nothing, and gives up where the bag ends.
    const skill: Skill = {
      label: "the bag",
      prompting: "task",
      startJoints: undefined,
      failure: undefined,
      get state() {
        return ended() ? "failed" : "running";
      },
      warmUp: async () => {},
      run: () => {},
      halt: () => {},
    };
    const recovery = { ...parts.settings.recovery, intervene: "never" } as const;
    this.#parts = {
      ...parts,
      skill,
      mover: NO_MOVES,
      evidence: eager(parts),
      settings: { ...parts.settings, recovery },
    };
    this.#pace = new Pace(this.#parts);
    this.hand = new Hand(this.#pace.body());
    this.judge = new Judge(this.#parts, this.#pace, this.hand, task.subgoals);
    parts.reflex.onEvent((event) => {
      if (event.type !== "trigger") return;
      this.hand.feel(event.trigger, this.#pace.body());
      parts.report(event);
    });
  }

  /** Resolves some ticks after `end`. */
  async run(epoch: number): Promise<void> {
    const { judge } = this;
    judge.enter(epoch);
    while (!this.#ended) {
      if (judge.done) await this.#watch();
      else await new Attempt(this.#parts, this.#pace, this.hand, judge, this.task.instruction).run();
    }
    // A last look, ripe or not, so that an act at the bag's very end has a verdict with reasons.
    for (const ask of [() => judge.placement(), () => judge.hold()]) {
      const question = ask();
      if (question?.act.verdict === "unknown") await judge.answer(question);
    }
    // Until now, a refuted deed was only "not yet".
    const deed = judge.deed();
    if (deed) await judge.answer(deed);
    if (judge.done) await this.#review();
  }

  end(): void {
    this.#ended = true;
  }

  async #watch(): Promise<void> {
    const { clock } = this.#parts;
    const until = clock.now() + REVIEW_SECONDS;
    const { phase } = this.hand;
    while (clock.now() < until && this.hand.phase === phase && !this.#ended) await this.#pace.tick();
    if (!this.#ended) await this.#review();
  }

  async #review(): Promise<void> {
    const { judge } = this;
    const index = judge.subgoals.length - 1;
    const act = this.hand.phase;
    const doubted = act.verdict !== "achieved" || this.#pace.body().grip !== "holding";
    if (judge.subgoal(index).effect.kind === "held" && doubted) await judge.answer({ index, act });
    await judge.review();
  }
}
