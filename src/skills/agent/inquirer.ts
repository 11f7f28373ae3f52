import type { AgentParts, AgentPicture, Goal, Question } from "../../core/agent.js";
import type { ChatMessage, ChatReply, NoAnswer } from "../../core/chat.js";
import type { Clock } from "../../core/clock.js";
import { type FaultCode, FaultError } from "../../core/faults.js";
import type { AgentNews } from "../../core/news.js";
import { Obstacle } from "../../core/skills.js";
import type { Budget } from "./budget.js";
import type { Feedback } from "./feedback.js";
import type { SceneWatch } from "./scene-watch.js";

export interface InquirerParts extends Omit<AgentParts, "strategy"> {
  readonly clock: Clock;
  readonly watch: SceneWatch;
  readonly feedback: Feedback;
  readonly budget: Budget;
  tell(news: AgentNews): void;
  readonly settings: { readonly maxAttempts: number; readonly maxStale: number };
}

/** What the model is to work on. */
export interface Brief {
  readonly task: string;
  readonly subgoal: string;
  readonly effect?: string | undefined;
}

export interface Answer<T> {
  readonly reply: T;
  readonly goals: readonly Goal[];
  /** Of the request that got it. */
  readonly id: number;
}

/** One observation, as it is put to the model. */
interface Opening {
  readonly subgoal: string;
  readonly system: string;
  readonly text: string;
  readonly pictures: readonly AgentPicture[];
}

type Told = Pick<Extract<AgentNews, { type: "agentRequest" }>, "system" | "text" | "pictures">;
type Heard = Omit<Extract<AgentNews, { type: "agentReply" }>, "type" | "at">;

/** The most of a reply that is quoted back to the model, or recorded. */
const MAX_QUOTED = 4000;
/** Asking again would not mend these, and the backend has had its own tries. */
const FAULTS: Partial<Record<NoAnswer, FaultCode>> = {
  unreachable: "policyUnreachable",
  late: "policyLate",
  rejected: "policyFailed",
  refused: "policyFailed",
  aborted: "policyFailed",
};

/** Gets one answer that is fit to act on. Each observation opens a new conversation, and nothing here moves. */
export class Inquirer {
  #id = 0;

  constructor(private readonly parts: InquirerParts) {}

  /** Rejects with an `Obstacle`, a `FaultError` or the signal's reason. */
  async ask<T>(brief: Brief, question: Question<T>, signal: AbortSignal): Promise<Answer<T>> {
    const { embodiment, observation, watch, feedback, settings } = this.parts;
    for (let stale = 0; ; stale++) {
      const changes = await watch.begin(signal);
      const { pictures, state } = await observation.observe(signal);
      const { failures } = feedback;
      const { items: gate, told } = feedback.read();
      const opening = {
        subgoal: brief.subgoal,
        system: `${embodiment.prompt()}\n${question.instructions}`,
        text: JSON.stringify({ ...brief, ...state, ...question.context, gate }),
        pictures,
      };
      const { text, ...answer } = await this.#converse(opening, question, signal);
      const moves = answer.goals.length > 0;
      const seen = moves ? await changes() : undefined;
      const why = seen ?? (moves && feedback.failures > failures ? "a verdict has failed" : undefined);
      signal.throwIfAborted();
      this.#heard({ id: answer.id, text, use: why ? "stale" : "accepted", why });
      if (why === undefined) {
        told();
        return answer;
      }
      if (stale >= settings.maxStale)
        throw new Obstacle("sceneChanges", `the scene keeps changing while the model thinks (${why})`);
    }
  }

  async #converse<T>(opening: Opening, question: Question<T>, signal: AbortSignal) {
    const { clock, backend, budget, settings, tell } = this.parts;
    const { name, schema, words } = question;
    const messages: ChatMessage[] = [
      { role: "system", parts: [opening.system] },
      { role: "user", parts: [...opening.pictures.map(({ jpeg }) => ({ jpeg })), opening.text] },
    ];
    const pictures = opening.pictures.map(({ camera, width, height, jpeg: data }) => ({
      key: camera,
      camera,
      image: { width, height, encoding: "jpeg", stride: 0, data } as const,
    }));
    let told: Told = { system: opening.system, text: opening.text, pictures };
    for (let attempt = 1; ; attempt++) {
      signal.throwIfAborted();
      budget.take();
      const id = ++this.#id;
      tell({ type: "agentRequest", at: clock.now(), id, attempt, subgoal: opening.subgoal, ...told });
      const reply = await backend.ask({ name, schema, words, messages: [...messages] }, signal);
      budget.charge(messages, reply);
      signal.throwIfAborted();
      const text = reply.text?.slice(0, MAX_QUOTED);
      const fault = reply.noAnswer && FAULTS[reply.noAnswer];
      if (fault) {
        this.#heard({ id, text, use: "none", why: reply.why });
        throw new FaultError(fault, `the agent gave no answer: ${reply.why}`);
      }
      const read = await this.#read(reply, question);
      if (typeof read !== "string") return { ...read, id, text };
      this.#heard({ id, text, use: "invalid", why: read });
      if (attempt >= settings.maxAttempts) {
        const what = `the agent gave no usable reply (agent.maxAttempts is ${attempt})`;
        throw new FaultError("policyInvalid", `${what}: ${read}`);
      }
      told = { text: `Nothing has moved. That reply cannot be used: ${read}. Reply again, corrected.`, pictures: [] };
      messages.push({ role: "assistant", parts: [text || "(nothing)"] }, { role: "user", parts: [told.text] });
    }
  }

  /** Text is a correction. */
  async #read<T>(reply: ChatReply<T>, question: Question<T>): Promise<Omit<Answer<T>, "id"> | string> {
    if (reply.noAnswer) return reply.why;
    const commands = question.commandsIn(reply.value);
    if (typeof commands === "string") return commands;
    const goals: Goal[] = [];
    for (const [i, command] of commands.entries()) {
      const goal = this.parts.actions.decode(command);
      if (typeof goal === "string") return commands.length > 1 ? `command ${i + 1}: ${goal}` : goal;
      goals.push(goal);
    }
    return (await this.parts.motion.problem(goals)) ?? { reply: reply.value, goals };
  }

  #heard(heard: Heard): void {
    this.parts.tell({ type: "agentReply", at: this.parts.clock.now(), ...heard });
  }
}
