// Thresholds from the scores of held-out looks.
import type { Stance } from "../../core/claims.js";
import type { EffectKind } from "../../core/effects.js";
import type { Calibration, Reading } from "../../core/head.js";
import { stanceOf, strangeness } from "../../evidence/head/stance.js";
import type { Card, EffectCard, Measured } from "../../models/head/card.js";

export interface HeldOut extends Reading {
  readonly kind: EffectKind;
  readonly isSo: boolean;
  /** Its pictures are those of another subgoal. */
  readonly swapped?: boolean;
}

export interface Aims {
  readonly falseAdvanceRate: number;
  readonly falseHoldRate: number;
  /** It reads no name, so it cannot tell the right thing from another. */
  readonly anyThing?: boolean | undefined;
}

const RISK = 0.05;
/** Scores this near even odds cannot tell, however cleanly the held-out looks part. */
const LEAST_BAND = 1;
/** A head that confirms fewer of the true looks is safe only because it says so little. */
const LEAST_CONFIRMED_SHARE = 0.5;
const STRANGE_SCENES_SHARE = 0.01;
const STRANGE_NAMES_SHARE = 0.05;
const SCENE_SLACK = 0.02;
const NAME_SLACK = 1e-3;

/** The most errors in `trials` that still show, with 95% confidence, a rate of at most `rate`; -1 if none would. */
export function errorsAllowed(trials: number, rate: number): number {
  let [logTerm, total] = [trials * Math.log1p(-rate), 0];
  for (let errors = 0; ; errors++) {
    total += Math.exp(logTerm);
    if (total > RISK) return errors - 1;
    logTerm += Math.log(((trials - errors) / (errors + 1)) * (rate / (1 - rate)));
  }
}

/** The score that no more than the allowed errors lie above. */
function threshold(scores: readonly number[], rate: number): number | undefined {
  const worst = scores.toSorted((a, b) => b - a)[errorsAllowed(scores.length, rate)];
  return worst === undefined ? undefined : Math.max(worst, LEAST_BAND);
}

const quantile = (values: readonly number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.floor(share * values.length)] as number;

/** `sign` says whether the method, forced to choose, would say yes. */
export function measure(rows: readonly { isSo: boolean; stance: Stance; sign: boolean }[]): Measured {
  const count = (isSo: boolean, fits: (row: (typeof rows)[number]) => boolean = () => true): number =>
    rows.filter((row) => row.isSo === isSo && fits(row)).length;
  const saying = (isSo: boolean, stance: Stance): number => count(isSo, (row) => row.stance === stance);
  const right = (isSo: boolean): number => count(isSo, ({ sign }) => sign === isSo) / count(isSo);
  const balanced = (right(true) + right(false)) / 2;
  return {
    true: count(true),
    false: count(false),
    confirmed: saying(true, "supports"),
    falseConfirms: saying(false, "supports"),
    refuted: saying(false, "refutes"),
    falseRefutes: saying(true, "refutes"),
    abstentions: saying(true, "cannotTell") + saying(false, "cannotTell"),
    balancedAccuracy: Number.isNaN(balanced) ? undefined : Number(balanced.toFixed(4)),
  };
}

const measureHead = (looks: readonly HeldOut[], head: Calibration): Measured =>
  measure(looks.map((look) => ({ ...look, ...stanceOf(look, look.kind, head), sign: look.score > 0 })));

function thresholdsOf(familiar: readonly HeldOut[], aims: Aims): Omit<EffectCard, "measured"> {
  const scores = (isSo: boolean): number[] => familiar.filter((look) => look.isSo === isSo).map(({ score }) => score);
  const [yes, no] = [scores(true), scores(false)];
  // Swapped texts are many and easy, and must not stand in for steps that really failed.
  const failures = familiar.filter(({ isSo, swapped }) => !isSo && !swapped).map(({ score }) => score);
  const [ofAll, ofFailures] = [no, failures].map((each) => threshold(each, aims.falseAdvanceRate));
  const above = ofFailures && Math.max(ofAll ?? ofFailures, ofFailures);
  const below = threshold(
    yes.map((score) => -score),
    aims.falseHoldRate,
  );
  const needed = (rate: number): number => Math.ceil(Math.log(RISK) / Math.log1p(-rate));
  const confirmed = yes.filter((score) => score > (above ?? Number.POSITIVE_INFINITY)).length;
  const good = !aims.anyThing && confirmed > 0 && confirmed >= LEAST_CONFIRMED_SHARE * yes.length;
  const unfit = aims.anyThing
    ? "It reads no name, so it may not confirm."
    : above === undefined
      ? `To confirm, it needs ${needed(aims.falseAdvanceRate)} looks at steps that failed, and had ${failures.length}.`
      : `At that rate it would confirm only ${confirmed} of ${yes.length} true looks.`;
  const lacks = [
    !good && unfit,
    below === undefined && `To refute, it needs ${needed(aims.falseHoldRate)} true looks, and had ${yes.length}.`,
  ];
  return {
    confirmAbove: good ? above : undefined,
    refuteBelow: below && -below,
    lacks: lacks.filter(Boolean).join(" ") || undefined,
  };
}

/** Each look's reading must come from a head that was not trained on its episode. */
export function calibrate(looks: readonly HeldOut[], aims: Aims): Pick<Card, keyof Calibration | "measured"> {
  const likenesses = (view: number): number[] => looks.map(({ sceneLikeness }) => sceneLikeness[view] as number);
  const names = looks.filter(({ isSo }) => isSo).map(({ nameLikeness }) => nameLikeness);
  // It is trusted as far from its training as it was tested, and no further.
  const least = {
    leastSceneLikeness: (looks[0]?.sceneLikeness ?? []).map(
      (_, view) => quantile(likenesses(view), STRANGE_SCENES_SHARE) - SCENE_SLACK,
    ),
    leastNameLikeness: aims.anyThing ? 0 : Math.max(quantile(names, STRANGE_NAMES_SHARE) - NAME_SLACK, 0),
  };
  const effects: Card["effects"] = {};
  for (const kind of new Set(looks.map((look) => look.kind))) {
    const own = looks.filter((look) => look.kind === kind);
    // A look that it would abstain on anyway must not pad the count.
    const thresholds = thresholdsOf(
      own.filter((look) => strangeness(look, least) === undefined),
      aims,
    );
    effects[kind] = { ...thresholds, measured: measureHead(own, { ...least, effects: { [kind]: thresholds } }) };
  }
  return { ...least, effects, measured: measureHead(looks, { ...least, effects }) };
}
