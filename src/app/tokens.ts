import type { ChatRole, Tokens } from "../core/chat.js";
import type { NewsSource } from "../core/news.js";

export type Usage = Partial<Record<ChatRole, Tokens & { readonly calls: number; readonly unanswered: number }>>;

/** Gives the function that tells, by role, what the models have cost since; undefined if none was called. */
export function countTokens(source: NewsSource): () => Usage | undefined {
  let usage: Usage | undefined;
  source.onNews((news) => {
    if (news.type !== "chat") return;
    const { calls = 0, unanswered = 0, promptTokens = 0, completionTokens = 0 } = usage?.[news.role] ?? {};
    usage = {
      ...usage,
      [news.role]: {
        calls: calls + 1,
        unanswered: unanswered + (news.noAnswer ? 1 : 0),
        promptTokens: promptTokens + news.promptTokens,
        completionTokens: completionTokens + news.completionTokens,
      },
    };
  });
  return () => usage;
}
