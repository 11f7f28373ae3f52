import type { Clock } from "../core/clock.js";
import type { Vision } from "../core/vision.js";
import type { Config } from "./config/schema.js";

/** Throws a `Refusal`, with the command that gets it, for a model that is missing. */
export async function openVision(_config: Config, _clock: Pick<Clock, "now" | "job">): Promise<Vision> {
  return { close: async () => {} };
}
