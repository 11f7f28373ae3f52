// The configs of one `pawl eval`: one for each policy, and one for a reverse task.
import { Refusal } from "../../core/errors.js";
import { suggest } from "../../core/suggest.js";
import type { Override } from "../config/load.js";
import { loadPreset, presetFor, usesPolicy } from "../config/presets.js";
import type { Config } from "../config/schema.js";
import type { EvalPlan } from "./eval-file.js";
import { requireOwnServers } from "./own-server.js";

/** What a session can change between tasks. The cell, its limits and its witnesses are the same for all. */
const OWN_KEYS = ["policy", "serving", "schedule", "task.skill", "recovery.intervene"];

export interface Entrant {
  readonly name: string;
  readonly config: Config;
}

export interface Entrants {
  readonly policies: readonly Entrant[];
  readonly reverse: Config | undefined;
}

function checkReset({ reset }: EvalPlan, { cell }: Config): void {
  const ways = [reset.task, reset.command, reset.person].filter(Boolean).length;
  if (ways > 1 || (ways === 0 && cell.kind !== "embedded")) {
    const step = "Give one of --reset-task, --reset-command and --reset-by-person, or one under reset in the file.";
    throw new Refusal("badUsage", `The cell needs one way to be reset between trials. ${step}`);
  }
  if (reset.task === undefined && (reset.skill ?? reset.policy))
    throw new Refusal("badUsage", "reset.skill and reset.policy are for a reverse task. State reset.task.");
}

/** Throws a `Refusal`. @param configOf lays a policy's own overrides over the plan's. */
export function entrantsOf(plan: EvalPlan, configOf: (own: readonly Override[]) => Config): Entrants {
  for (const { name, overrides } of plan.policies) {
    const [shared] = overrides.find(([key]) => !OWN_KEYS.some((own) => `${key}.`.startsWith(`${own}.`))) ?? [];
    if (shared === undefined) continue;
    const step = `A policy may set only ${OWN_KEYS.join(", ")}. Move it to the file's own set.`;
    throw new Refusal("badConfig", `The policies share one cell, so "${name}" cannot set ${shared}. ${step}`);
  }
  requireOwnServers(plan.policies, configOf);
  const named = plan.policies.length > 0 ? plan.policies : [{ name: undefined, overrides: [] }];
  const policies = named.map(({ name, overrides }) => {
    const config = configOf(overrides);
    return { name: name ?? (usesPolicy(config) ? loadPreset(config.policy.preset).name : config.task.skill), config };
  });
  const { config } = policies[0] as Entrant;
  if (config.task.shadow) throw new Refusal("badConfig", "Trials have to move the arm. Turn task.shadow off.");
  checkReset(plan, config);

  const { task, skill, policy } = plan.reset;
  const chosen = plan.policies.find(({ name }) => name === policy);
  if (policy !== undefined && chosen === undefined) {
    const hint = suggest(
      policy,
      plan.policies.map(({ name }) => name),
    );
    throw new Refusal("badConfig", `reset.policy must name one of policies. ${hint}`);
  }
  // A reset is not being scored, so it gets all the help there is.
  const helped: Override[] = [["recovery.intervene", "recover"], ...(skill ? [["task.skill", skill] as const] : [])];
  const stated = task === undefined ? undefined : configOf([...(chosen?.overrides ?? []), ...helped]);
  const reverse = stated && { ...stated, policy: { ...stated.policy, prompt: undefined } };
  for (const each of [...policies.map((entrant) => entrant.config), reverse])
    if (each && usesPolicy(each)) presetFor(each);
  return { policies, reverse };
}
