// What spatial words mean, over oriented boxes seen from above.
import { add, type Box, dot, lerp, norm, scale, subtract, type Vec3 } from "../core/geometry.js";
import { type OrientedBox, topOf } from "../core/grounding.js";
import type { Phrase, Relation, Side, Where } from "./spatial-words.js";

export * from "./spatial-words.js";

export interface RelationSettings {
  /** The way that the speaker faces, about the base's z axis from its x axis. */
  readonly viewpointDegrees: number;
  readonly tieMetres: number;
  readonly besideMetres: number;
}

export type Choice =
  | { readonly answer: "found"; readonly index: number }
  | { readonly answer: "none" | "ambiguous"; readonly why: string };

type Way = Exclude<Side, "middle">;

/** From the way that the speaker faces. The front of a thing is its side towards them. */
const TURN_DEGREES: Record<Way, number> = { back: 0, left: 90, front: 180, right: 270 };
const WAYS: Partial<Record<Relation, Way>> = { leftOf: "left", rightOf: "right", frontOf: "front", behind: "back" };
const WORDS: Record<Relation, string> = {
  leftOf: "left of",
  rightOf: "right of",
  frontOf: "in front of",
  behind: "behind",
  nextTo: "next to",
  nearest: "nearest to",
  between: "between",
  on: "on",
  in: "in",
};
/** Room for the fingers, beside a thing that is set down. */
const FINGER_METRES = 0.04;

const wordsFor = ({ relation, anchors }: Where): string => `${WORDS[relation]} the ${anchors.join(" and the ")}`;

export const boxOfPlace = ({ minMetres, maxMetres }: Box): OrientedBox => {
  const [x, y, z] = scale(subtract(maxMetres, minMetres), 0.5);
  const centre = lerp(minMetres, maxMetres, 0.5);
  return x <= y ? { centre, yaw: 0, halfMetres: [x, y, z] } : { centre, yaw: Math.PI / 2, halfMetres: [y, x, z] };
};

const heading = (radians: number): Vec3 => [Math.cos(radians), Math.sin(radians), 0];
const across = ([x, y]: Vec3): Vec3 => [-y, x, 0];
const offset = (from: Vec3, to: Vec3): Vec3 => [to[0] - from[0], to[1] - from[1], 0];
const unit = (v: Vec3): Vec3 => (norm(v) < 1e-9 ? [1, 0, 0] : scale(v, 1 / norm(v)));
const towards = (way: Way, { viewpointDegrees }: RelationSettings): Vec3 =>
  heading(((viewpointDegrees + TURN_DEGREES[way]) * Math.PI) / 180);

/** How far the box reaches from its centre that way. */
function reach({ yaw, halfMetres }: OrientedBox, way: Vec3): number {
  const x = heading(yaw);
  return Math.abs(dot(x, way)) * halfMetres[0] + Math.abs(dot(across(x), way)) * halfMetres[1];
}

/** From the box's outline to the point; negative inside. */
function outside({ centre, yaw, halfMetres }: OrientedBox, point: Vec3): number {
  const [to, axis] = [offset(centre, point), heading(yaw)];
  const [x, y] = [Math.abs(dot(to, axis)) - halfMetres[0], Math.abs(dot(to, across(axis))) - halfMetres[1]];
  return Math.hypot(Math.max(x, 0), Math.max(y, 0)) + Math.min(Math.max(x, y), 0);
}

const gap = (box: OrientedBox, anchor: OrientedBox): number =>
  outside(anchor, box.centre) - (box.halfMetres[0] + box.halfMetres[1]) / 2;

const beyond = (anchor: OrientedBox, point: Vec3, way: Vec3): number =>
  dot(offset(anchor.centre, point), way) - reach(anchor, way);

/** The corridor from one anchor to the other is as wide as the wider of them, and the thing may overhang it. */
function betweenBy(box: OrientedBox, a: OrientedBox, b: OrientedBox): number {
  const way = unit(offset(a.centre, b.centre));
  const [fromA, side] = [offset(a.centre, box.centre), across(way)];
  const width = Math.max(reach(a, side), reach(b, side)) + reach(box, side);
  const ends = [dot(fromA, way), -dot(offset(b.centre, box.centre), way)];
  return Math.min(...ends, outside(a, box.centre), outside(b, box.centre), width - Math.abs(dot(fromA, side)));
}

