import { isBaseUrl, REPLY_FORMATS, TOKEN_FIELDS } from "../../../models/chat/settings.js";
import { isApiKey } from "../../../models/wire/endpoint.js";
import { boolean, choice, integer, number, optional, secret, text } from "../fields.js";

const server = (url: string, model: string, key: string) => ({
  url: secret(url, "a base URL such as http://localhost:8080/v1, with no query or password", isBaseUrl),
  model: optional(text({ doc: model })),
  apiKey: secret(key, "text in ASCII without spaces", isApiKey),
  // Sensitive, since a key is easily pasted here by mistake.
  apiKeyVariable: secret("An environment variable that holds the key instead.", "a variable's name", (name) =>
    /^[A-Za-z_]\w{0,200}$/.test(name),
  ),
});

const role = (deadlineSeconds: number, maxTokens: number) => ({
  enabled: boolean({ doc: "False leaves this role without a model.", default: true }),
  ...server("In place of `models.url`.", "In place of `models.model`.", "In place of `models.apiKey`."),
  sees: boolean({ doc: "Whether the model may be sent pictures.", default: true }),
  deadlineSeconds: number({
    doc: "The longest that a call takes by the wall clock, with all its tries.",
    default: deadlineSeconds,
    min: 0.05,
    max: 300,
  }),
  maxTokens: integer({ doc: "The longest reply, reasoning included.", default: maxTokens, min: 1, max: 100_000 }),
  concurrency: integer({ doc: "The most calls at once; others wait their turn.", default: 2, min: 1, max: 64 }),
  retries: integer({ doc: "Further tries when the server is busy or down.", default: 2, min: 0, max: 10 }),
  temperature: number({ doc: "Left out if the server rejects it.", default: 0, min: 0, max: 2 }),
  reasoningEffort: optional(text({ doc: "Sent as `reasoning_effort`, such as `none` or `low`." })),
  format: choice({
    doc: "The first `response_format` to try; a server that rejects it gets the next.",
    of: REPLY_FORMATS,
    default: "json_schema",
  }),
  tokenField: choice({
    doc: "The field that carries `maxTokens`. Pawl changes to the second if the server asks for it.",
    of: TOKEN_FIELDS,
    default: "max_tokens",
  }),
});

// A cell's agent asks one thing at a time. Over many cells, agent.maxConcurrentRequests binds.
const { concurrency: _, ...agent } = role(60, 2048);

export const models = {
  ...server(
    "An OpenAI-compatible [server](models.md), for each role that names none. There is no default.",
    "The model, for each role that names none. A server that has only one may need no name.",
    "Sent to `models.url` and nowhere else, and never logged.",
  ),
  planner: role(60, 2048),
  verifier: role(15, 512),
  chooser: role(30, 512),
  workflow: role(30, 1024),
  agent,
};
