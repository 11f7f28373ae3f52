import type { Clock } from "../core/clock.js";
import type { Exchange } from "../core/news.js";
import type { Pixels } from "../core/pixels.js";
import type { Policy } from "../core/policy.js";
import { Gr00tClient } from "./gr00t/client.js";
import { OpenpiClient } from "./openpi/client.js";
import { OpenvlaClient } from "./openvla/client.js";
import type { Preset, Protocol } from "./preset.js";
import { type PolicySettings, ServedPolicy } from "./served-policy.js";
import { VlaEvalClient } from "./vla-eval/client.js";
import type { Client } from "./wire/client.js";
import { type EndpointSettings, SCHEMES } from "./wire/endpoint.js";

export type { PolicySettings };

const CLIENTS: Readonly<Record<Protocol, new (settings: EndpointSettings, form: Preset["gr00t"]) => Client>> = {
  openpi: OpenpiClient,
  openvla: OpenvlaClient,
  gr00t: Gr00tClient,
  "vla-eval": VlaEvalClient,
};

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
  return new ServedPolicy(new CLIENTS[preset.protocol](settings, preset.gr00t), preset, settings, pixels, clock, tell);
}
