import type { Clock } from "../../core/clock.js";
import type { Exchange } from "../../core/news.js";
import type { Pixels } from "../../core/pixels.js";
import type { Preset } from "../preset.js";
import { type PolicySettings, ServedPolicy } from "../served-policy.js";
import { OpenpiClient } from "./client.js";

/** A policy behind an openpi server. */
export class OpenpiPolicy extends ServedPolicy {
  constructor(preset: Preset, settings: PolicySettings, pixels: Pixels, clock: Clock, tell?: (news: Exchange) => void) {
    super(new OpenpiClient(settings), preset, settings, pixels, clock, tell);
  }
}
