import * as v from "valibot";
import type { AgentMode, AgentTurn, AgentTurns, Briefing, Goal, Strategy, Travel } from "../../core/agent.js";
import { sleep } from "../../core/clock.js";
import { FaultError } from "../../core/faults.js";
import type { Progress } from "../../core/progress.js";
import type { Body, Reflex } from "../../core/reflex.js";
import type { MoveOrder } from "../../core/skills.js";
import { Budget } from "./budget.js";
import { type Brief, Inquirer, type InquirerParts } from "./inquirer.js";

export interface AgentSettings {
  readonly maxAttempts: number;
  readonly maxStale: number;
  readonly maxRequests: number;
  readonly maxTokens: number;
  readonly settleSeconds: number;
}

export interface Pipeline extends Omit<InquirerParts, "budget"> {
  readonly reflex: Reflex;
  readonly strategies: Readonly<Record<AgentMode, Strategy>>;
  readonly settings: AgentSettings;
  body(): Body;
  lacks(): string | undefined;
}

type Order = MoveOrder & { readonly signal: AbortSignal };
export type Phase = "resting" | "thinking" | "moving";

const TICK_SECONDS = 0.02;
const PROBE = {
  name: "ready",
  schema: v.object({ ready: v.boolean() }),
  messages: [{ role: "user", parts: ["Say whether you are ready."] }],
} as const;

/** A cell's agent, with its conversation and its budgets. It asks with the arm still, and then moves it. */
export class Agent implements Briefing, AgentTurns {
  readonly #budget: Budget;
  readonly #inquirer: Inquirer;
  #task = "";
  #previous: Travel | undefined;

  constructor(private readonly parts: Pipeline) {
    this.#budget = new Budget(parts.settings);
    this.#inquirer = new Inquirer({ ...parts, budget: this.#budget });
  }

  get label(): string {
    return this.parts.backend.label;
  }

  lacks(): string | undefined {
    return this.parts.lacks();
  }

  begin(instruction: string): void {
    this.#task = instruction;
    this.parts.feedback.clear();
    this.forget();
    this.renew();
    for (const strategy of Object.values(this.parts.strategies)) strategy.reset?.();
  }

  renew(): void {
    this.#budget.renew();
  }

  readonly hear = (progress: Progress): void => this.parts.feedback.hear(progress);

  /** Something else has the arm, so the last outcome no longer says where it is. */
  forget(): void {
    this.#previous = undefined;
  }

  /** Rejects with a `FaultError` unless the cameras and the model's server are there. */
  async probe(signal: AbortSignal): Promise<void> {
    await this.parts.watch.begin(signal);
    const reply = await this.parts.backend.ask(PROBE, signal);
    if (reply.noAnswer === "unreachable" || reply.noAnswer === "late" || reply.noAnswer === "rejected")
      throw new FaultError("policyUnreachable", reply.why);
  }

  /**
   * One decision and its motion. Gives whether the model says that it is done. Rejects with an `Obstacle`, a
   * `FaultError` or the signal's reason.
   */
  async step(
    mode: AgentMode,
    about: Omit<Brief, "task">,
    order: Order,
    enter: (phase: Phase) => void = () => {},
  ): Promise<boolean> {
    const { clock, embodiment, strategies, motion, tell } = this.parts;
    const { signal } = order;
    enter("resting");
    await this.#rest(signal);
    enter("thinking");
    let checked: { readonly goals: readonly Goal[]; readonly id: number } | undefined;
    const ask: AgentTurn["ask"] = async (question) => {
      const answer = await this.#inquirer.ask({ task: this.#task, ...about }, question, signal);
      checked = answer;
      return answer;
    };
    const { fields } = embodiment;
    const goals = await strategies[mode].decide({ ...about, fields, previous: this.#previous, signal, ask });
    signal.throwIfAborted();
    this.forget();
    if (goals === "done") return true;

    // A strategy may have made goals of its own.
    const why = goals === checked?.goals ? undefined : await motion.problem(goals);
    signal.throwIfAborted();
    enter("moving");
    const travel: Travel = why ? { outcome: "blocked", reached: 0, why } : await motion.drive(goals, order);
    signal.throwIfAborted();
    this.#previous = travel;
    tell({ type: "agentMove", at: clock.now(), id: checked?.id, goals: goals.length, ...travel });
    return false;
  }

  async take(...[{ prompt, mode, maxSteps }, order]: Parameters<AgentTurns["take"]>): ReturnType<AgentTurns["take"]> {
    const signal = order.signal ?? new AbortController().signal;
    this.forget();
    try {
      for (let steps = 0; steps < maxSteps; steps++)
        if (await this.step(mode, { subgoal: prompt }, { ...order, signal })) return { status: "says_done", steps };
      return { status: "max_steps", steps: maxSteps };
    } catch (error) {
      if (error instanceof FaultError && !signal.aborted) this.parts.reflex.raise(error.code, error.message);
      throw error;
    }
  }

  /** The gate has this long to rule on the last move, so that the request can tell of it. */
  async #rest(signal: AbortSignal): Promise<void> {
    const { clock, body, settings } = this.parts;
    while (!body().atRest && !signal.aborted) await sleep(clock, TICK_SECONDS);
    await sleep(clock, settings.settleSeconds);
    signal.throwIfAborted();
  }
}
