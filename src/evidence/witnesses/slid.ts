import { distance, levelDistance, norm, type Vec3 } from "../../core/geometry.js";
import type { Drawer, Thing } from "../../core/things.js";
import { distanceToRay, rayThrough } from "../../perception/view.js";
import { objection, objectionTo } from "../dispute.js";
import type { Start } from "../glance.js";
import { Goal, unseen, type Within } from "../goal.js";
import { type Fix, locate, onTable, type Sighting, sightings } from "../locate.js";
import { cannotTell, type EvidenceSettings, type Finding, found, type Look, millimetres } from "../look.js";
import { handleAt, pastLine, readDrawer } from "../rail.js";
import { type Rest, restOf } from "../rest.js";
import { floorOf } from "../target.js";

/** Geometry for what the hand slides and does not carry: a drawer, or a pushed thing. */
export class Slid {
  constructor(
    private readonly settings: EvidenceSettings,
    private readonly tableHeight: number,
  ) {}

  /** Whether the handle rests past the line for open, or for closed. */
  async drawer(look: Look, drawer: Drawer): Promise<Finding> {
    const { restMetres, marginMetres } = this.settings;
    const { handle, travel } = drawer;
    const rest = restOf(look, this.settings);
    if (typeof rest === "string") return cannotTell(look, rest);
    const [before, after] = await Promise.all([
      sightings(look, handle, rest.before),
      sightings(look, handle, rest.after),
    ]);
    const [earlier, now] = [readDrawer(drawer, before), readDrawer(drawer, after)];
    if (typeof now === "string") return cannotTell(look, now);
    const { outMetres, doubtMetres, by } = now;
    if (this.#handIsAt(rest, handle, handleAt(drawer, outMetres)))
      return cannotTell(look, `the hand is still at the ${handle.name}`);
    if (typeof earlier === "string" || Math.abs(earlier.outMetres - outMetres) > restMetres)
      return cannotTell(look, `the ${look.effect.subject} is not yet seen at rest`);

    const open = look.effect.kind === "open";
    const past = pastLine(drawer, open, outMetres, this.settings);
    const reason = `the ${look.effect.subject} rests ${millimetres(Math.max(0, outMetres))} out of ${millimetres(norm(travel))}, by ${by}`;
    if (Math.abs(past) < marginMetres) return cannotTell(look, `${reason}: too near the line`);
    if (Math.abs(past) < doubtMetres) return cannotTell(look, `${reason}, but part of its handle is hidden`);
    const votes = after.map((seen) => this.#sideOf(drawer, open, seen) * Math.sign(past));
    const agreeing = votes.filter((vote) => vote > 0).length;
    const doubt = objection(look, { supports: past > 0, agreeing, disputed: votes.includes(-1) });
    if (doubt) return cannotTell(look, `${reason}, but ${doubt}`);
    if (past > 0 && by === "one view") return cannotTell(look, `${reason}, which never confirms`);
    if (past > 0 && this.#mayHideHandle(rest, drawer, open))
      return cannotTell(look, `${reason}, but the hand may hide the real ${handle.name}`);
    return found(past > 0 ? "supports" : "refutes", rest.observedAt, reason);
  }

  /** Whether the thing rests at its target. No release says which of two twins is meant, so the one that moved is. */
  async pushed(look: Look, starts: readonly Start[]): Promise<Finding> {
    const { restMetres, marginMetres } = this.settings;
    const { thing, effect } = look;
    const rest = restOf(look, this.settings);
    if (typeof rest === "string") return cannotTell(look, rest);
    const [before, after, within] = await Promise.all([
      sightings(look, thing, rest.before),
      sightings(look, thing, rest.after),
      new Goal(this.settings, this.tableHeight).seenIn(look, rest.after),
    ]);
    if (after.flat().length === 0) return cannotTell(look, `the ${thing.name} is not seen`);
    const fixes = locate(after, thing).sort((a, b) => a.hidden - b.hidden);
    const moved = fixes.filter((fix) => this.#isNew(fix, thing, starts));
    const [fix, ...twins] = moved.length > 0 ? moved : fixes;
    if (fix === undefined)
      return cannotTell(look, `the ${thing.name} is seen, but neither with depth nor from two sides`);
    const { position, by, hidden } = fix;
    if (this.#handIsAt(rest, thing, position)) return cannotTell(look, `the hand is still at the ${thing.name}`);
    if (!locate(before, thing).some((earlier) => distance(earlier.position, position) <= restMetres))
      return cannotTell(look, `the ${thing.name} is not yet seen at rest`);

    const inside = within(position);
    if (inside === undefined) return cannotTell(look, unseen(look));
    const side = `${millimetres(Math.abs(inside))} ${inside > 0 ? "within" : "outside"}`;
    const reason = `the ${thing.name} rests ${side} its place ${look.beside ? "" : "at the "}${effect.target}, by ${by}`;
    if (Math.abs(inside) < marginMetres) return cannotTell(look, `${reason}: too near the edge`);
    if (Math.abs(inside) < hidden * thing.sizeMetres) return cannotTell(look, `${reason}, but part of it is hidden`);
    const differs = (twin: Fix): boolean =>
      distance(twin.position, position) > thing.sizeMetres && (within(twin.position) ?? -1) * inside < 0;
    if (twins.some(differs)) return cannotTell(look, `${reason}, but something like it does not`);
    const doubt = objectionTo(fix, look, after, within);
    if (doubt) return cannotTell(look, `${reason}, but ${doubt}`);
    if (inside > 0 && moved.length === 0 && this.#oneLayOutside(look, starts, within))
      return cannotTell(look, `what is seen at the ${effect.target} lay there before the push`);
    return found(inside > 0 ? "supports" : "refutes", rest.observedAt, reason);
  }

  /** By one camera's depth alone: 1 past the line, -1 short of it, and 0 if it cannot be sure. */
  #sideOf(drawer: Drawer, open: boolean, seen: readonly Sighting[]): number {
    const reading = readDrawer(drawer, [seen]);
    if (typeof reading === "string" || reading.by !== "depth") return 0;
    const past = pastLine(drawer, open, reading.outMetres, this.settings);
    return Math.abs(past) < Math.max(this.settings.marginMetres, reading.doubtMetres) ? 0 : Math.sign(past);
  }

  /** A drawer may spring back and a push may go on, so the hand must have been clear for the whole rest. */
  #handIsAt({ before, after }: Rest, thing: Thing, position: Vec3): boolean {
    return [...before, ...after].some(({ tool }) => {
      const aside = levelDistance(tool.position, position) - thing.sizeMetres / 2;
      const above = Math.abs(tool.position[2] - position[2]) - thing.heightMetres / 2;
      return Math.hypot(Math.max(0, aside), Math.max(0, above)) < this.settings.withdrawMetres / 2;
    });
  }

  /** What is seen could be a lookalike, if the hand is where the handle would be had the drawer stopped short. */
  #mayHideHandle(rest: Rest, drawer: Drawer, open: boolean): boolean {
    return [0, 0.25, 0.5, 0.75, 1]
      .map((share) => share * norm(drawer.travel))
      .filter((out) => pastLine(drawer, open, out, this.settings) < 0)
      .some((out) => this.#handIsAt(rest, drawer.handle, handleAt(drawer, out)));
  }

  #isNew({ position }: Fix, thing: Thing, starts: readonly Start[]): boolean {
    return starts.every(({ view, spots }) =>
      spots.every(({ centroid }) => distanceToRay(rayThrough(view, centroid), position) > thing.sizeMetres / 2),
    );
  }

  #oneLayOutside(look: Look, starts: readonly Start[], within: Within): boolean {
    return starts.some(({ view, spots }) =>
      spots.some((spot) => {
        const point = onTable(view, spot, look.thing, floorOf(look, this.tableHeight));
        return point !== undefined && (within(point) ?? -1) < -look.thing.sizeMetres / 2;
      }),
    );
  }
}
