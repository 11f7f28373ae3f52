import { ORIGIN } from "../core/effects.js";
import { add, levelDistance, subtract, type Vec3 } from "../core/geometry.js";
import type { OrientedBox } from "../core/grounding.js";
import type { Thing } from "../core/things.js";
import { boxOfPlace, marginOf } from "../perception/relations.js";
import type { View } from "../perception/view.js";
import { locate, type Sighting, sightings } from "./locate.js";
import type { EvidenceSettings, Look, MeantThing, Subject, Target } from "./look.js";
import { stillStands } from "./lookalikes.js";
import { insideAt, readDrawer, sweptBy } from "./rail.js";
import { inset, withinObject } from "./target.js";

/** A target that is no higher is a mat or a mark, so a thing is at it when it is over it. */
const FLAT_METRES = 0.005;

/** Two names whose colours overlap find the same blob, and a thing is not in itself. */
function isSame(a: Sighting, b: Sighting): boolean {
  const [x, y] = a.blob.centroid;
  const covered = a.view === b.view && b.blob.mask[Math.round(y) * b.view.frame.width + Math.round(x)] === 1;
  return covered && b.blob.areaPixels < 2 * a.blob.areaPixels;
}

/** The target's sightings, by camera. */
async function othersThanOwn(look: Look, base: MeantThing, views: readonly View[]): Promise<Sighting[][]> {
  const own = (await sightings(look, look.thing, views)).flat();
  // Twins find the same blobs, and there it is the one that still stands where it stood that is the target.
  const stays = ({ view, blob }: Sighting): boolean =>
    base.meaning?.stands.some((stand) => stillStands(view, blob, stand)) === true;
  return (await sightings(look, base, views)).map((seen) =>
    seen.filter((sighting) => stays(sighting) || !own.some((it) => isSame(it, sighting))),
  );
}

/** With no search behind it, only a thing's longest side and its height are known. */
function boxAt({ sizeMetres, heightMetres, meaning }: MeantThing, position: Vec3): OrientedBox {
  const stand = meaning?.stands[0];
  if (stand) return { ...meaning.box, centre: add(meaning.box.centre, subtract(position, stand.position)) };
  return { centre: position, yaw: 0, halfMetres: [sizeMetres / 2, sizeMetres / 2, heightMetres / 2] };
}

/** How far a centre is within its goal: negative outside, and undefined if the goal is not seen around it. */
export type Within = (position: Vec3) => number | undefined;

export const unseen = ({ effect, beside }: Look): string =>
  beside ? `not all that "${effect.target}" names is seen` : `the ${effect.target} is not seen around it`;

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
    if (look.beside) return this.#beside(look, look.beside, views);
    if (target === undefined) return () => undefined;
    if ("place" in target) return (position) => inset(target.place, position, slack);
    return this.#ofObject(look, target.thing, views);
  }

  async #beside(look: Look, beside: NonNullable<Subject["beside"]>, views: readonly View[]): Promise<Within> {
    const boxesOf = async (anchor: Target): Promise<OrientedBox[]> => {
      if ("place" in anchor) return [boxOfPlace(anchor.place)];
      const fixes = locate(await othersThanOwn(look, anchor.thing, views), anchor.thing);
      return fixes.map(({ position }) => boxAt(anchor.thing, position));
    };
    const [first = [], second] = await Promise.all(beside.anchors.map(boxesOf));
    const choices = first.flatMap((a) => second?.map((b) => [a, b]) ?? [[a]]);
    return (position) => {
      const box = { ...boxAt(look.thing, position), centre: position };
      const margins = choices.map((anchors) => marginOf(beside.relation, box, anchors, this.settings));
      if (margins.length === 0) return undefined;
      // Of several things that look like an anchor, nothing says which is meant, so all must agree.
      const [least, most] = [Math.min(...margins), Math.max(...margins)];
      return least > 0 ? least : Math.min(most, 0);
    };
  }

  async #ofObject(look: Look, base: Thing, views: readonly View[]): Promise<Within> {
    const { thing, effect } = look;
    const { marginMetres, nearMetres } = this.settings;
    const cameras = await othersThanOwn(look, base, views);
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
