import type { Claim, Ruling, Verdict } from "../../core/claims.js";
import { formatEffect, type Subgoal } from "../../core/effects.js";
import type { Outcome, Progress } from "../../core/progress.js";
import type { Trigger } from "../../core/reflex.js";
import type { ReflexSettings } from "../../robot/reflex/settings.js";
import type { Cause } from "../../task/run.js";
import { type Gap, rounded } from "./gaps.js";
import type { Intervention } from "./guard-audit.js";

export interface AuditVerdict extends Pick<Ruling, "subgoal" | "verdict" | "basis" | "change" | "pointer"> {
  readonly at: number;
  /** When the newest observation behind it was sensed. */
  readonly lookedAt: number;
  readonly effect: string;
  readonly claims: readonly Pick<Claim, "witness" | "stance" | "reason">[];
}

/** Every time is in seconds since the bag's first joint sample. */
export interface AuditResult {
  readonly bag: string;
  readonly task: string;
  readonly outcome: Outcome;
  readonly pointer: number;
  readonly subgoals: readonly {
    readonly text: string;
    readonly effect: string;
    readonly verdicts: readonly Verdict[];
    /** When it was last earned; absent unless it still stands at the end. */
    readonly achievedAt: number | undefined;
  }[];
  /** Absent when achieved. */
  readonly cause: Cause | undefined;
  readonly verdicts: readonly AuditVerdict[];
  readonly triggers: readonly { readonly at: number; readonly trigger: Trigger }[];
  readonly guard: {
    readonly limits: Partial<ReflexSettings["limits"]>;
    readonly workspace: ReflexSettings["workspace"];
    readonly interventions: readonly Intervention[];
  };
  readonly gaps: readonly Gap[];
  readonly notes: readonly string[];
  /** The first joint sample's own time, in the bag's seconds. */
  readonly startedAt: number;
  readonly seconds: number;
}

export function verdictOf(
  progress: Omit<Extract<Progress, { type: "verdict" }>, "pictures">,
  origin = 0,
): AuditVerdict {
  const { subgoal, verdict, basis, change, pointer } = progress.ruling;
  return {
    at: rounded(progress.at - origin),
    lookedAt: rounded(progress.lookedAt - origin),
    subgoal,
    effect: formatEffect(progress.subgoal.effect),
    verdict,
    basis,
    change,
    pointer,
    claims: progress.claims.map(({ witness, stance, reason }) => ({ witness, stance, reason })),
  };
}

export function subgoalsOf(subgoals: readonly Subgoal[], verdicts: readonly AuditVerdict[]): AuditResult["subgoals"] {
  return subgoals.map(({ text, effect }, index) => ({
    text,
    effect: formatEffect(effect),
    verdicts: verdicts.filter(({ subgoal }) => subgoal === index).map(({ verdict }) => verdict),
    // A placement also earns the grasp before it, so this goes by the pointer.
    achievedAt: verdicts[verdicts.findLastIndex(({ pointer }) => pointer <= index) + 1]?.lookedAt,
  }));
}

/** Why a task whose next effect is `effect` was not achieved. */
export function shortfall(
  effect: string,
  verdicts: readonly AuditVerdict[],
  gaps: readonly Gap[],
): { outcome: Outcome; cause: Cause } {
  const last = verdicts.at(-1);
  const gap = gaps.find(({ to }) => last?.verdict !== "failed" || to > last.at);
  if (gap) {
    const message = `${effect} is not confirmed, but the bag has a gap (${gap.source}) at ${gap.from.toFixed(2)} s.`;
    return { outcome: "unverified", cause: { code: "gap", message } };
  }
  const why = last ? `the last verdict, on ${last.effect}, is ${last.verdict}` : "the fingers did nothing to judge";
  const message = `The bag ends without ${effect}: ${why}.`;
  return { outcome: "needs_person", cause: { code: "notAchieved", message } };
}
