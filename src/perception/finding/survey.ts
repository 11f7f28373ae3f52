// Sorts what one depth picture shows into the table, places, the arm, things and strangers. It blocks its thread.
import { add, type Box, clamp, distance, dot, lerp, scale, subtract, type Vec3 } from "../../core/geometry.js";
import { type OrientedBox, topOf } from "../../core/grounding.js";
import type { Cluster, DepthView, Rod, Surroundings, Survey } from "../../core/solids.js";
import { blobOf } from "../pixels/segment.js";
import { boxOfPlace } from "../relations.js";
import { boxAround } from "./box.js";
import { isOver, isOverSolid, longestSide } from "./footprints.js";
import { Grid, KIND } from "./grid.js";
import { type Group, groupsOf, isSpeck, toldApart } from "./groups.js";
import { withoutStrays } from "./outliers.js";
import { markPlace } from "./places.js";
import { quantile, sampled, sorted, thinned } from "./points.js";
import { roomLeft } from "./room.js";
import { findTable, TABLE_WITHIN_METRES, type Table } from "./table.js";

/** Each has a mask as large as the frame. */
export const MAX_CLUSTERS = 32;
const MIN_KNOWN_SHARE = 0.2;
const MAX_FIT_POINTS = 1000;
/** A thing whose lowest point is no higher rests on the floor; above the second, even a bowl would show more. */
const RESTING_METRES = 0.015;
const ALOFT_METRES = 0.04;
/** The share of a thing's outline that may lie against something in front of it. */
const CUT_SHARE = 0.2;

function isInRod({ from, to, radiusMetres }: Rod, point: Vec3): boolean {
  const axis = subtract(to, from);
  const share = clamp(dot(subtract(point, from), axis) / (dot(axis, axis) || 1), 0, 1);
  return distance(point, add(from, scale(axis, share))) <= radiusMetres;
}

const isIn = (box: Box, point: Vec3): boolean =>
  isOver(box, point) && point[2] >= box.minMetres[2] && point[2] <= box.maxMetres[2];

interface Standing {
  readonly group: Group;
  readonly solid: OrientedBox;
}

class Surveyor {
  readonly #floors: { readonly place: Box; readonly metres: number }[] = [];

  constructor(
    private readonly grid: Grid,
    private readonly rgb: Uint8Array,
    private readonly table: Table,
    private readonly around: Surroundings,
  ) {}

  /** Gives every sample its kind. */
  things(): Standing[] {
    const { grid, table, around } = this;
    const noise = Math.max(around.flattestMetres, table.noiseMetres);
    for (const at of grid.of(KIND.table)) {
      const point = grid.point(at);
      if (point[2] <= table.heightAt(point) + noise) continue;
      const fixed = around.fixtures.some((box) => isIn(box, point)) && !this.#isArm(point);
      grid.kinds[at] = fixed ? KIND.place : KIND.raised;
    }
    for (const place of around.places) this.#floors.push({ place, metres: markPlace(grid, place, noise) });
    const groups: Standing[] = [];
    for (const group of groupsOf(grid, grid.of(KIND.raised), around.gapMetres)) {
      // All that touches the arm goes with it, so its rods can be thin, and cables and a camera need none.
      const onArm = thinned(group, MAX_FIT_POINTS).filter((at) => this.#isArm(grid.point(at)));
      if (onArm.length >= Math.min(3, group.length)) grid.mark(group, KIND.arm);
      else if (!isSpeck(grid, group)) groups.push({ group, solid: this.#fitted(group, true) });
    }
    return this.#mended(groups).flatMap((each) => this.#thingsIn(each));
  }

  isCut(group: Group): boolean {
    const { grid } = this;
    const own = new Set(group);
    let [outline, covered] = [0, 0];
    for (const at of group) {
      // What leaves the picture may be of any size: the hand of someone who stands outside it, for one.
      if (grid.isAtEdge(at)) return true;
      grid.around(at, 1, (other) => {
        if (own.has(other)) return;
        const kind = grid.kinds[other];
        outline++;
        if ((kind === KIND.arm || kind === KIND.stranger) && grid.metres(other) < grid.metres(at)) covered++;
      });
    }
    return covered > CUT_SHARE * outline;
  }

  #isArm(point: Vec3): boolean {
    return this.around.arm.some((rod) => isInRod(rod, point));
  }

  /** A side that is seen nearly edge on breaks into slivers. Each goes back to the thing in whose box it lies. */
  #mended(groups: readonly Standing[]): Standing[] {
    const { gapMetres, largestMetres } = this.around;
    const mended: Standing[] = [];
    for (const piece of groups.toSorted((a, b) => b.group.length - a.group.length)) {
      const holds = ({ solid }: Standing): boolean =>
        longestSide(solid) <= largestMetres &&
        isOverSolid(solid, piece.solid.centre, gapMetres) &&
        topOf(piece.solid) <= topOf(solid) + gapMetres;
      const at = 2 * piece.solid.halfMetres[0] < gapMetres ? mended.findIndex(holds) : -1;
      const host = mended[at];
      if (host) mended[at] = { solid: host.solid, group: [...host.group, ...piece.group] };
      else mended.push(piece);
    }
    return mended;
  }

  #thingsIn({ group, solid: whole }: Standing): Standing[] {
    const { grid, around } = this;
    const markAs = (kind: number, samples = group): Standing[] => {
      grid.mark(samples, kind);
      return [];
    };
    if (this.#isAloft(group, whole)) return markAs(KIND.stranger);
    const large = longestSide(whole) > around.largestMetres;
    if (large && !this.#isPlace(whole)) return markAs(KIND.stranger);
    grid.mark(group, KIND.thing);
    const parts = toldApart(grid, this.rgb, group, around);
    return parts.flatMap((part) => {
      const solid = parts.length === 1 ? whole : this.#fitted(part, false);
      return this.#isPlace(solid) ? markAs(KIND.place, part) : [{ group: part, solid }];
    });
  }

  /** A bowl has no straight walls, but it stands round the whole of its place. */
  #isPlace(solid: OrientedBox): boolean {
    return this.around.places.map(boxOfPlace).some(({ centre, halfMetres: [short, long] }) => {
      const covers = solid.halfMetres[0] >= short && solid.halfMetres[1] >= long;
      return covers && distance([centre[0], centre[1], solid.centre[2]], solid.centre) < short / 2;
    });
  }

  #floorAt(point: Vec3): number {
    const under = this.#floors.filter(({ place, metres }) => isOver(place, point) && metres < point[2]);
    return Math.max(this.table.heightAt(point), ...under.map(({ metres }) => metres));
  }

