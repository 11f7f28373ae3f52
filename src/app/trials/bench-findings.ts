import { printable } from "../../core/words.js";
import { differencesIn } from "../../trials/differences.js";
import { trialOf } from "../../trials/episode.js";
import { labelOf, varyingAxes } from "../../trials/names.js";
import { type Row, summarise } from "../../trials/rows.js";
import { missesOf } from "../../trials/threshold.js";
import { loadPreset } from "../config/presets.js";
import { usesAgent } from "../open-agent.js";
import { chatSettings } from "../open-chat.js";
import type { BenchRow } from "./bench.js";
import type { Grid } from "./grid-file.js";
import type { Findings } from "./page.js";

export interface BenchSummary {
  /** In words, with stand-ins called so. */
  readonly policy: string;
  readonly agent: string | undefined;
  readonly rows: readonly Row[];
  readonly findings: Findings;
}

function policyOf({ names, config }: BenchRow): string {
  const { name, standIn } = loadPreset(config.policy.preset);
  return `${names.policy ?? name}${standIn ? " (a scripted stand-in, not a learned policy)" : ""}`;
}

/** Of the episodes that have been played. */
export function summariseBench(title: string, grid: Grid, played: readonly BenchRow[]): BenchSummary {
  const { firstSeed, episodes, threshold } = grid;
  const parts = played.map(({ names, results, folder }) => {
    const ordered = [...results].sort(([a], [b]) => a - b).map(([seed, result]) => ({ ...result, seed }));
    const trials = ordered.map((result) => ({
      ...trialOf(result, result.seed),
      report: folder?.linkTo(result.report),
    }));
    const row = summarise(names, ordered);
    const { disturbed, falseSuccesses, advances, falseAdvances, falseHolds, limitViolations, meanSeconds } = row;
    const counts = { disturbed, falseSuccesses, advances, falseAdvances, falseHolds, limitViolations, meanSeconds };
    return { row, series: { names, trials, counts } };
  });
  const series = parts.map((part) => part.series);
  const axes = varyingAxes(played.map(({ names }) => names));
  const driven = played.filter(({ names }) => names.policy !== undefined);
  const policy = [...new Set((driven.length > 0 ? driven : played).map(policyOf))].join("; ");
  const asking = played.find(({ config }) => usesAgent(config))?.config;
  const agent = asking && (chatSettings("agent", asking.models)?.model ?? "the server's model");
  const minds = [(driven.length > 0 || !asking) && `Policy: ${policy}.`, agent && `Agent: ${printable(agent)}.`];
  const findings: Findings = {
    title,
    command: "bench",
    facts: [`Seeds ${firstSeed} to ${firstSeed + episodes - 1}.`],
    warnings: ["Simulated, and scored by the simulator's truth.", ...minds.filter((mind) => typeof mind === "string")],
    misses: parts.flatMap(({ row, series }) =>
      missesOf(row, threshold).map((miss) => `${labelOf(series.names, axes)}: ${miss}.`),
    ),
    rows: series,
    differences: differencesIn(series),
  };
  return { policy, agent, rows: parts.map(({ row }) => row), findings };
}
