// Where a look's label comes from, and which other texts its pictures make a hard negative of.
import { type Effect, formatEffect, ORIGIN, type Subgoal } from "../../core/effects.js";
import type { Random } from "../../core/random.js";
import type { Truth } from "../truth-file.js";
import type { Label, StoredLook } from "./look.js";
import type { Moment } from "./moments.js";

type Labelled = Pick<StoredLook, "label" | "hardNegative">;

const same = (a: Effect, b: Effect): boolean => formatEffect(a) === formatEffect(b);

function labelOf({ kind, subgoal, deed, after, claims, verdict }: Moment, truth: Truth): Label | undefined {
  const isSo = truth.holds(subgoal.effect, after.at);
  if (isSo !== undefined) return { isSo, source: "simulator" };
  // The fingers had yet to close, or to let go.
  if (kind === "underway") return deed ? undefined : { isSo: false, source: "gate" };
  // The gate repeats a person's answer for the rest of its epoch, whatever is then in the pictures.
  if (verdict === "unknown" || claims.every(({ stance }) => stance === "cannotTell")) return undefined;
  return { isSo: verdict === "achieved", source: kind === "answer" ? "operator" : "gate" };
}

/** The same effect on another thing, which has just come true. */
function mistaken({ subgoal: { effect }, before, after }: Moment, truth: Truth): Effect | undefined {
  return truth.effects.find(
    (other) =>
      other.subject !== effect.subject &&
      same({ ...other, subject: effect.subject }, effect) &&
      truth.holds(other, after.at) &&
      (effect.kind === "held" || !truth.holds(other, before.at - 1)),
  );
}

export function label(moment: Moment, truth: Truth): Labelled {
  const found = labelOf(moment, truth);
  if (found?.isSo !== false || moment.kind === "underway") return { label: found };
  const said = (name: string, stance: string) =>
    moment.claims.some((claim) => claim.witness === name && claim.stance === stance);
  if (mistaken(moment, truth) || (said("identity", "refutes") && said("grip", "supports")))
    return { label: found, hardNegative: "wrongObject" };
  const placed = moment.subgoal.effect.target !== undefined && !moment.deed;
  return { label: found, hardNegative: placed ? "wrongPlace" : "nearMiss" };
}

function textOf({ kind, subject, target }: Effect): string {
  if (target !== undefined) return `place the ${subject} ${kind} the ${target}`;
  const verbs: Partial<Record<Effect["kind"], string>> = { held: "pick up", closed: "close" };
  return kind === "until" ? subject : `${verbs[kind] ?? kind.replace("ed_", " ")} the ${subject}`;
}

/** It keeps the real subgoal's wording where it can, so that the wording gives no label away. */
function reworded({ text, effect }: Subgoal, other: Effect): Subgoal {
  const [from, to] = other.subject === effect.subject ? [effect.target, other.target] : [effect.subject, other.subject];
  const fits = other.kind === effect.kind && from !== undefined && to !== undefined && text.includes(from);
  return { text: fits ? text.replace(from, () => to) : textOf(other), effect: other };
}

const OPPOSITES: Partial<Record<Effect["kind"], Effect["kind"]>> = {
  open: "closed",
  closed: "open",
  turned_on: "turned_off",
  turned_off: "turned_on",
};

/** What cannot be true together with the effect, whatever the scene. */
function excludedBy(effect: Effect, things: readonly string[]): Effect[] {
  const { kind, subject, target } = effect;
  const opposite = OPPOSITES[kind];
  if (opposite) return [{ kind: opposite, subject }];
  if (target !== undefined) return [{ kind: "held", subject }];
  // Any other word, such as an alias or "the left cube", may mean one of those things.
  const others = kind === "held" && things.includes(subject) ? things.filter((name) => name !== subject) : [];
  return others.map((name) => ({ kind, subject: name }));
}

/**
 * Other subgoals for the same pictures: false ones for a true look, and the true one where the wrong thing was taken.
 * One without a label is false only if the real subgoal turns out true.
 */
export function otherTexts(
  moment: Moment,
  { truth, things, random }: { truth: Truth; things: readonly string[]; random: Random },
): (Subgoal & Labelled)[] {
  const { subgoal, after } = moment;
  const { effect } = subgoal;
  if (moment.kind === "underway" && !moment.deed) return [];
  const isSo = truth.holds(effect, after.at);
  if (isSo === false) {
    const other = mistaken(moment, truth);
    return other ? [{ ...reworded(subgoal, other), label: { isSo: true, source: "simulator" } }] : [];
  }
  if (isSo === undefined && labelOf(moment, truth)?.isSo === false) return [];
  const differsOnce = (other: Effect): boolean =>
    other.kind === effect.kind
      ? (other.subject === effect.subject) !== (other.target === effect.target) && other.target !== ORIGIN
      : other.kind === OPPOSITES[effect.kind] && other.subject === effect.subject;
  const candidates = isSo
    ? truth.effects.filter((other) => differsOnce(other) && !truth.holds(other, after.at))
    : excludedBy(effect, things);
  if (candidates.length === 0) return [];
  const known = isSo && ({ isSo: false, source: "simulator" } as const);
  return [{ ...reworded(subgoal, random.pick(candidates)), label: known, hardNegative: "otherText" }];
}
