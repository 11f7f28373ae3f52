import type { Clock } from "../core/clock.js";
import type { News } from "../core/news.js";
import type { Pixels } from "../core/pixels.js";
import type { Vision } from "../core/vision.js";
import type { Senses } from "../perception/senses.js";
import type { Config } from "./config/schema.js";
import type { Things } from "./things.js";

/** What the stages of perception are built from. */
export interface Seeing {
  readonly config: Config;
  readonly clock: Clock;
  readonly senses: Senses;
  readonly pixels: Pixels;
  readonly vision: Vision;
  readonly things: Things;
  readonly tell: (news: News) => void;
}
