import { nodeName } from "../../core/drawing.js";
import { Refusal } from "../../core/errors.js";
import { counted } from "../../core/words.js";
import { type Alignment, align } from "./decisions.js";
import { Digest, type Moment } from "./digest.js";
import { seconds } from "./lines.js";
import { compareMotion, type Motion } from "./motion.js";
import { unquoted } from "./settings.js";
import { openSource } from "./source.js";

export const SIDES = ["a", "b"] as const;
export type Side = (typeof SIDES)[number];

/** A value is as a person would write it, and null where that run has no such key. */
export interface Change {
  readonly key: string;
  readonly a: string | null;
  readonly b: string | null;
}

export interface Comparison extends Alignment {
  readonly runs: Readonly<Record<Side, Digest>>;
  /** The same decisions, and no gap that could hide another. */
  readonly identical: boolean;
  /** Whether one of the two lacks entries from before the parting, which may then be no real one. */
  readonly afterGap: boolean;
  /** In a workflow: the node that both had last begun when they parted. */
  readonly node: string | undefined;
  readonly changes: readonly Change[];
  /** Added to B's times, it puts the two runs' first subgoals together. */
  readonly shift: number;
  readonly motion: Motion;
}

function changesBetween(a: Digest, b: Digest): Change[] {
  const factsOf = ({ settings, source: { header } }: Digest) =>
    new Map([["release", header.release], ["policy", header.policy], ...settings]);
  const [ofA, ofB] = [factsOf(a), factsOf(b)];
  const shown = (value: string | undefined) => (value === undefined ? null : unquoted(value));
  return [...new Set([...ofA.keys(), ...ofB.keys()])]
    .filter((key) => ofA.get(key) !== ofB.get(key))
    .map((key) => ({ key, a: shown(ofA.get(key)), b: shown(ofB.get(key)) }));
}

/** A policy's warm-up and the move to the start pose take their own time, and come before the first subgoal. */
function shiftBetween(a: Digest, b: Digest): number {
  for (const type of ["subgoal", "task"] as const) {
    const [[ofA], [ofB]] = [a.all(type), b.all(type)];
    if (ofA && ofB) return ofA.at - ofB.at;
  }
  return 0;
}

/** Throws a `Refusal`. */
export async function compare(fileA: string, fileB: string, thresholdMetres: number): Promise<Comparison> {
  if (!(thresholdMetres > 0)) throw new Refusal("badUsage", "--apart-metres must be above 0, such as 0.01.");
  const sources = [await openSource(fileA), await openSource(fileB)] as const;
  const [a, b] = [await Digest.read(sources[0]), await Digest.read(sources[1])];
  const alignment = align(a.moments, b.moments);
  const { parting } = alignment;
  const gapBefore = (run: Digest, moment: Moment | undefined) =>
    run.all("gap").some(({ serial }) => moment === undefined || serial < moment.serial);
  const afterGap = gapBefore(a, parting?.a) || gapBefore(b, parting?.b);
  const shift = shiftBetween(a, b);
  const partedAt = parting?.a?.serial ?? Number.POSITIVE_INFINITY;
  const begun = a.all("node").findLast(({ state, serial }) => state === "started" && serial < partedAt);
  return {
    ...alignment,
    runs: { a, b },
    identical: parting === undefined && !afterGap,
    afterGap,
    node: parting && begun && nodeName(begun),
    changes: changesBetween(a, b),
    shift,
    motion: await compareMotion(...sources, shift, thresholdMetres),
  };
}

const when = (a: number, b: number): string =>
  seconds(a) === seconds(b) ? seconds(a) : `${seconds(a)} in A and ${seconds(b)} in B`;

export function decisionsInWords({ parting, shared, afterGap, node }: Comparison): string {
  const same = counted(shared, "decision");
  if (parting === undefined) {
    return afterGap
      ? `The runs share all ${same} on record, but a gap may hide others.`
      : `Both made the same ${same}.`;
  }
  const { a, b } = parting;
  const time = a && b ? when(a.at, b.at) : seconds((a ?? b)?.at ?? 0);
  const doubt = afterGap ? " A gap comes before it, so the runs may not really part there." : "";
  return `The decisions part at ${time}, after ${shared} in common.${node === undefined ? "" : ` The last node that both began is ${node}.`}${doubt}`;
}

export function motionInWords({ motion: { parting, thresholdMetres, comparedSeconds } }: Comparison): string {
  const far = `${+(1000 * thresholdMetres).toPrecision(6)} mm`;
  if (parting) return `The motion first parts by more than ${far} at ${when(parting.a, parting.b)}.`;
  if (comparedSeconds === 0) return "The recordings share no motion to compare.";
  return `The tools stay within ${far} of each other over the ${comparedSeconds.toFixed(1)} s that both recorded.`;
}

export const NO_MORE = "no further decision is recorded";
export const SOME_LISTED = "Every decision was compared. Only those around the parting, or else the last, are listed.";