/** In metres, how far within the relation the box is; negative if it does not hold. */
export function marginOf(
  relation: Relation,
  box: OrientedBox,
  [anchor, other]: readonly OrientedBox[],
  settings: RelationSettings,
): number {
  if (anchor === undefined) throw new RangeError(`"${WORDS[relation]}" needs an anchor.`);
  const { centre } = box;
  const side = WAYS[relation];
  if (side) {
    // Lines from the anchor's corners part the table into four.
    const way = towards(side, settings);
    const aside = Math.abs(dot(offset(anchor.centre, centre), across(way))) - reach(anchor, across(way));
    return beyond(anchor, centre, way) - Math.max(0, aside);
  }
  if (relation === "between") return betweenBy(box, anchor, other ?? anchor);
  const over = -outside(anchor, centre);
  if (relation === "nextTo") return Math.min(settings.besideMetres - gap(box, anchor), -over);
  if (relation === "nearest") return Number.POSITIVE_INFINITY;
  // A place's box is the space above it, so what is on a place is inside that box too.
  const floor = anchor.centre[2] - anchor.halfMetres[2];
  const within = Math.min(over, centre[2] - floor);
  return relation === "on" ? within : Math.min(within, topOf(anchor) - (centre[2] - box.halfMetres[2]));
}

interface Candidate {
  readonly index: number;
  readonly box: OrientedBox;
}

/** Those that score within a tie of the best. */
function leading(all: readonly Candidate[], score: (box: OrientedBox) => number, tieMetres: number): Candidate[] {
  const best = Math.max(...all.map(({ box }) => score(box)));
  return all.filter(({ box }) => score(box) >= best - tieMetres);
}

function fitting(
  all: readonly Candidate[],
  relation: Relation,
  anchors: readonly OrientedBox[],
  settings: RelationSettings,
): readonly Candidate[] {
  const { tieMetres } = settings;
  // "The cube next to the red cube" is not the red cube.
  const others = all.filter(({ box }) => anchors.every(({ centre }) => norm(subtract(centre, box.centre)) > 0.005));
  const margin = ({ box }: Candidate): number => marginOf(relation, box, anchors, settings);
  const sure = others.filter((each) => margin(each) > 0);
  if (sure.length > 0) {
    const least = Math.min(...sure.map(margin));
    return others.filter((each) => margin(each) > Math.min(0, least - tieMetres));
  }
  // With none squarely to that side, one that is so at a slant is meant.
  const [side, anchor] = [WAYS[relation], anchors[0]];
  return side && anchor ? others.filter(({ box }) => beyond(anchor, box.centre, towards(side, settings)) > 0) : [];
}

/** In the order of the line between the two that are furthest apart. An even row has two. */
function inMiddle(all: readonly Candidate[], tieMetres: number): Candidate[] {
  const lines = all.flatMap((a) => all.map((b) => offset(a.box.centre, b.box.centre)));
  const way = unit(lines.reduce((a, b) => (norm(b) > norm(a) ? b : a)));
  const row = all.map(({ box }) => dot(box.centre, way)).sort((a, b) => a - b);
  const [low = 0, high = 0] = [row[(row.length - 1) >> 1], row[row.length >> 1]];
  return all.filter(({ box }) => dot(box.centre, way) >= low - tieMetres && dot(box.centre, way) <= high + tieMetres);
}

/** Which of the things that the phrase's noun fits it means. `anchors` has a box for each name in its `where`. */
export function pick(
  { noun, side, where }: Phrase,
  candidates: readonly OrientedBox[],
  anchors: readonly OrientedBox[],
  settings: RelationSettings,
): Choice {
  const { tieMetres } = settings;
  const [anchor] = anchors;
  const all = candidates.map((box, index) => ({ index, box }));
  let left = where ? fitting(all, where.relation, anchors, settings) : all;
  if (left.length === 0) return { answer: "none", why: `No ${noun} is ${where ? wordsFor(where) : "seen"}.` };
  if (side === "middle") left = inMiddle(left, tieMetres);
  else if (side) left = leading(left, ({ centre }) => dot(centre, towards(side, settings)), tieMetres);
  else if (anchor && (where?.relation === "nextTo" || where?.relation === "nearest"))
    left = leading(left, (box) => -gap(box, anchor), tieMetres);
  const [only, another] = left;
  if (only && another === undefined) return { answer: "found", index: only.index };
  const name = [side, noun, where && wordsFor(where)].filter(Boolean).join(" ");
  return {
    answer: "ambiguous",
    why: `${left.length} things fit "the ${name}" about equally. Say which in other words.`,
  };
}

/** Where to set the thing down, at the height that it had, so that it is well within the relation. */
export function spotFor(
  { relation }: Where,
  [anchor, other]: readonly OrientedBox[],
  held: OrientedBox,
  settings: RelationSettings,
): Vec3 {
  if (anchor === undefined) throw new RangeError(`"${WORDS[relation]}" needs an anchor.`);
  const side = WAYS[relation];
  const way = side ? towards(side, settings) : unit(offset(anchor.centre, (other ?? held).centre));
  const edge = add(anchor.centre, scale(way, reach(anchor, way)));
  const [x, y] = other
    ? lerp(edge, subtract(other.centre, scale(way, reach(other, way))), 0.5)
    : add(edge, scale(way, reach(held, way) + Math.min(FINGER_METRES, settings.besideMetres / 2)));
  return [x, y, held.centre[2]];
}
