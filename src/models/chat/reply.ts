import * as v from "valibot";
import type { ChatReply, ChatRequest, Tokens } from "../../core/chat.js";

const count = v.fallback(v.pipe(v.number(), v.safeInteger(), v.minValue(0)), 0);
const Usage = v.object({ usage: v.object({ prompt_tokens: count, completion_tokens: count }) });

const Part = v.object({ type: v.string(), text: v.optional(v.string()) });
const Choice = v.object({
  finish_reason: v.nullish(v.string()),
  message: v.object({ content: v.nullish(v.union([v.string(), v.array(Part)])), refusal: v.nullish(v.string()) }),
});
const Completion = v.object({ choices: v.tuple([Choice]) });

export function tokensOf(completion: unknown): Tokens {
  const usage = v.safeParse(Usage, completion);
  const { prompt_tokens = 0, completion_tokens = 0 } = usage.success ? usage.output.usage : {};
  return { promptTokens: prompt_tokens, completionTokens: completion_tokens };
}

/** A chat template may have opened the block itself, and a model may never close it. */
function lessReasoning(content: string): string {
  const after = content.split(/<\/(?:think|thinking|reasoning)>|\[\/think\]/i).at(-1) ?? "";
  return (after.split(/<(?:think|thinking|reasoning)>|\[think\]/i)[0] ?? "").trim();
}

/** The whole text, or the one fenced block that ends it. JSON amid prose may be only a thought, so it is not taken. */
function jsonIn(text: string): unknown {
  const [, fenced, after] = text.split("```");
  const isFenced = !text.startsWith("{") && after === "" && text.endsWith(`${fenced}\`\`\``);
  try {
    return JSON.parse(isFenced ? (fenced as string).replace(/^json/i, "") : text);
  } catch {
    return undefined;
  }
}

/** `why` may quote the server. */
export function readReply<T>(completion: unknown, { schema, words = {} }: ChatRequest<T>): ChatReply<T> {
  const parsed = v.safeParse(Completion, completion, { abortEarly: true });
  if (!parsed.success) return { noAnswer: "invalid", why: "the server's reply is not a chat completion" };
  const [{ finish_reason: finish, message }] = parsed.output.choices;
  if (message.refusal) return { noAnswer: "refused", why: `the model refused: ${message.refusal}` };
  const parts = typeof message.content === "string" ? [{ type: "text", text: message.content }] : message.content;
  const text = lessReasoning((parts ?? []).map((part) => (part.type === "text" ? (part.text ?? "") : "")).join(""));
  if (finish === "length") return { noAnswer: "truncated", why: "the reply was cut off at the token limit", text };
  if (finish == null) return { noAnswer: "truncated", why: "the server does not say that the reply is finished", text };
  if (finish !== "stop") return { noAnswer: "refused", why: `the server ended the reply: ${finish}` };
  if (text === "") return { noAnswer: "blank", why: "the reply is blank, or nothing but reasoning" };

  const word = text.toLowerCase().replace(/\.$/, "");
  if (Object.hasOwn(words, word)) return { value: words[word] as T, text };
  const json = jsonIn(text);
  if (json === undefined) return { noAnswer: "invalid", why: "the reply is not one JSON object", text };
  const checked = v.safeParse(schema, json, { abortEarly: true });
  if (checked.success) return { value: checked.output, text };
  const [issue] = checked.issues;
  return { noAnswer: "invalid", why: `${v.getDotPath(issue) ?? "the reply"}: ${issue.message}`, text };
}
