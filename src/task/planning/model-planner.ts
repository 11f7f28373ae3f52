import * as v from "valibot";
import type { Chat, ChatMessage } from "../../core/chat.js";
import { formatEffect, type Subgoal } from "../../core/effects.js";
import { MAX_SUBGOALS } from "../../core/reflex.js";
import type { Impasse } from "../../core/replanner.js";
import { printable } from "../../core/words.js";
import { forbiddenBy, lostBy, type Step, subgoalsOf } from "./check.js";
import { BUILT_IN, type Library } from "./library.js";
import { type Names, REPLAN_RULES, rules, situation } from "./prompt.js";
import { sameEffect } from "./state.js";

export interface ModelPlannerParts {
  readonly chat: Chat;
  readonly templates: Library;
  readonly settings: { readonly tries: number; readonly maxSubgoals: number };
  names(): Names;
  /** The scene as a JPEG file, if there is a picture. Never rejects. */
  picture(): Promise<Uint8Array | undefined>;
}

export interface Brief {
  readonly instruction: string;
  readonly impasse?: Impasse;
  /** Whether some witness can confirm it. */
  judgeable(subgoal: Subgoal): boolean;
}

/** Why there is no plan. `why` is a sentence. */
export interface NoPlan {
  readonly noPlan: "cannot" | "must_not" | "badPlans" | "noAnswer";
  readonly why: string;
}

const MAX_REASON_LENGTH = 300;

/** Asks a language model for steps from the skill library, and sends a bad plan back with what is wrong. */
export class ModelPlanner {
  constructor(private readonly parts: ModelPlannerParts) {}

  /** Never rejects. */
  async plan(brief: Brief, signal?: AbortSignal): Promise<Subgoal[] | NoPlan> {
    const { chat, templates, settings } = this.parts;
    const { instruction, impasse } = brief;
    const library = { ...BUILT_IN, ...templates };
    const schema = v.object({
      reason: v.string(),
      // Before the steps, so that a weak model declines and does not make some up.
      answer: v.picklist(["plan", "cannot", "must_not"]),
      steps: v.array(v.object({ skill: v.picklist(Object.keys(library)), object: v.string(), target: v.string() })),
    });
    const system: ChatMessage = { role: "system", parts: impasse ? [rules(library), REPLAN_RULES] : [rules(library)] };
    const data = JSON.stringify({ ...this.parts.names(), instruction, ...(impasse && situation(impasse)) });
    const jpeg = chat.sees ? await this.parts.picture() : undefined;
    const corrections: ChatMessage[] = [];
    let problem = "";
    for (let tried = 0; tried < settings.tries; ) {
      const shown = jpeg && chat.sees ? [{ jpeg }] : [];
      const messages: ChatMessage[] = [system, { role: "user", parts: [...shown, data] }, ...corrections];
      const reply = await chat.ask({ name: "plan", schema, messages }, signal);
      if (reply.noAnswer === undefined) {
        const { answer, reason, steps } = reply.value;
        const said = JSON.stringify(printable(reason).slice(0, MAX_REASON_LENGTH));
        if (answer !== "plan")
          return { noPlan: answer, why: `The model says that it ${answer.replace("_", " ")} be done: ${said}.` };
        const checked = this.#check(steps, brief);
        if (typeof checked !== "string") return checked;
        problem = checked;
      } else if (shown.length > 0 && !chat.sees) continue;
      else if (reply.noAnswer === "invalid" && reply.text) problem = `Not in the form asked for: ${reply.why}.`;
      else
        return { noPlan: reply.noAnswer === "refused" ? "must_not" : "noAnswer", why: `No plan came: ${reply.why}.` };
      tried += 1;
      corrections.push(
        { role: "assistant", parts: [reply.text ?? ""] },
        { role: "user", parts: [`That plan cannot be used. ${problem} Give the whole plan again, or say "cannot".`] },
      );
    }
    return { noPlan: "badPlans", why: `None of the model's plans can be used. The last: ${problem}` };
  }

  #check(steps: readonly Step[], { instruction, impasse, judgeable }: Brief): Subgoal[] | string {
    const { templates, settings } = this.parts;
    const { earned = [], remaining = [] } = impasse ?? {};
    const most = Math.min(settings.maxSubgoals + remaining.length, MAX_SUBGOALS - earned.length);
    if (steps.length === 0 || steps.length > most) return `It has ${steps.length} steps, and must have 1 to ${most}.`;
    const { objects, places } = this.parts.names();
    const vocabulary = { templates, names: [...objects, ...places] };
    const subgoals = subgoalsOf(steps, vocabulary, earned);
    if (typeof subgoals === "string") return subgoals;
    const forbidden = forbiddenBy(instruction, vocabulary);
    const wrong = subgoals.find(({ effect }) => forbidden.some((each) => sameEffect(each, effect)));
    if (wrong) return `The instruction says not to ${wrong.text}.`;
    const blind = subgoals.find((subgoal) => !judgeable(subgoal));
    if (blind) return `Nothing in this cell can check ${formatEffect(blind.effect)}.`;
    if (impasse === undefined) return subgoals;
    const unchanged =
      subgoals.length === remaining.length &&
      remaining.every(({ effect }, i) => subgoals[i] && sameEffect(subgoals[i].effect, effect));
    return unchanged ? "It is the plan that has failed." : (lostBy(subgoals, earned, remaining) ?? subgoals);
  }
}
