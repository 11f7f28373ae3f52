import { add, type Box, distance, scale, type Vec3 } from "../../core/geometry.js";
import type { Thing } from "../../core/things.js";
import { atHeight, distanceToRay, rayThrough, type View } from "../../perception/view.js";
import { fits, locate, onTable, type Sighting } from "../locate.js";
import {
  blindness,
  cannotTell,
  type EvidenceSettings,
  type Finding,
  found,
  type Look,
  millimetres,
  type Strip,
} from "../look.js";

const level = (a: Vec3, b: Vec3): number => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** How far the point is inside the box; negative outside. The floor is left out, since things rest on it. */
function inset({ minMetres: low, maxMetres: high }: Box, [x, y, z]: Vec3, slackBelow: number): number {
  return Math.min(x - low[0], high[0] - x, y - low[1], high[1] - y, high[2] - z, z - low[2] + slackBelow);
}

/** Whether the thing has come to rest in or on its target, with the hand away from it. */
export class Geometry {
  constructor(
    private readonly settings: EvidenceSettings,
    private readonly tableHeight: number,
  ) {}

  async judge(look: Look): Promise<Finding> {
    const { thing } = look;
    const { restMetres, restSeconds, marginMetres } = this.settings;
    const strips = look.strips
      .filter(({ before, after }) => after.frame.observedAt - before.frame.observedAt >= restSeconds)
      .sort((a, b) => Number(a.camera.mount === "wrist") - Number(b.camera.mount === "wrist"));
    if (look.strips.length === 0) return cannotTell(look, blindness(look));
    if (strips.length === 0) return cannotTell(look, "too little time has passed to see it rest");
    const [before, after] = await Promise.all([
      this.#sightings(
        look,
        thing,
        strips.map((strip) => strip.before),
      ),
      this.#sightings(
        look,
        thing,
        strips.map((strip) => strip.after),
      ),
    ]);
    const observedAt = Math.min(...strips.map((strip) => strip.after.frame.observedAt));
    if (after.flat().length === 0) return cannotTell(look, `the ${thing.name} is not seen`);

    // Of twins, the one nearest to where the hand let go is the one that was placed.
    const released = look.since.tool.position;
    const [fix] = locate(after, thing).sort((a, b) => level(a.position, released) - level(b.position, released));
    if (fix === undefined) return this.#fromOneView(look, before, after, observedAt);
    const { position, by } = fix;
    if (!strips.every((strip) => this.#withdrawn(strip, position, thing))) {
      return cannotTell(look, `the hand is still at the ${thing.name}`);
    }
    if (!locate(before, thing).some((earlier) => distance(earlier.position, position) <= restMetres)) {
      return cannotTell(look, `the ${thing.name} is not yet seen at rest`);
    }
    const within = await this.#within(look, position, strips);
    if (within === undefined) return cannotTell(look, `the ${look.effect.target} is not seen`);
    const side = within > 0 ? "within" : "outside";
    const reason = `the ${thing.name} rests ${millimetres(Math.abs(within))} ${side} its place ${look.effect.kind} the ${look.effect.target}, by ${by}`;
    if (Math.abs(within) < marginMetres) return cannotTell(look, `${reason}: too near the edge`);
    return found(within > 0 ? "supports" : "refutes", observedAt, reason);
  }

  #sightings(look: Look, thing: Thing, views: readonly View[]): Promise<Sighting[][]> {
    return Promise.all(views.map(async (view) => (await look.find(thing, view)).map((blob) => ({ view, blob }))));
  }

  #withdrawn({ after }: Strip, position: Vec3, thing: Thing): boolean {
    return distance(after.tool.position, position) >= thing.heightMetres / 2 + this.settings.withdrawMetres / 2;
  }

  /** How far the centre is within the target; undefined if the target is not seen. */
  async #within(look: Look, position: Vec3, strips: readonly Strip[]): Promise<number | undefined> {
    const { target, thing } = look;
    if (target === undefined) return undefined;
    if ("place" in target)
      return inset(target.place, position, 2 * this.settings.marginMetres + thing.heightMetres / 2);
    const base = target.thing;
    // On top of it, the thing's underside is at least the target's height above the table.
    const clearance = position[2] - thing.heightMetres / 2 - base.heightMetres - this.tableHeight;
    const slack = Math.max(0.45 * base.heightMetres, 3 * this.settings.marginMetres);
    const stacked = look.effect.kind === "on";
    if (stacked && clearance < -slack) return clearance;

    const height = this.tableHeight + base.heightMetres / 2 + (stacked ? Math.max(0, clearance) : 0);
    const seen = (
      await this.#sightings(
        look,
        base,
        strips.map((strip) => strip.after),
      )
    ).flat();
    const offsets = seen.flatMap(({ view, blob }) => {
      const ray = rayThrough(view, blob.centroid);
      const point = atHeight(ray, height);
      if (point === undefined || !fits(view, blob, base, point) || blob.touchesBorder) return [];
      // With its top hidden, what shows of the target is its near side.
      const hidden = stacked ? Math.min(1, (thing.sizeMetres / base.sizeMetres) ** 2) : 0;
      const away: Vec3 = [ray.direction[0], ray.direction[1], 0];
      return [level(add(point, scale(away, 0.5 * hidden * base.sizeMetres)), position)];
    });
    if (offsets.length === 0) return undefined;
    // A thing at rest on top cannot overhang by more than half, so there the bound has room for error.
    const across =
      (stacked ? 0.5 * base.sizeMetres + 3 * this.settings.marginMetres : 0.4 * base.sizeMetres) - Math.min(...offsets);
    return Math.min(
      across,
      stacked ? clearance + slack : this.tableHeight + base.heightMetres + thing.heightMetres / 2 - position[2],
    );
  }

  /** One line of sight cannot place a thing, but it can pass wide of a fixed place. */
  #fromOneView(look: Look, before: Sighting[][], after: Sighting[][], observedAt: number): Finding {
    const { target, thing } = look;
    const unsure = cannotTell(look, `the ${thing.name} is seen, but neither with depth nor from two sides`);
    if (target === undefined || !("place" in target)) return unsure;
    const { minMetres, maxMetres } = target.place;
    const wide = ({ view, blob }: Sighting): boolean =>
      [0, 0.25, 0.5, 0.75, 1].every((share) => {
        const point = atHeight(rayThrough(view, blob.centroid), minMetres[2] + share * (maxMetres[2] - minMetres[2]));
        return (
          point !== undefined && inset(target.place, [point[0], point[1], minMetres[2]], 1) < -thing.sizeMetres / 2
        );
      });
    const resting = ({ view, blob }: Sighting): boolean => {
      const point = onTable(view, blob, thing, this.tableHeight);
      const passesNear = (s: Sighting): boolean =>
        point !== undefined && distanceToRay(rayThrough(s.view, s.blob.centroid), point) <= this.settings.restMetres;
      return before.flat().some(passesNear);
    };
    if (!after.flat().every(wide) || !after.flat().some(resting)) return unsure;
    return found("refutes", observedAt, `the ${thing.name} rests away from the ${look.effect.target}`);
  }
}
