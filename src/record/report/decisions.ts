import { diffArrays } from "diff";
import { formatEffect } from "../../core/effects.js";
import type { FaultCode } from "../../core/faults.js";
import type { Moment } from "./digest.js";
import { byPerson } from "./lines.js";

/** One line of the side-by-side listing. */
export interface Pair {
  /** `passing`: shown, and not compared. */
  readonly relation: "same" | "apart" | "passing";
  readonly a: Moment | undefined;
  readonly b: Moment | undefined;
}

export interface Alignment {
  /** How many decisions the two share before any parting. */
  readonly shared: number;
  /** The first decision that differs. A side that has made its last has none. */
  readonly parting: Pick<Pair, "a" | "b"> | undefined;
  /** Those around the parting. */
  readonly pairs: readonly Pair[];
  /** Whether `pairs` holds all of both runs. */
  readonly whole: boolean;
}

interface Step {
  readonly key: string;
  /** Absent from the step that ends the list. */
  readonly decision?: Moment;
  /** What passed since the decision before. */
  readonly passing: readonly Moment[];
}

const SHOWN = { before: 40, after: 80, passing: 6 } as const;
const LISTED = new Set<Moment["type"]>(["verdict", "recovery", "fault", "order", "gap"]);
/** A hold for one of these says only that something came late. */
const LATE = new Set<string>([
  "chunkTooOld",
  "jointsStale",
  "leaseExpired",
  "queueFull",
  "policyLate",
  "cameraStale",
] satisfies FaultCode[]);

/** What was decided, with no time or figure in it. Undefined for what is no decision, or depends on timing alone. */
function keyOf(moment: Moment): readonly unknown[] | undefined {
  switch (moment.type) {
    case "task":
      return moment.subgoals.length > 0 ? moment.subgoals.map(({ effect }) => effect) : [moment.instruction];
    case "subgoal":
      return [moment.index, moment.subgoal.effect];
    case "verdict": {
      // How many looks come too early to tell is a matter of timing.
      const { verdict, subgoal, change } = moment.ruling;
      return verdict === "unknown" ? undefined : [subgoal, verdict, change, byPerson(moment)];
    }
    case "recovery":
      return moment.rung === "lookAgain" ? undefined : [moment.rung, formatEffect(moment.subgoal.effect)];
    case "fault": {
      const { code, response } = moment.fault;
      return response === "hold" && LATE.has(code) ? undefined : [code, response];
    }
    case "node": {
      // Which way it went is the decision. What a node gave is figures, and a cancellation follows from another event.
      const { scope, node, state, route } = moment;
      return state === "started" || state === "failed" || route !== undefined ? [scope, node, state, route] : undefined;
    }
    case "result":
      return [moment.outcome, moment.pointer, moment.cause?.code];
    default:
      return undefined;
  }
}

function stepsOf(moments: readonly Moment[]): Step[] {
  const steps: Step[] = [];
  const latest = new Map<Moment["type"], string>();
  let passing: Moment[] = [];
  for (const moment of moments) {
    const parts = keyOf(moment);
    const key = parts && JSON.stringify([moment.type, parts]);
    // A run that goes on after a pause names its task and its subgoal again, and a hold recurs while its cause lasts.
    const named = (moment.type === "task" || moment.type === "subgoal") && latest.get(moment.type) === key;
    if (key === undefined || named || (moment.type === "fault" && steps.at(-1)?.key === key)) {
      if (LISTED.has(moment.type)) passing.push(moment);
      continue;
    }
    if (moment.type === "result") latest.clear();
    latest.set(moment.type, key);
    steps.push({ key, decision: moment, passing });
    passing = [];
  }
  return [...steps, { key: "end", passing }];
}

const zip = <T, U>(a: readonly T[], b: readonly T[], join: (a?: T, b?: T) => U): U[] =>
  Array.from({ length: Math.max(a.length, b.length) }, (_, i) => join(a[i], b[i]));

function pairsOf(a?: Step, b?: Step): Pair[] {
  const some = (step?: Step) => step?.passing.slice(-SHOWN.passing) ?? [];
  const pairs = zip(some(a), some(b), (a, b): Pair => ({ relation: "passing", a, b }));
  const relation = a?.key === b?.key ? "same" : "apart";
  return a?.decision || b?.decision ? [...pairs, { relation, a: a?.decision, b: b?.decision }] : pairs;
}

/** Matches what it can, so that two runs that part and meet again show as such. */
function realign(a: Step[], b: Step[]): Pair[] {
  const pairs: Pair[][] = [];
  let [i, j, onlyA, onlyB] = [0, 0, 0, 0];
  const take = (fromA: number, fromB: number): void => {
    pairs.push(...zip(a.slice(i, i + fromA), b.slice(j, j + fromB), pairsOf));
    [i, j, onlyA, onlyB] = [i + fromA, j + fromB, 0, 0];
  };
  for (const { removed, added, count } of diffArrays(a, b, { comparator: (x, y) => x.key === y.key })) {
    if (removed) onlyA += count;
    else if (added) onlyB += count;
    else {
      take(onlyA, onlyB);
      take(count, count);
    }
  }
  take(onlyA, onlyB);
  return pairs.flat();
}

/** Compares every decision, and lists a bounded number. */
export function align(momentsA: readonly Moment[], momentsB: readonly Moment[]): Alignment {
  const [a, b] = [stepsOf(momentsA), stepsOf(momentsB)];
  const shared = a.findIndex((step, i) => step.decision === undefined || step.key !== b[i]?.key);
  const [first, last] = [Math.max(0, shared - SHOWN.before), shared + SHOWN.after];
  const parting = { a: a[shared]?.decision, b: b[shared]?.decision };
  return {
    shared,
    parting: parting.a || parting.b ? parting : undefined,
    pairs: [
      ...zip(a.slice(first, shared), b.slice(first, shared), pairsOf).flat(),
      ...realign(a.slice(shared, last), b.slice(shared, last)),
    ],
    whole:
      first === 0 &&
      [a, b].every((steps) => steps.length <= last && steps.every(({ passing }) => passing.length <= SHOWN.passing)),
  };
}
