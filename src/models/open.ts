import type { Clock } from "../core/clock.js";
import type { Exchange } from "../core/news.js";
import type { Pixels } from "../core/pixels.js";
import type { Policy } from "../core/policy.js";
import { Gr00tClient } from "./gr00t/client.js";
import { OpenpiPolicy } from "./openpi/policy.js";
import { OpenvlaClient } from "./openvla/client.js";
import type { Preset } from "./preset.js";
import { type PolicySettings, ServedPolicy } from "./served-policy.js";
import { VlaEvalClient } from "./vla-eval/client.js";
import type { Client } from "./wire/client.js";
import { SCHEMES } from "./wire/endpoint.js";

export type { PolicySettings };

/** Where a server of the preset's protocol that was started on this computer listens. */
export const localUrl = ({ protocol }: Pick<Preset, "protocol">, port: number): string =>
  `${SCHEMES[protocol][0]}://127.0.0.1:${port}`;

/** The preset's policy, over its protocol. Connects to nothing yet. Throws a `Refusal` for a bad URL, key or CA file. */
export function openPolicy(
  preset: Preset,
  settings: PolicySettings,
  pixels: Pixels,
  clock: Clock,
  tell?: (exchange: Exchange) => void,
): Policy {
  const over = (client: Client): Policy => new ServedPolicy(client, preset, settings, pixels, clock, tell);
  switch (preset.protocol) {
    case "openpi":
      return new OpenpiPolicy(preset, settings, pixels, clock, tell);
    case "openvla":
      return over(new OpenvlaClient(settings));
    case "gr00t":
      return over(new Gr00tClient(settings, preset.gr00t));
    case "vla-eval":
      return over(new VlaEvalClient(settings));
  }
}
