// From a grid's axes to its rows, each with a config that has been checked.
import { Refusal } from "../../core/errors.js";
import type { WorkflowOrder } from "../../core/workflow.js";
import { checkSettings } from "../../sim/settings.js";
import type { Combination } from "../../trials/episode.js";
import { type Override, overridesIn } from "../config/load.js";
import { loadPreset, usesPolicy } from "../config/presets.js";
import type { Config } from "../config/schema.js";
import { lackOfModel, usesAgent } from "../open-agent.js";
import { chatSettings } from "../open-chat.js";
import { readWorkflow } from "../open-workflow.js";
import { fingerprint } from "./fingerprint.js";
import type { Grid } from "./grid-file.js";
import { requireOwnServers } from "./own-server.js";
import type { Suite } from "./suite.js";

const MAX_ROWS = 1000;
const MAX_EPISODES = 1_000_000;

export interface GridRow {
  readonly names: Combination;
  readonly config: Config;
  readonly order: WorkflowOrder | undefined;
  /** With all that the grid changes in the suite's own cell. */
  readonly suite: (Suite & { readonly overrides: readonly Override[] }) | undefined;
  /** It changes with whatever would change the row's episodes. */
  readonly print: string;
}

/** Throws a `Refusal` for a config that the embedded cell cannot play. */
export function checkPlayable(config: Config): void {
  if (config.cell.kind !== "embedded")
    throw new Refusal(
      "notEmbedded",
      "Only the embedded cell plays by itself. Use a file with cell.kind: embedded; on a real cell, see pawl eval.",
    );
  checkSettings(config);
  const lack = usesAgent(config) && lackOfModel(config);
  if (lack) throw new Refusal("skillCannot", lack);
  loadPreset(config.policy.preset);
}

type Choice<Axes> = { readonly [K in keyof Axes]: (Axes[K] & readonly unknown[])[number] | undefined };

/** Every way to take one value from each axis. Throws a `Refusal` before it lists too many. */
function product<Axes extends Record<string, readonly unknown[] | undefined>>(axes: Axes, gates: number) {
  const count = Object.values(axes).reduce((all, values) => all * (values?.length ?? 1), gates);
  if (count > MAX_ROWS)
    throw new Refusal("gridTooLarge", `The grid has ${count} rows, and the limit is ${MAX_ROWS}. Split it.`);
  return Object.entries(axes).reduce<object[]>(
    (rows, [key, values]) => rows.flatMap((row) => (values ?? [undefined]).map((value) => ({ ...row, [key]: value }))),
    [{}],
  ) as Choice<Axes>[];
}

/**
 * Reads every row's config, so that bad input is refused before any episode runs. A baseline runs the policy alone, so
 * it has no row under another skill; and a skill that needs no policy has one row for them all.
 * @param configOf lays a row's own overrides over the grid's.
 */
export async function rowsOf(grid: Grid, configOf: (own: readonly Override[]) => Config): Promise<GridRow[]> {
  const { scenes, suites, layouts, disturbances, variants, movers, policies, gates, inputs } = grid;
  const worlds = scenes || suites ? [...(scenes ?? []), ...(suites ?? [])] : undefined;
  const axes = {
    world: worlds,
    layout: layouts,
    disturb: disturbances,
    variant: variants,
    mover: movers,
    policy: policies,
  };
  requireOwnServers(policies ?? [], configOf);
  const rows = new Map<string, GridRow>();
  for (const { world, layout, disturb, variant, mover, policy } of product(axes, gates.length)) {
    const suite = typeof world === "object" ? world : undefined;
    const own = [
      ...(policy?.overrides ?? []),
      ...(variant?.overrides ?? []),
      ...overridesIn({ "task.skill": mover?.skill }),
    ];
    const laid = {
      "embedded.scene": world,
      "embedded.layout": layout,
      "embedded.disturb": disturb?.replaceAll("+", ","),
    };
    const config = configOf([...own, ...(suite ? [] : overridesIn(laid))]);
    checkPlayable(config);
    if (gates.includes("vlm") && !chatSettings("verifier", config.models)?.sees)
      throw new Refusal(
        "noVerifier",
        "--gate vlm needs a model that sees. Give --llm-url, or set models.verifier.url.",
      );
    const order = mover?.workflow && { file: mover.workflow.file, inputs };
    if (order && suite)
      throw new Refusal("badUsage", `The suite ${suite.name} runs no workflow. Give it its own grid.`);
    const graph = order && (await readWorkflow(order, config));

    const { embedded, task } = config;
    const played = suite && { ...suite, overrides: [...grid.overrides, ...own] };
    const print = fingerprint(config, grid.folder, [graph?.source, suite?.command]);
    for (const gate of gates.filter((name) => name === "evidence" || (!order && task.skill === "policy"))) {
      const names = {
        scene: suite?.name ?? embedded.scene,
        layout: embedded.layout,
        disturb: disturb ?? embedded.disturb,
        variant: variant?.name,
        gate,
        skill: task.skill,
        workflow: mover?.workflow?.name,
        policy: usesPolicy(config) ? (policy?.name ?? loadPreset(config.policy.preset).name) : undefined,
      };
      const key = JSON.stringify(names);
      if (!rows.has(key)) rows.set(key, { names, config, order, suite: played, print });
    }
  }
  const found = [...rows.values()];
  if (gates.some((gate) => !found.some(({ names }) => names.gate === gate))) {
    const step = "Give --skill or --workflow only with --gate evidence, or add the skill policy.";
    throw new Refusal("badUsage", `The baselines run the policy alone. ${step}`);
  }
  if (found.length * grid.episodes > MAX_EPISODES)
    throw new Refusal("gridTooLarge", `The grid has over ${MAX_EPISODES} episodes, which is the limit. Split it.`);
  return found;
}
