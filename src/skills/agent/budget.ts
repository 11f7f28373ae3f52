import type { ChatMessage, Tokens } from "../../core/chat.js";
import { Obstacle } from "../../core/skills.js";

/** For a server that counts nothing. */
const CHARACTERS_PER_TOKEN = 3;
const TOKENS_PER_PICTURE = 300;

const estimate = (parts: ChatMessage["parts"]): number =>
  parts.reduce<number>(
    (sum, part) => sum + (typeof part === "string" ? part.length / CHARACTERS_PER_TOKEN : TOKENS_PER_PICTURE),
    0,
  );

/** What one task may spend on the model. Corrections and abandoned requests count too. */
export class Budget {
  #requests = 0;
  #tokens = 0;

  constructor(private readonly settings: { readonly maxRequests: number; readonly maxTokens: number }) {}

  renew(): void {
    this.#requests = 0;
    this.#tokens = 0;
  }

  /** Takes one request, or throws an `Obstacle`. */
  take(): void {
    const { maxRequests, maxTokens } = this.settings;
    const spent = (what: string, key: string) =>
      new Obstacle("modelBudgetSpent", `the agent's ${what} are spent (agent.${key})`);
    if (this.#requests >= maxRequests) throw spent(`${maxRequests} requests`, "maxRequests");
    if (this.#tokens >= maxTokens) throw spent(`${maxTokens} tokens`, "maxTokens");
    this.#requests += 1;
  }

  charge(messages: readonly ChatMessage[], reply: { text?: string | undefined; tokens?: Tokens }): void {
    const counted = (reply.tokens?.promptTokens ?? 0) + (reply.tokens?.completionTokens ?? 0);
    this.#tokens += counted || estimate([...messages.flatMap(({ parts }) => parts), reply.text ?? ""]);
  }
}
