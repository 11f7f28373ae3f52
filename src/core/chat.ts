import type { GenericSchema } from "valibot";

export const CHAT_ROLES = ["planner", "verifier", "agent"] as const;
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
  /** An object whose fields are all required. The client describes it in the prompt, and checks the reply itself. */
  readonly schema: GenericSchema<unknown, T>;
}

export type NoAnswer = "unreachable" | "late" | "rejected" | "refused" | "truncated" | "blank" | "invalid" | "aborted";

/** `text` is the reply less any reasoning, to be sent back with an error. `why` is safe to log. */
export type ChatReply<T> =
  | { readonly value: T; readonly text: string; readonly noAnswer?: undefined }
  | { readonly noAnswer: NoAnswer; readonly why: string; readonly text?: string | undefined };

/** One role's language model. */
export interface Chat {
  /** The model's name, for people. */
  readonly label: string;
  /** Whether it may be sent pictures. */
  readonly sees: boolean;
  /** Never rejects, and settles within the role's deadline by the wall clock. */
  ask<T>(request: ChatRequest<T>, signal?: AbortSignal): Promise<ChatReply<T>>;
}
