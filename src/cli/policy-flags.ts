// The policies of `pawl bench` and `pawl eval`, as their flags change them.
import { parse } from "node:path";
import type { Override } from "../app/config/load.js";
import type { Named } from "../app/trials/fields.js";
import { Refusal } from "../core/errors.js";

export const policyOf = (preset: string): Named => ({
  name: parse(preset).name,
  overrides: [["policy.preset", preset]],
});

/** A flag outranks a policy's own entry. Throws a `Refusal` for policies that could not be told apart. */
export function withFlags(policies: readonly Named[], flagged: readonly Override[]): Named[] {
  if (new Set(policies.map(({ name }) => name)).size < policies.length)
    throw new Refusal("badUsage", "Two presets have the same name. Name each under policies, in a file.");
  if (policies.length > 1 && flagged.some(([key]) => key === "policy.url"))
    throw new Refusal("badUsage", "--policy-url is one policy's server. Give each its url in a file.");
  return policies.map(({ name, overrides }) => ({ name, overrides: [...overrides, ...flagged] }));
}
