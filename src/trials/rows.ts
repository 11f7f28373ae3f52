import { type Combination, type EpisodeResult, trialOf } from "./episode.js";
import { countGrades, type Grades } from "./grades.js";
import { meanOf } from "./statistics.js";

/** The counts are by the simulator's truth; docs/embedded-cell.md defines each. */
export interface Row extends Combination, Grades {
  readonly episodes: number;
  readonly disturbed: number;
  readonly successes: number;
  readonly falseSuccesses: number;
  readonly advances: number;
  readonly falseAdvances: number;
  readonly falseHolds: number;
  readonly limitViolations: number;
  readonly reportedAchieved: number;
  readonly unnoticedSlips: number;
  /** For a workflow: the things that it reported placed, those that truly are, and the episodes where they differ. */
  readonly reportedCount?: number;
  readonly trueCount?: number;
  readonly wrongCounts?: number;
  readonly meanSeconds: number | null;
  readonly meanGoalSeconds: number | null;
  readonly worstSlipLatencyMs: number | null;
  readonly seeds: Readonly<
    Record<
      "failed" | "unconfirmed" | "falseSuccesses" | "falseAdvances" | "falseHolds" | "limitViolations" | "errors",
      readonly number[]
    > & { wrongCounts?: readonly number[] }
  >;
}

export function summarise(combination: Combination, results: readonly (EpisodeResult & { seed: number })[]): Row {
  const played = results.flatMap((result) =>
    "error" in result
      ? []
      : [
          {
            ...result.score,
            count: result.count ?? 0,
            seed: result.seed,
            seconds: result.seconds,
            achieved: result.outcome === "achieved",
          },
        ],
  );
  type Measure = (episode: (typeof played)[number]) => number | boolean | null | undefined;
  const total = (of: Measure) => played.reduce((sum, episode) => sum + Number(of(episode) ?? 0), 0);
  const seeds = (of: Measure) => played.filter(of).map(({ seed }) => seed);
  const latencies = played.flatMap(({ slipLatencySeconds }) => slipLatencySeconds ?? []);
  const miscounted = combination.workflow === undefined ? undefined : seeds((e) => e.count !== e.placed);
  return {
    ...combination,
    episodes: results.length,
    disturbed: total((e) => e.disturbed),
    successes: total((e) => e.success),
    falseSuccesses: total((e) => e.achieved && !e.success),
    advances: total((e) => e.advances),
    falseAdvances: total((e) => e.falseAdvances),
    falseHolds: total((e) => e.falseHolds),
    limitViolations: total((e) => e.limitViolations),
    ...countGrades(results.map((result) => trialOf(result, result.seed))),
    reportedAchieved: total((e) => e.achieved),
    unnoticedSlips: total((e) => e.unnoticedSlips),
    ...(miscounted && {
      reportedCount: total((e) => e.count),
      trueCount: total((e) => e.placed),
      wrongCounts: miscounted.length,
    }),
    meanSeconds: meanOf(played.map(({ seconds }) => seconds)),
    meanGoalSeconds: meanOf(played.flatMap(({ goalSeconds }) => goalSeconds ?? [])),
    worstSlipLatencyMs: latencies.length > 0 ? Math.round(1000 * latencies.reduce((a, b) => Math.max(a, b))) : null,
    seeds: {
      failed: seeds((e) => !e.success),
      unconfirmed: seeds((e) => e.success && !e.achieved),
      falseSuccesses: seeds((e) => e.achieved && !e.success),
      falseAdvances: seeds((e) => e.falseAdvances),
      falseHolds: seeds((e) => e.falseHolds),
      limitViolations: seeds((e) => e.limitViolations),
      errors: results.filter((result) => "error" in result).map(({ seed }) => seed),
      ...(miscounted && { wrongCounts: miscounted }),
    },
  };
}
