import { loadConfig, type Override, overridesIn, parseOverride } from "../app/config/load.js";
import type { Config } from "../app/config/schema.js";
import type { CommonFlags } from "./common.js";

export * from "./common.js";

/** `shortcuts` maps config keys to the flags that stand for them; a flag that was not given changes nothing. */
export function configFrom(flags: CommonFlags, shortcuts: Readonly<Record<string, unknown>> = {}): Config {
  const given = overridesIn(shortcuts);
  const overrides: Override[] = [...(flags.set ?? []).map(parseOverride), ...given];
  return loadConfig(flags.config, overrides);
}
