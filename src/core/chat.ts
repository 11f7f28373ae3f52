import type { GenericSchema } from "valibot";

export const CHAT_ROLES = ["planner", "verifier", "chooser", "workflow", "agent"] as const;
export type ChatRole = (typeof CHAT_ROLES)[number];

export type ChatPart = string | { readonly jpeg: Uint8Array };

export interface ChatMessage {
  readonly role: "system" | "user" | "assistant";
  /** Pictures go in a user's message only. */
  readonly parts: readonly ChatPart[];
}

export interface ChatRequest<T> {
  readonly messages: readonly ChatMessage[];
  /** Names the schema to the server. */
  readonly name: string;
  /** An object. The client describes it with every field required, and checks the reply itself. */
  readonly schema: GenericSchema<unknown, T>;
  /** What a reply of just one of these lower-case words stands for, from a model that writes no JSON. */
  readonly words?: Readonly<Record<string, T>> | undefined;
}

export type NoAnswer = "unreachable" | "late" | "rejected" | "refused" | "truncated" | "blank" | "invalid" | "aborted";

/** `text` is the reply less any reasoning, to be sent back with an error. `why` is safe to log. */
export type ChatReply<T> =
  | { readonly value: T; readonly text: string; readonly noAnswer?: undefined }
  | { readonly noAnswer: NoAnswer; readonly why: string; readonly text?: string | undefined };

/** As the server counts them; zero where it does not. */
export interface Tokens {
  readonly promptTokens: number;
  readonly completionTokens: number;
}

/** One finished call to a language model, without its prompt, its pictures or its server's address. */
export interface ChatCall extends Tokens {
  readonly type: "chat";
  readonly at: number;
  readonly role: ChatRole;
  readonly model: string;
  readonly name: string;
  /** In the cell's time. */
  readonly seconds: number;
  readonly pictures: number;
  /** The start of the reply, less any reasoning. */
  readonly text?: string | undefined;
  readonly noAnswer?: NoAnswer | undefined;
  readonly why?: string | undefined;
}

/** One role's language model. */
export interface Chat {
  /** The model's name, for people. */
  readonly label: string;
  /** Whether it may be sent pictures. It turns false once the server has rejected a request for having some. */
  readonly sees: boolean;
  /** Never rejects, and settles within the role's deadline by the wall clock. */
  ask<T>(request: ChatRequest<T>, signal?: AbortSignal): Promise<ChatReply<T>>;
}

/** Lets only so many calls run at once. */
export interface Turnstile {
  /** Rejects if the signal aborts before the work's turn. */
  run<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T>;
}
