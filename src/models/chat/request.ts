import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import type { ChatMessage, ChatPart, ChatRequest } from "../../core/chat.js";
import { type ChatSettings, REPLY_FORMATS } from "./settings.js";

/** What servers disagree on. */
export interface Dialect extends Pick<ChatSettings, "format" | "tokenField"> {
  readonly temperature: number | undefined;
}

/** What to try after a server has called a request bad, if anything is left. */
export function plainer(dialect: Dialect, complaint: string): Dialect | undefined {
  if (dialect.tokenField === "max_tokens" && /max_completion_tokens/.test(complaint) && /support/i.test(complaint))
    return { ...dialect, tokenField: "max_completion_tokens" };
  if (dialect.temperature !== undefined && /temperature/i.test(complaint))
    return { ...dialect, temperature: undefined };
  const format = REPLY_FORMATS[REPLY_FORMATS.indexOf(dialect.format) + 1];
  return format && { ...dialect, format };
}

/** In OpenAI's strict form. What JSON Schema cannot say is left to the check of the reply. */
function strictSchema({ schema }: ChatRequest<unknown>): JsonSchema {
  const { $schema: _, ...strict } = toJsonSchema(schema, {
    errorMode: "ignore",
    overrideSchema: ({ jsonSchema }) =>
      jsonSchema.properties
        ? { ...jsonSchema, required: Object.keys(jsonSchema.properties), additionalProperties: false }
        : undefined,
  });
  return strict;
}

function partOf(part: ChatPart): object {
  if (typeof part === "string") return { type: "text", text: part };
  const { buffer, byteOffset, byteLength } = part.jpeg;
  const url = `data:image/jpeg;base64,${Buffer.from(buffer, byteOffset, byteLength).toString("base64")}`;
  return { type: "image_url", image_url: { url } };
}

/** Text alone goes as one string, which is all that some servers take. */
const messageOf = ({ role, parts }: ChatMessage): object => ({
  role,
  content: parts.every((part) => typeof part === "string") ? parts.join("\n") : parts.map(partOf),
});

/** As every server gets them, whatever its dialect. */
export function messagesOf(request: ChatRequest<unknown>): object[] {
  // A server that enforces a schema does not always show it to the model.
  const form = `Reply with one JSON object and nothing else. Its JSON Schema: ${JSON.stringify(strictSchema(request))}`;
  const [first, ...rest] = request.messages;
  const messages: readonly ChatMessage[] =
    first?.role === "system"
      ? [{ role: "system", parts: [...first.parts, form] }, ...rest]
      : [{ role: "system", parts: [form] }, ...request.messages];
  return messages.map(messageOf);
}

export function bodyOf(request: ChatRequest<unknown>, settings: ChatSettings, dialect: Dialect): object {
  const schema = strictSchema(request);
  const formats = {
    json_schema: { type: "json_schema", json_schema: { name: request.name, strict: true, schema } },
    json_object: { type: "json_object" },
    text: undefined,
  };
  return {
    model: settings.model,
    messages: messagesOf(request),
    response_format: formats[dialect.format],
    [dialect.tokenField]: settings.maxTokens,
    temperature: dialect.temperature,
    reasoning_effort: settings.reasoningEffort,
  };
}
