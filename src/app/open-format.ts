import { lerobotFormat } from "../learn/demonstrations/lerobot.js";
import type { Format } from "../learn/format.js";
import { chatFormat } from "../learn/looks/chat.js";
import { type LookSettings, looksFormat } from "../learn/looks/format.js";
import { loadPreset, usesPolicy } from "./config/presets.js";
import type { Config } from "./config/schema.js";
import { lerobotSettings } from "./demonstrations.js";
import { DEFAULT_RATE_HZ } from "./verifying.js";

export const FORMAT_NAMES = ["looks", "chat", "lerobot"] as const;

/** The flags of `pawl collect` that a format reads. */
export interface FormatOrder {
  readonly format: (typeof FORMAT_NAMES)[number];
  readonly python?: string | undefined;
}

function lookSettings(config: Config): LookSettings {
  const rateHz = usesPolicy(config) ? loadPreset(config.policy.preset).actions.rateHz : DEFAULT_RATE_HZ;
  return { verifier: config.verifier, health: config.evidence, stepSeconds: 1 / rateHz };
}

interface Entry {
  /** Formats that cut an episode into the same thing can share a folder. */
  readonly holds: string;
  /** What befalls its episodes, unless the user says. */
  readonly disturb: string;
  open(config: Config, order: FormatOrder): Format;
}

export const FORMATS: Readonly<Record<FormatOrder["format"], Entry>> = {
  looks: { holds: "looks", disturb: "mixed", open: (config) => looksFormat(lookSettings(config)) },
  chat: { holds: "looks", disturb: "mixed", open: (config) => chatFormat(lookSettings(config)) },
  lerobot: {
    holds: "demonstrations",
    disturb: "none",
    open: (config, { python }) => lerobotFormat(lerobotSettings(config, python)),
  },
};

export const openFormat = (config: Config, order: FormatOrder): Format => FORMATS[order.format].open(config, order);
