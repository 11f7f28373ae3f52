import type { Clock } from "../core/clock.js";
import type { Exchange } from "../core/news.js";
import type { Pixels } from "../core/pixels.js";
import type { Policy } from "../core/policy.js";
import { OpenpiPolicy, type OpenpiSettings as PolicySettings } from "./openpi/policy.js";
import type { Preset } from "./preset.js";

export type { PolicySettings };

/** Where a server of the preset's protocol that was started on this computer listens. */
export const localUrl = (_preset: Preset, port: number): string => `ws://127.0.0.1:${port}`;

/** The preset's policy, over its protocol. Connects to nothing yet. Throws a `Refusal` for a bad URL or key. */
export function openPolicy(
  preset: Preset,
  settings: PolicySettings,
  pixels: Pixels,
  clock: Clock,
  tell?: (exchange: Exchange) => void,
): Policy {
  return new OpenpiPolicy(preset, settings, pixels, clock, tell);
}
