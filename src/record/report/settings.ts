import { clip } from "./shapes.js";

/** A recorded config, by dotted key, each value as JSON. */
export type Settings = ReadonlyMap<string, string>;

const MAX_KEYS = 2000;
const MAX_DEPTH = 8;
/** The key under which a config past the limits says so. */
const MORE = "…";

const isPlain = (value: unknown): boolean => typeof value !== "object" || value === null;

export function flatten(config: object): Settings {
  const settings = new Map<string, string>();
  const walk = (value: unknown, path: readonly string[]): void => {
    if (settings.size >= MAX_KEYS || path.length > MAX_DEPTH) {
      settings.set(MORE, `keys past the first ${MAX_KEYS}, or over ${MAX_DEPTH} deep, are left out`);
    } else if (isPlain(value) || (Array.isArray(value) && value.every(isPlain))) {
      settings.set(clip(path.join("."), 300), clip(JSON.stringify(value), 2000));
    } else {
      for (const [key, inner] of Object.entries(value as object)) walk(inner, [...path, key]);
    }
  };
  walk(config, []);
  return settings;
}

/** Text is shown without its quotes. */
export const unquoted = (json: string): string => json.replace(/^"(.*)"$/s, "$1");
