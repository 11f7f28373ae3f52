import { createHash } from "node:crypto";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { loadPreset } from "../config/presets.js";
import type { Config } from "../config/schema.js";
import { knownPart } from "../config/stored.js";
import { RELEASE } from "../release.js";

const PAWL = resolve(fileURLToPath(new URL("../../..", import.meta.url)));

/**
 * Tells a row's settings from any others, so that a resumed run never mixes two. It leaves out secrets and servers'
 * addresses, what only concerns output, and where Pawl and the user's `folder` lie.
 */
export function fingerprint(config: Config, folder: string, more: unknown): string {
  const { log: _, recording: __, console: ___, ...rest } = config;
  const embedded = { ...config.embedded, seed: undefined, hangSeconds: undefined };
  const all = [RELEASE, knownPart({ ...rest, embedded }), loadPreset(config.policy.preset), more];
  const homes = [folder, PAWL].sort((a, b) => b.length - a.length).map((home) => `${home}/`);
  const text = JSON.stringify(all, (_, value) => {
    const home = typeof value === "string" && homes.find((each) => value.startsWith(each));
    return home ? value.slice(home.length) : value;
  });
  return createHash("sha256").update(text).digest("hex").slice(0, 10);
}
