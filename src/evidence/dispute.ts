// Cameras that put one thing on two sides of a line: one has been knocked or badly calibrated, and nothing says which.
import type { Claim } from "../core/claims.js";
import { distance } from "../core/geometry.js";
import type { Within } from "./goal.js";
import { byDepth, type Fix, type Sighting } from "./locate.js";
import type { Look } from "./look.js";

/** Further apart, two cameras see two things. */
const MOST_ERROR_METRES = 0.12;
/** With more of the thing missing, a blob may be a speck of something else. */
const MOST_HIDDEN = 0.85;

const DISPUTED = "another camera puts it on the other side of the line; check their calibration";

export const isDispute = ({ witness, reason }: Claim): boolean => witness === "geometry" && reason.endsWith(DISPUTED);

interface Word {
  readonly supports: boolean;
  /** How many cameras say so. */
  readonly agreeing: number;
  readonly disputed: boolean;
}

/**
 * Why a camera's word does not stand, if it does not. A dispute is not over because one side has lost sight of the thing.
 * A doubt never keeps an earned effect, which only a refutation can undo.
 */
export function objection({ doubted, earned }: Look, { supports, agreeing, disputed }: Word): string | undefined {
  if (disputed && (supports || !earned)) return DISPUTED;
  return supports && doubted && agreeing < 2 ? "the cameras have disagreed, and no second one bears it out" : undefined;
}

/** Another camera disputes a fix if its depth puts the thing across the line, further off than two views of it differ. */
export function objectionTo(
  fix: Fix,
  look: Look,
  cameras: readonly (readonly Sighting[])[],
  within: Within,
): string | undefined {
  const { thing } = look;
  const byCamera = cameras.map((seen) =>
    seen.flatMap((sighting) =>
      byDepth(sighting, thing).map(({ position, hidden }) => {
        // What shows of a thing that is cut off may be its far end.
        const slack = thing.sizeMetres * (sighting.blob.touchesBorder ? 1 : (1 + hidden) / 2);
        return {
          position,
          hidden,
          isAt: ({ position: other }: Pick<Fix, "position">) => distance(position, other) <= slack,
        };
      }),
    ),
  );
  const agreeing = byCamera.filter((seen) => seen.some(({ isAt }) => isAt(fix)));
  // What a camera sees beside the thing is a twin.
  const twins = agreeing.flat();
  const disputed = byCamera
    .filter((seen) => !agreeing.includes(seen))
    .flat()
    .filter(({ position, hidden }) => hidden < MOST_HIDDEN && distance(position, fix.position) < MOST_ERROR_METRES)
    .some(({ position, isAt }) => !twins.some(isAt) && (within(position) ?? 0) * (within(fix.position) ?? 0) < 0);
  return objection(look, { supports: (within(fix.position) ?? 0) > 0, agreeing: agreeing.length, disputed });
}
