import { ORIGIN } from "../../core/effects.js";
import { distance, invert, levelDistance, type Pose, transform, type Vec3 } from "../../core/geometry.js";
import { atHeight, distanceToRay, rayThrough, type View } from "../../perception/view.js";
import { isBystander } from "../bystanders.js";
import { objectionTo } from "../dispute.js";
import { Goal, unseen } from "../goal.js";
import { type Fix, locate, onTable, type Sighting, sightings } from "../locate.js";
import { cannotTell, type EvidenceSettings, type Finding, found, type Look, millimetres } from "../look.js";
import type { Stand } from "../meaning.js";
import { pastLine, readDrawer, sweptBy } from "../rail.js";
import { type Rest, restOf } from "../rest.js";
import { inset } from "../target.js";
import { uprightBeneath } from "../upright.js";

const fromHand = ({ since }: Look, { position }: Fix): number => levelDistance(position, since.tool.position);

/** Open fingers stand to the side of the tool's point, along an axis that the witnesses do not know. */
function fromFingers(tool: Pose, openingMetres: number, point: Vec3): number {
  const [x, y, z] = transform(invert(tool), point);
  return Math.hypot(Math.max(0, Math.hypot(x, y) - openingMetres / 2), z);
}

/** Whether the thing has come to rest in, on or at its target, with the hand away from it. */
export class Geometry {
  constructor(
    private readonly settings: EvidenceSettings,
    private readonly tableHeight: number,
  ) {}

  async judge(look: Look, bystanders: readonly Stand[] = []): Promise<Finding> {
    const { thing, effect } = look;
    const { restMetres, marginMetres, withdrawMetres } = this.settings;
    const rest = restOf(look, this.settings);
    if (typeof rest === "string") return cannotTell(look, rest);
    const { after: views, observedAt } = rest;
    const seenIn = async (some: readonly View[]): Promise<Sighting[][]> =>
      (await sightings(look, thing, some)).map((seen) => seen.filter((it) => !isBystander(it, thing, bystanders)));
    const [before, after] = await Promise.all([seenIn(rest.before), seenIn(views)]);
    const { fixes, earlier } = this.#fixes(look, rest, before, after);

    // Of twins, the one nearest to where the hand let go is the one that was placed.
    const [fix] = fixes.sort((a, b) => fromHand(look, a) - fromHand(look, b));
    if (fix === undefined && after.flat().length === 0) return cannotTell(look, `the ${thing.name} is not seen`);
    if (fix === undefined) return this.#fromOneView(look, before.flat(), after.flat(), observedAt);
    const { position, by } = fix;
    if (!this.#mayBeIt(look, position))
      return cannotTell(look, `no ${thing.name} is seen near where the fingers let go`);
    const { openingMetres = 0 } = look.body();
    const clearMetres = (thing.heightMetres + withdrawMetres) / 2;
    if (views.some(({ tool }) => fromFingers(tool, openingMetres, position) < clearMetres)) {
      return cannotTell(look, `the hand is still at the ${thing.name}`);
    }
    if (!earlier.some((it) => distance(it.position, position) <= restMetres)) {
      return cannotTell(look, `the ${thing.name} is not yet seen at rest`);
    }
    const goal = await new Goal(this.settings, this.tableHeight).seenIn(look, views);
    const within = goal(position);
    if (within === undefined) return cannotTell(look, unseen(look));
    const side = `${millimetres(Math.abs(within))} ${within > 0 ? "within" : "outside"}`;
    const place = effect.target === ORIGIN || look.beside ? effect.target : `${effect.kind} the ${effect.target}`;
    const reason = `the ${thing.name} rests ${side} its place ${place}, by ${by}`;
    if (Math.abs(within) < marginMetres) return cannotTell(look, `${reason}: too near the edge`);
    const doubt = objectionTo(fix, look, after, goal);
    if (doubt) return cannotTell(look, `${reason}, but ${doubt}`);
    if (within > 0) return found("supports", observedAt, reason);
    if (!(await this.#isShut(look, views))) return found("refutes", observedAt, reason);
    return { ...found("refutes", observedAt, `${reason}, and the ${effect.target} is closed`), targetClosed: true };
  }

  /** Now and a moment ago. A lookalike far from the release must not stand in for what only another camera sees. */
  #fixes(look: Look, rest: Rest, before: Sighting[][], after: Sighting[][]): { fixes: Fix[]; earlier: Fix[] } {
    const { thing, target, effect, since, accounted } = look;
    const near = (fix: Fix): boolean => fromHand(look, fix) <= this.settings.strayMetres;
    const seeing = after.findIndex((seen) => locate([seen], thing).some(near));
    const first = Math.max(seeing, 0);
    const byColour = { fixes: locate(after.slice(first), thing), earlier: locate(before.slice(first), thing) };
    if (byColour.fixes.some(near) || !(accounted && effect.kind === "in" && target && "place" in target))
      return byColour;
    const upright = (view: View): Fix[] => uprightBeneath(view, thing, target.place, since.tool.position);
    const fixes = rest.after.flatMap(upright);
    return fixes.length > 0 ? { fixes, earlier: rest.before.flatMap(upright) } : byColour;
  }

  /** A new plan starts from what the witnesses saw. */
  async #isShut(look: Look, views: readonly View[]): Promise<boolean> {
    const { drawer } = look;
    if (drawer === undefined) return false;
    const reading = readDrawer(drawer, await sightings(look, drawer.handle, views));
    return typeof reading !== "string" && pastLine(drawer, false, reading.outMetres, this.settings) > 0;
  }

  /** Something far from the release is a lookalike. Once placed, though, the thing can be knocked anywhere. */
  #mayBeIt({ earned, since }: Look, position: Vec3): boolean {
    return earned || levelDistance(position, since.tool.position) <= this.settings.strayMetres;
  }

  /** One line of sight cannot place a thing, but it can pass wide of a fixed place. */
  #fromOneView(look: Look, before: readonly Sighting[], after: readonly Sighting[], observedAt: number): Finding {
    const { target, thing, drawer } = look;
    const unsure = cannotTell(look, `the ${thing.name} is seen, but neither with depth nor from two sides`);
    const place = drawer ? sweptBy(drawer) : target && "place" in target && target.place;
    if (!place) return unsure;
    const { minMetres, maxMetres } = place;
    const wide = ({ view, blob }: Sighting): boolean =>
      [0, 0.25, 0.5, 0.75, 1].every((share) => {
        const point = atHeight(rayThrough(view, blob.centroid), minMetres[2] + share * (maxMetres[2] - minMetres[2]));
        return point !== undefined && inset(place, [point[0], point[1], minMetres[2]], 1) < -thing.sizeMetres / 2;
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
