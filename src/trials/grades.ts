import type { Progress, Rung } from "../core/progress.js";
import { type Interval, shareInterval } from "./statistics.js";

/** The first two are successes. */
export const GRADES = ["unaided", "assisted", "failed", "unknown", "error"] as const;
export type Grade = (typeof GRADES)[number];

/** An episode or a trial, as a report shows it. */
export interface Trial {
  /** Rows are paired by it. */
  readonly seed: number;
  readonly grade: Grade;
  readonly outcome: string | undefined;
  readonly seconds: number | undefined;
  /** What went wrong, if anything did. */
  readonly why: string | undefined;
  /** Its own page, from the report's folder. */
  readonly report: string | undefined;
}

/** The trials of one row. */
export interface Series {
  /** By axis, in the order of the report's columns. */
  readonly names: Readonly<Record<string, string | undefined>>;
  readonly trials: readonly Trial[];
}

export interface Grades {
  readonly unaided: number;
  readonly assisted: number;
  readonly failed: number;
  readonly unknown: number;
  readonly errors: number;
  readonly successInterval: Interval;
}

export const succeeded = ({ grade }: Pick<Trial, "grade">): boolean => grade === "unaided" || grade === "assisted";

export function countGrades(trials: readonly Pick<Trial, "grade">[]): Grades {
  const count = (wanted: Grade): number => trials.filter(({ grade }) => grade === wanted).length;
  return {
    unaided: count("unaided"),
    assisted: count("assisted"),
    failed: count("failed"),
    unknown: count("unknown"),
    errors: count("error"),
    successInterval: shareInterval(trials.filter(succeeded).length, trials.length),
  };
}

const HELPING: readonly Rung[] = ["putBack", "retry", "agent"];

/** Notices whether Pawl helped the policy. Taking the arm only to look at finished work is no help. */
export class Help {
  given = false;
  #tookArm = false;

  /** @param prompts whether the policy's prompt follows the pointer, so that a rollback tells it to try again. */
  constructor(private readonly prompts: boolean) {}

  hear(progress: Progress): void {
    if (progress.type === "recovery") {
      this.given ||= HELPING.includes(progress.rung);
      this.#tookArm ||= progress.rung === "betterLook";
    } else if (progress.type === "subgoal") {
      this.given ||= this.#tookArm;
    } else if (progress.type === "verdict") {
      this.given ||= this.prompts && progress.ruling.change === "rolledBack";
    }
  }
}
