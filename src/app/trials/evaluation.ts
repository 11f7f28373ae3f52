import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import * as v from "valibot";
import { Refusal } from "../../core/errors.js";
import { readVersioned, writeWhole } from "../../learn/files.js";
import { differencesIn } from "../../trials/differences.js";
import { countGrades, GRADES, type Grades, succeeded } from "../../trials/grades.js";
import { type TrialResult, type Turn, turnsOf } from "../../trials/night.js";
import { meanOf } from "../../trials/statistics.js";
import { loadPreset, usesPolicy } from "../config/presets.js";
import type { Entrant } from "./entrants.js";
import type { EvalPlan } from "./eval-file.js";
import { fingerprint } from "./fingerprint.js";
import type { Findings } from "./page.js";
import { reportOn } from "./play-episode.js";
import { outcome, pageName } from "./results.js";
import { RowFolder } from "./row-folder.js";

const STOP_VERSION = 1;

const trialResult: v.GenericSchema<unknown, TrialResult> = v.object({
  grade: v.picklist(GRADES),
  outcome,
  seconds: v.number(),
  startedAt: v.string(),
  why: v.optional(v.string()),
  truth: v.optional(v.nullable(v.boolean())),
  recording: v.optional(v.pipe(v.string(), v.regex(/^[\d-]+\.mcap$/))),
  report: pageName,
});

export interface EvalRow extends Grades {
  readonly policy: string;
  readonly trials: number;
  readonly successes: number;
  readonly meanSeconds: number | null;
  /** Where a simulator can say: the trials whose grade is as its truth, and the successes that are none. */
  readonly agreed: number | undefined;
  readonly falseSuccesses: number | undefined;
}

interface Column extends Entrant {
  readonly folder: RowFolder<TrialResult>;
  /** By round. */
  readonly results: Map<number, TrialResult>;
}

const agrees = (result: TrialResult): boolean =>
  result.truth ? succeeded(result) : result.truth === false && ["failed", "error"].includes(result.grade);

function rowOf({ name: policy, results }: Column): EvalRow {
  const all = [...results.values()];
  const known = all.filter(({ truth }) => typeof truth === "boolean");
  const among = (test: (result: TrialResult) => boolean) => (known.length > 0 ? known.filter(test).length : undefined);
  return {
    policy,
    trials: all.length,
    successes: all.filter(succeeded).length,
    ...countGrades(all),
    meanSeconds: meanOf(all.map(({ seconds }) => seconds)),
    agreed: among(agrees),
    falseSuccesses: among((result) => succeeded(result) && !result.truth),
  };
}

/** The folder of one `pawl eval`: its trials so far, and any stop that ended them. */
export class Evaluation {
  readonly #columns: readonly Column[];
  readonly #stopFile: string;

  /** Reads what earlier runs left. */
  constructor(
    root: string,
    private readonly plan: EvalPlan,
    policies: readonly Entrant[],
  ) {
    this.#stopFile = join(root, "stop.json");
    this.#columns = policies.map(({ name, config }) => {
      const seed = config.cell.kind === "embedded" ? config.embedded.seed : undefined;
      const print = fingerprint(config, plan.folder, [plan.task, plan.until, plan.reset.check, seed]);
      const folder = new RowFolder(root, { policy: name }, print, trialResult);
      folder.create();
      const results = new Map<number, TrialResult>();
      for (let round = 1; round <= plan.trials; round++) {
        const result = folder.read(round);
        if (result) results.set(round, result);
      }
      return { name, config, folder, results };
    });
  }

  get folders(): string[] {
    return this.#columns.map(({ folder }) => folder.path);
  }

  /** What a change of the task or the settings has left out of the count. */
  get superseded(): string[] {
    const others = this.#columns.flatMap(({ folder }) => folder.namesakes());
    return [...new Set(others)]
      .filter((path) => !this.folders.includes(path))
      .map((path) => `The trials in ${basename(path)} had another task or other settings, and are not counted.`);
  }

  turnsLeft(orErred: boolean): Turn[] {
    return turnsOf(this.#columns.length, this.plan.trials).filter(({ policy, round }) => {
      const result = this.#columns[policy]?.results.get(round);
      return result === undefined || (orErred && result.grade === "error");
    });
  }

  keep({ policy, round }: Turn, result: TrialResult): void {
    const { folder, results } = this.#columns[policy] as Column;
    results.set(round, result);
    folder.write(round, result);
  }

  /** So that no restart, by a script or by systemd, moves the arm. */
  keepStop(message: string): void {
    writeWhole(this.#stopFile, [JSON.stringify({ version: STOP_VERSION, message })]);
  }

  /** Throws a `Refusal` while a stop is kept, unless a person clears it. */
  passStop(clear: boolean): void {
    if (clear) rmSync(this.#stopFile, { force: true });
    if (!existsSync(this.#stopFile)) return;
    const step = "Check the cell, and then add --clear-stop.";
    const { message } = readVersioned(this.#stopFile, STOP_VERSION, v.object({ message: v.string() }), step);
    throw new Refusal("stopped", `These trials were halted: ${message} ${step}`);
  }

  /** Draws the pages that are still to be drawn. That takes the reflex's thread, so the cell must be closed. */
  async drawFailures(): Promise<void> {
    for (const [policy, { folder, results }] of this.#columns.entries()) {
      for (const [round, result] of results) {
        if (result.why === undefined || result.recording === undefined || result.report) continue;
        const report = await reportOn(join(folder.path, result.recording), folder.path);
        if (report) this.keep({ policy, round }, { ...result, report });
      }
    }
  }

  summary(title: string, halt: string | undefined): { rows: EvalRow[]; findings: Findings } {
    const { plan } = this;
    const rows = this.#columns.map(rowOf);
    const series = this.#columns.map(({ name, results, folder }, index) => {
      const { agreed, falseSuccesses, meanSeconds } = rows[index] as EvalRow;
      const trials = [...results]
        .sort(([a], [b]) => a - b)
        .map(([seed, { grade, outcome, seconds, why, report }]) => ({
          seed,
          grade,
          outcome,
          seconds,
          why,
          report: folder.linkTo(report),
        }));
      return { names: { policy: name }, trials, counts: { agreed, falseSuccesses, meanSeconds } };
    });
    const standIns = this.#columns.filter(
      ({ config }) => usesPolicy(config) && loadPreset(config.policy.preset).standIn,
    );
    const left = this.turnsLeft(false).length;
    const warnings = [
      this.#columns[0]?.config.cell.kind === "embedded" && "Simulated.",
      standIns.length > 0 &&
        `Scripted stand-ins, not learned policies: ${standIns.map(({ name }) => name).join(", ")}.`,
      !plan.reset.check && "Nothing checked that the goal was false before each trial.",
      left > 0 && `${left} of ${plan.trials * rows.length} trials have not run.`,
      ...this.superseded,
    ];
    const findings: Findings = {
      title,
      command: "eval",
      facts: [...(plan.task ? [`Task: ${plan.task}`] : []), `${plan.trials} rounds, scored by the gate.`],
      warnings: warnings.filter((warning) => typeof warning === "string"),
      misses: halt === undefined ? [] : [halt],
      rows: series,
      differences: differencesIn(series),
    };
    return { rows, findings };
  }
}
