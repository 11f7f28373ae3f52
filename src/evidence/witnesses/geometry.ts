import { distance, type Vec3 } from "../../core/geometry.js";
import type { Thing } from "../../core/things.js";
import { atHeight, distanceToRay, rayThrough, type View } from "../../perception/view.js";
import { locate, onTable, type Sighting } from "../locate.js";
import { blindness, cannotTell, type EvidenceSettings, type Finding, found, type Look, millimetres } from "../look.js";
import { inset, levelDistance, withinObject } from "../target.js";

/** By camera. */
function sightings(look: Look, thing: Thing, views: readonly View[]): Promise<Sighting[][]> {
  return Promise.all(views.map(async (view) => (await look.find(thing, view)).map((blob) => ({ view, blob }))));
}

/** Two names whose colours overlap find the same blob, and a thing is not in itself. */
function isSame(a: Sighting, b: Sighting): boolean {
  const [x, y] = a.blob.centroid;
  const covered = a.view === b.view && b.blob.mask[Math.round(y) * b.view.frame.width + Math.round(x)] === 1;
  return covered && b.blob.areaPixels < 2 * a.blob.areaPixels;
}

/** Whether the thing has come to rest in or on its target, with the hand away from it. */
export class Geometry {
  constructor(
    private readonly settings: EvidenceSettings,
    private readonly tableHeight: number,
  ) {}

  async judge(look: Look): Promise<Finding> {
    const { thing, effect } = look;
    const { restMetres, restSeconds, marginMetres, withdrawMetres } = this.settings;
    const strips = look.strips
      .filter(({ before, after }) => after.frame.observedAt - before.frame.observedAt >= restSeconds)
      .sort((a, b) => Number(a.camera.mount === "wrist") - Number(b.camera.mount === "wrist"));
    if (look.strips.length === 0) return cannotTell(look, blindness(look));
    if (strips.length === 0) return cannotTell(look, "too little time has passed to see it rest");
    const firstViews = strips.map((strip) => strip.before);
    const views = strips.map((strip) => strip.after);
    const [before, after] = await Promise.all([sightings(look, thing, firstViews), sightings(look, thing, views)]);
    const observedAt = Math.min(...views.map(({ frame }) => frame.observedAt));
    if (after.flat().length === 0) return cannotTell(look, `the ${thing.name} is not seen`);

    // Of twins, the one nearest to where the hand let go is the one that was placed.
    const fromHand = ({ position }: { position: Vec3 }): number => levelDistance(position, look.since.tool.position);
    const [fix] = locate(after, thing).sort((a, b) => fromHand(a) - fromHand(b));
    if (fix === undefined) return this.#fromOneView(look, before.flat(), after.flat(), observedAt);
    const { position, by } = fix;
    if (!this.#mayBeIt(look, position))
      return cannotTell(look, `no ${thing.name} is seen near where the fingers let go`);
    if (views.some(({ tool }) => distance(tool.position, position) < (thing.heightMetres + withdrawMetres) / 2)) {
      return cannotTell(look, `the hand is still at the ${thing.name}`);
    }
    if (!locate(before, thing).some((earlier) => distance(earlier.position, position) <= restMetres)) {
      return cannotTell(look, `the ${thing.name} is not yet seen at rest`);
    }
    const within = await this.#within(look, position, views, after.flat());
    if (within === undefined) return cannotTell(look, `the ${effect.target} is not seen around it`);
    const side = `${millimetres(Math.abs(within))} ${within > 0 ? "within" : "outside"}`;
    const reason = `the ${thing.name} rests ${side} its place ${effect.kind} the ${effect.target}, by ${by}`;
    if (Math.abs(within) < marginMetres) return cannotTell(look, `${reason}: too near the edge`);
    return found(within > 0 ? "supports" : "refutes", observedAt, reason);
  }

  /** Something far from the release is a lookalike. Once placed, though, the thing can be knocked anywhere. */
  #mayBeIt({ earned, since }: Look, position: Vec3): boolean {
    return earned || levelDistance(position, since.tool.position) <= this.settings.strayMetres;
  }

  /** How far the centre is within the target; undefined if the target is not seen. */
  async #within(
    look: Look,
    position: Vec3,
    views: readonly View[],
    own: readonly Sighting[],
  ): Promise<number | undefined> {
    const { target, thing } = look;
    const { marginMetres } = this.settings;
    if (target === undefined) return undefined;
    if ("place" in target) return inset(target.place, position, 2 * marginMetres + thing.heightMetres / 2);
    const seen = (await sightings(look, target.thing, views))
      .flat()
      .filter((base) => !own.some((it) => isSame(it, base)));
    const kind = look.effect.kind === "on" ? "on" : "in";
    return withinObject(
      { kind, thing, position, base: target.thing, tableHeight: this.tableHeight, marginMetres },
      seen,
    );
  }

  /** One line of sight cannot place a thing, but it can pass wide of a fixed place. */
  #fromOneView(look: Look, before: readonly Sighting[], after: readonly Sighting[], observedAt: number): Finding {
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
      if (point === undefined || !this.#mayBeIt(look, point)) return false;
      return before.some(
        (it) => distanceToRay(rayThrough(it.view, it.blob.centroid), point) <= this.settings.restMetres,
      );
    };
    if (!after.every(wide) || !after.some(resting)) return unsure;
    return found("refutes", observedAt, `the ${thing.name} rests away from the ${look.effect.target}`);
  }
}
