import type { ToldOf } from "./source.js";

export type AgentTold = ToldOf<"agentRequest" | "agentReply" | "agentMove">;

export interface Request extends Omit<ToldOf<"agentRequest">, "system"> {
  /** Absent if it was given up. */
  reply?: ToldOf<"agentReply">;
  move?: ToldOf<"agentMove">;
}

/** Three times a task's default budget. */
const MAX_KEPT = 300;
const MAX_PROMPTS = 8;

/** The agent's requests, each with its reply and its motion. */
export class Requests {
  count = 0;
  readonly kept: Request[] = [];
  /** The system prompts, each once. */
  readonly prompts = new Set<string>();

  hear(told: AgentTold): void {
    if (told.type === "agentRequest") {
      const { system, ...request } = told;
      if (this.count++ < MAX_KEPT) this.kept.push(request);
      if (system !== undefined && this.prompts.size < MAX_PROMPTS) this.prompts.add(system);
      return;
    }
    const request = this.kept.findLast(({ id }) => id === told.id);
    if (request && told.type === "agentReply") request.reply = told;
    else if (request && told.type === "agentMove") request.move = told;
  }
}
