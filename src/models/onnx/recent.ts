import { createHash } from "node:crypto";
import type { Rgb } from "../vision/picture.js";

/** Keeps the `most` results that were used last. */
export function recent<T>(most: number): (key: string, make: () => Promise<T>) => Promise<T> {
  const kept = new Map<string, T>();
  return async (key, make) => {
    const value = kept.get(key) ?? (await make());
    kept.delete(key);
    kept.set(key, value);
    if (kept.size > most) kept.delete(kept.keys().next().value as string);
    return value;
  };
}

export const keyOf = ({ width, data }: Rgb): string => `${width} ${createHash("sha256").update(data).digest("hex")}`;
