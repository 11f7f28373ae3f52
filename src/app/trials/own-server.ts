import { Refusal } from "../../core/errors.js";
import type { Override } from "../config/load.js";
import { usesPolicy } from "../config/presets.js";
import type { Config } from "../config/schema.js";
import type { Named } from "./fields.js";

/** Throws a `Refusal` if policies that differ would all be answered by the cell's one server, and compared with itself. */
export function requireOwnServers(policies: readonly Named[], configOf: (own: readonly Override[]) => Config): void {
  const heirs = policies
    .filter(({ overrides }) => !overrides.some(([key, value]) => key === "policy.url" || statesUrl(key, value)))
    .map(({ name, overrides }) => ({ name, config: configOf(overrides) }))
    .filter(({ config }) => usesPolicy(config) && config.policy.url !== undefined);
  if (new Set(heirs.map(({ config }) => JSON.stringify([config.policy.preset, config.serving]))).size <= 1) return;
  const names = heirs.map(({ name }) => `"${name}"`).join(" and ");
  const step = "Give each its own url under policies, or take policy.url out so that Pawl starts their servers.";
  throw new Refusal("badConfig", `${names} would all be served by the cell's policy.url. ${step}`);
}

const statesUrl = (key: string, value: unknown): boolean => key === "policy" && "url" in Object(value);
