export const REPLY_FORMATS = ["json_schema", "json_object", "text"] as const;
export const TOKEN_FIELDS = ["max_tokens", "max_completion_tokens"] as const;

/** One role's share of the config section `models`, which documents each key. */
export interface ChatSettings {
  readonly url: string;
  readonly model?: string | undefined;
  readonly apiKey?: string | undefined;
  readonly sees: boolean;
  readonly deadlineSeconds: number;
  readonly maxTokens: number;
  readonly concurrency: number;
  readonly retries: number;
  readonly temperature: number;
  readonly reasoningEffort?: string | undefined;
  readonly format: (typeof REPLY_FORMATS)[number];
  readonly tokenField: (typeof TOKEN_FIELDS)[number];
}

/** Whether `/chat/completions` can be added to it. */
export function isBaseUrl(text: string): boolean {
  if (text.length > 2000 || !URL.canParse(text)) return false;
  const { protocol, username, password } = new URL(text);
  return (protocol === "http:" || protocol === "https:") && username + password === "" && !/[?#]/.test(text);
}