  /** A part of a group that ends well above the floor rests on another part, unless it is known to be `grounded`. */
  #fitted(group: Group, grounded: boolean): OrientedBox {
    const points = withoutStrays(sampled(this.grid.points(group), MAX_FIT_POINTS));
    const box = boxAround(points, { seenFrom: this.grid.view.pose.position });
    const { centre, yaw, halfMetres } = box;
    const [floor, top] = [this.#floorAt(centre), topOf(box)];
    if (top <= floor || (!grounded && top - 2 * halfMetres[2] > floor + 2 * RESTING_METRES)) return box;
    const half = (top - floor) / 2;
    return { centre: [centre[0], centre[1], floor + half], yaw, halfMetres: [halfMetres[0], halfMetres[1], half] };
  }

  /** Whether the camera sees through under it. */
  #isAloft(group: Group, solid: OrientedBox): boolean {
    const { grid } = this;
    const floor = this.#floorAt(solid.centre);
    const points = thinned(group, MAX_FIT_POINTS).map((at) => grid.point(at));
    const lowest = quantile(sorted(points.map((point) => point[2])), 0.02);
    const gap = lowest - floor;
    if (gap <= RESTING_METRES + this.table.noiseMetres) return false;
    const isFreeUnder = ([x, y]: Vec3): boolean =>
      (grid.towards([x, y, floor + gap / 3])?.beyondMetres ?? Number.POSITIVE_INFINITY) > gap / 6;
    const low = points.filter((point) => point[2] <= lowest + RESTING_METRES);
    const overhangs = gap > ALOFT_METRES && low.filter(isFreeUnder).length > low.length / 4;
    return overhangs || isFreeUnder(solid.centre);
  }
}

/** Or why this depth is of no use, in words that follow the camera's name. */
export function survey(view: DepthView, rgb: Uint8Array, around: Surroundings, earlier?: Uint8Array): Survey | string {
  const grid = new Grid(view);
  if (grid.of(KIND.table).length < MIN_KNOWN_SHARE * grid.kinds.length) return "has no depth for most of its picture";
  const table = findTable(grid, around);
  if (table === undefined) {
    const where = `within ${TABLE_WITHIN_METRES} m of workspace.tableHeightMetres`;
    return `sees no table ${where} in the search area: it is covered, or its pose is wrong`;
  }
  const surveyor = new Surveyor(grid, rgb, table, around);
  const things = surveyor
    .things()
    .map((thing) => ({ ...thing, cut: surveyor.isCut(thing.group) }))
    .sort((a, b) => b.group.length - a.group.length);
  for (const { group, cut } of things) if (cut) grid.mark(group, KIND.cutThing);
  const within = things.filter(({ solid }) => isOver(around.bounds, solid.centre));
  const clusters = within
    .slice(0, MAX_CLUSTERS)
    .map(({ group, solid, cut }): Cluster => ({ blob: blobOf(grid.region(group), view), solid, cut }));
  const foreign = new Uint8Array(view.width * view.height);
  for (const pixel of grid.region(grid.of(KIND.arm, KIND.stranger, KIND.place))) foreign[pixel] = 1;
  const taken = (point: Vec3): boolean =>
    things.some(({ solid, cut }) => !cut && isOverSolid(solid, point)) ||
    around.fixtures.some((box) => isIn(box, point)) ||
    around.arm.some((rod) => isInRod(rod, point));
  return {
    clusters,
    crowded: within.length > MAX_CLUSTERS,
    foreign,
    floorMetres: table.heightAt(lerp(around.area.minMetres, around.area.maxMetres, 0.5)),
    ...roomLeft(grid, table, around, taken, earlier),
  };
}
