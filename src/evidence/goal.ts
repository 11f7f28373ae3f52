import { ORIGIN } from "../core/effects.js";
import type { Vec3 } from "../core/geometry.js";
import type { Thing } from "../core/things.js";
import type { View } from "../perception/view.js";
import { locate, type Sighting, sightings } from "./locate.js";
import type { EvidenceSettings, Look } from "./look.js";
import { insideAt, readDrawer, sweptBy } from "./rail.js";
import { inset, levelDistance, withinObject } from "./target.js";

/** A target that is no higher is a mat or a mark, so a thing is at it when it is over it. */
const FLAT_METRES = 0.005;

/** Two names whose colours overlap find the same blob, and a thing is not in itself. */
function isSame(a: Sighting, b: Sighting): boolean {
  const [x, y] = a.blob.centroid;
  const covered = a.view === b.view && b.blob.mask[Math.round(y) * b.view.frame.width + Math.round(x)] === 1;
  return covered && b.blob.areaPixels < 2 * a.blob.areaPixels;
}

/** How far a centre is within its goal: negative outside, and undefined if the goal is not seen around it. */
export type Within = (position: Vec3) => number | undefined;

/** Where the effect wants its thing, as these views show it. */
export class Goal {
  constructor(
    private readonly settings: EvidenceSettings,
    private readonly tableHeight: number,
  ) {}

  async seenIn(look: Look, views: readonly View[]): Promise<Within> {
    const { target, thing, drawer, effect, graspedAt } = look;
    const { marginMetres, nearMetres } = this.settings;
    const slack = 2 * marginMetres + thing.heightMetres / 2;
    if (drawer) {
      const reading = readDrawer(drawer, await sightings(look, drawer.handle, views));
      return (position) => {
        const anywhere = inset(sweptBy(drawer), position, slack);
        if (typeof reading === "string") return anywhere < 0 ? anywhere : undefined;
        const within = inset(insideAt(drawer, reading.outMetres), position, slack);
        return Math.abs(within) > reading.doubtMetres ? within : 0;
      };
    }
    if (effect.target === ORIGIN && graspedAt) {
      const from = graspedAt.position;
      // The fingers may have closed anywhere up the thing's height.
      const above = (z: number): number => Math.abs(z - from[2]) - thing.heightMetres / 2;
      return (position) => Math.min(nearMetres - levelDistance(position, from), nearMetres / 2 - above(position[2]));
    }
    if (target === undefined) return () => undefined;
    if ("place" in target) return (position) => inset(target.place, position, slack);
    return this.#ofObject(look, target.thing, views);
  }

  async #ofObject(look: Look, base: Thing, views: readonly View[]): Promise<Within> {
    const { thing, effect } = look;
    const { marginMetres, nearMetres } = this.settings;
    const own = (await sightings(look, thing, views)).flat();
    const cameras = (await sightings(look, base, views)).map((seen) =>
      seen.filter((sighting) => !own.some((it) => isSame(it, sighting))),
    );
    if (effect.kind === "at" && base.heightMetres > FLAT_METRES) {
      const reach = (thing.sizeMetres + base.sizeMetres) / 2 + nearMetres;
      const fixes = locate(cameras, base);
      return (position) =>
        fixes.length === 0 ? undefined : reach - Math.min(...fixes.map((fix) => levelDistance(fix.position, position)));
    }
    const kind = effect.kind === "in" ? "in" : "on";
    return (position) =>
      withinObject({ kind, thing, position, base, tableHeight: this.tableHeight, marginMetres }, cameras.flat());
  }
}
