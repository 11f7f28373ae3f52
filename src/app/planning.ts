import { once } from "node:events";
import type { Chat } from "../core/chat.js";
import type { Subgoal } from "../core/effects.js";
import { Refusal } from "../core/errors.js";
import type { Replanner } from "../core/replanner.js";
import { planTask, planUntil } from "../task/plan.js";
import { onlyForbids } from "../task/planning/check.js";
import type { Vocabulary } from "../task/planning/grammar.js";
import { ModelPlanner, type NoPlan } from "../task/planning/model-planner.js";
import type { Names } from "../task/planning/prompt.js";
import { replannerOf } from "../task/planning/replanner.js";
import type { Task } from "../task/run.js";
import type { Config } from "./config/schema.js";
import { templatesOf } from "./config/sections/planner.js";

export interface PlanningParts {
  readonly config: Config;
  readonly chat: Chat | undefined;
  names(): Names;
  /** The scene as a JPEG file. Never rejects. */
  picture(): Promise<Uint8Array | undefined>;
  /** Without it nothing is to be run, so every effect will do and `--unverified` means nothing. */
  judgeable?(subgoal: Subgoal, attended: boolean): boolean;
}

/** The longer side of the scene's picture: enough to tell things apart, and few tokens. */
export const PICTURE_PIXELS = 640;

const UNVERIFIED = "To run it under the guard alone, add --unverified.";
const REFUSALS: Record<NoPlan["noPlan"], readonly [code: string, nextStep: string]> = {
  cannot: ["unclearTask", "Say it step by step, or name its effect with --until."],
  badPlans: ["unclearTask", "Say it step by step, or name its effect with --until."],
  must_not: ["taskDeclined", "If it is safe, say it step by step."],
  noAnswer: ["plannerFailed", "Check the server, and models.planner in the cell file."],
};

const abortOf = (signal: AbortSignal): Promise<never> =>
  once(signal, "abort").then(() => Promise.reject(signal.reason));

export const vocabularyOf = (
  { planner, objects, places }: Config,
  names: Names = { objects: Object.keys(objects), places: Object.keys(places) },
): Vocabulary => ({ templates: templatesOf(planner.skills), names: [...names.objects, ...names.places] });

/** The grammar first, and then the language model. Nothing here moves the arm. */
export class Planning {
  readonly replanner: Replanner;
  readonly #model: ModelPlanner | undefined;

  constructor(private readonly parts: PlanningParts) {
    const { config, chat, names, picture, judgeable } = parts;
    const templates = templatesOf(config.planner.skills);
    this.#model = chat && new ModelPlanner({ chat, templates, settings: config.planner, names, picture });
    this.replanner = replannerOf(this.#model, (subgoal) => judgeable?.(subgoal, false) ?? true);
  }

  get modelLabel(): string | undefined {
    return this.parts.chat?.label;
  }

  /** With no model. Throws a `Refusal` for an instruction that is not understood, unless it may run unverified. */
  byGrammar(instruction: string): Task {
    const read = this.#read(instruction);
    if (!(read instanceof Refusal)) return read;
    const hint = this.#model ? "" : " With --llm-url, a language model plans the rest.";
    return this.#unplanned(instruction, read.code, `${read.message}${hint}`);
  }

  /** Undefined for an instruction that takes the model: `ask` it. Throws a `Refusal`. */
  atOnce(instruction: string, until?: string): Task | undefined {
    if (until !== undefined) return { instruction, subgoals: planUntil(instruction, until) };
    const askable = this.#model !== undefined && !onlyForbids(instruction);
    return askable && this.#read(instruction) instanceof Refusal ? undefined : this.byGrammar(instruction);
  }

  /**
   * The cell must have started. Rejects with a `Refusal`: once `signal` is aborted, with its reason.
   * @param attended a person is there to judge an `until`.
   */
  async ask(instruction: string, signal?: AbortSignal, attended = false): Promise<Task> {
    const { config, judgeable } = this.parts;
    if (this.#model === undefined) return this.byGrammar(instruction);
    const brief = {
      instruction,
      judgeable: (subgoal: Subgoal) => config.task.allowUnverified || (judgeable?.(subgoal, attended) ?? true),
    };
    signal?.throwIfAborted();
    // A cell that is closed meanwhile never delivers the reply.
    const plan = await Promise.race([this.#model.plan(brief, signal), ...(signal ? [abortOf(signal)] : [])]);
    if (Array.isArray(plan)) return { instruction, subgoals: plan };
    const [code, nextStep] = REFUSALS[plan.noPlan];
    const message = `Cannot plan ${JSON.stringify(instruction)}. ${plan.why} ${nextStep}`;
    if (plan.noPlan === "must_not") throw new Refusal(code, message);
    return this.#unplanned(instruction, code, message);
  }

  #read(instruction: string): Task | Refusal {
    const { config, names } = this.parts;
    try {
      return { instruction, subgoals: planTask(instruction, vocabularyOf(config, names())) };
    } catch (error) {
      if (error instanceof Refusal && error.code === "unclearTask") return error;
      throw error;
    }
  }

  #unplanned(instruction: string, code: string, message: string): Task {
    const { config, judgeable } = this.parts;
    if (judgeable === undefined || config.task.shadow) throw new Refusal(code, message);
    if (config.task.allowUnverified && instruction.trim() !== "") return { instruction, subgoals: [] };
    throw new Refusal(code, `${message} ${UNVERIFIED}`);
  }
}
