import { CHAT_ROLES, type Chat, type ChatCall, type ChatRole } from "../core/chat.js";
import { NO_CELL } from "../core/clock.js";
import { Refusal } from "../core/errors.js";
import { ChatClient } from "../models/chat/client.js";
import type { ChatSettings } from "../models/chat/settings.js";
import { isApiKey } from "../models/wire/endpoint.js";
import type { Config } from "./config/schema.js";

type Models = Config["models"];

function keyOf({ apiKey, apiKeyVariable }: Pick<Models, "apiKey" | "apiKeyVariable">, where: string) {
  if (apiKey !== undefined || apiKeyVariable === undefined) return apiKey;
  const key = process.env[apiKeyVariable]?.trim() ?? "";
  if (isApiKey(key)) return key;
  throw new Refusal("badApiKey", `The variable that ${where}.apiKeyVariable names holds no API key. Export it.`);
}

const baseOf = (url: string): string => new URL(url).href.replace(/\/$/, "");

/** Undefined for a role with no model. Throws a `Refusal` for a model with no server, or a key that is missing. */
export function chatSettings(role: ChatRole, models: Models): ChatSettings | undefined {
  const own = models[role];
  if (!own.enabled) return undefined;
  const url = own.url ?? models.url;
  if (url === undefined) {
    const sharedIsUsed = CHAT_ROLES.some((other) => models[other].url !== undefined);
    if (own.model === undefined && (models.model === undefined || sharedIsUsed)) return undefined;
    throw new Refusal("noModelUrl", `The ${role}'s model has no server. Give --llm-url, or set models.url.`);
  }
  const shared = models.url !== undefined && baseOf(url) === baseOf(models.url);
  const apiKey = keyOf(own, `models.${role}`) ?? (shared ? keyOf(models, "models") : undefined);
  return { concurrency: 1, ...own, url: baseOf(url), model: own.model ?? models.model, apiKey };
}

/** Calls no server yet. Without a cell there is no `clock`. `tell` hears of each finished call. */
export function openChat(
  role: ChatRole,
  { models }: Pick<Config, "models">,
  clock = NO_CELL,
  tell?: (call: ChatCall) => void,
): Chat | undefined {
  const settings = chatSettings(role, models);
  return settings && new ChatClient(role, settings, clock, tell);
}
