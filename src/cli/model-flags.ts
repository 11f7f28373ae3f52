import { loadConfig } from "../app/config/load.js";
import type { Config } from "../app/config/schema.js";

export interface ModelFlags {
  readonly llmUrl?: string;
  readonly llmModel?: string;
}

/** The flags only fill in what the config leaves unset, so the key of a file's server goes to no other. */
export function withModelFlags(config: Config, flags: ModelFlags): Config {
  const given = Object.entries({ url: flags.llmUrl, model: flags.llmModel }).filter(([, value]) => value !== undefined);
  if (given.length === 0) return config;
  const checked = loadConfig(undefined, [["models", Object.fromEntries(given)]]).models;
  const models = { ...config.models };
  for (const key of ["url", "model"] as const) {
    models[key] ??= checked[key];
    if (checked[key] !== undefined && checked[key] !== models[key])
      process.stderr.write(`warning  --llm-${key} is not used, since the config sets models.${key}. Use --set.\n`);
  }
  return { ...config, models };
}
