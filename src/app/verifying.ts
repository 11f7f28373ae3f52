import type { ChatCall } from "../core/chat.js";
import type { Clock } from "../core/clock.js";
import type { Pixels } from "../core/pixels.js";
import type { Verifier } from "../core/verifier.js";
import { VlmVerifier } from "../evidence/verifier/vlm-verifier.js";
import { verifierPair } from "../evidence/verifier/window.js";
import type { Senses } from "../perception/senses.js";
import type { Config } from "./config/schema.js";
import { openChat } from "./open-chat.js";

/** For a skill with no preset, and in shadow: the rate of the published method. */
export const DEFAULT_RATE_HZ = 20;

export interface VerifyingParts {
  readonly config: Config;
  readonly clock: Clock;
  readonly senses: Pick<Senses, "feeds">;
  readonly pixels: Pixels;
  /** The preset's. */
  readonly rateHz?: number | undefined;
  tell(call: ChatCall): void;
}

/** Undefined without a model that sees, or without a camera. Calls no server yet, and may throw a `Refusal`. */
export function openVerifier({ config, clock, senses, pixels, rateHz, tell }: VerifyingParts): Verifier | undefined {
  const chat = openChat("verifier", config, clock, tell);
  if (!chat?.sees) return undefined;
  const cameras = senses.feeds.map(({ camera }) => camera);
  const feeds = verifierPair(cameras, config.verifier.sceneCamera).flatMap(
    (camera) => senses.feeds[cameras.indexOf(camera)] ?? [],
  );
  if (feeds.length === 0) return undefined;
  // Loading it at the first picture would stall the reflex while the arm moves. A failure shows then.
  import("sharp").catch(() => {});
  return new VlmVerifier({
    clock,
    chat,
    feeds,
    pixels,
    stepSeconds: 1 / (rateHz ?? DEFAULT_RATE_HZ),
    settings: config.verifier,
    health: config.evidence,
  });
}
