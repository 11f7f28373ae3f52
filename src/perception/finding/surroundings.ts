// What the cell file and the arm's joints say is on the table.
import { add, type Box, NO_ROTATION, transform, type Vec3 } from "../../core/geometry.js";
import type { Rod, Surroundings } from "../../core/solids.js";
import { inPixels } from "../masks.js";
import { measurePlace } from "../measure.js";
import { grown } from "./footprints.js";
import type { FindingParts, FindingSettings, Shown, StatedPlace } from "./parts.js";

const FINGER_METRES = 0.012;
/** A drawer's walls, handle and cabinet are taken to be within this of what is stated. */
const CABINET_METRES = 0.03;

/** Undefined for a place that is only drawn on another camera's picture, or above the horizon. */
export function boxOf(place: StatedPlace, view: Shown | undefined, tableHeight: number): Box | undefined {
  const { minMetres, maxMetres, camera, region } = place;
  if (region === undefined || view === undefined || view.frame.camera !== camera)
    return minMetres && maxMetres && { minMetres, maxMetres };
  const { tool = { position: [0, 0, 0], rotation: NO_ROTATION } } = view;
  return measurePlace({ ...view, tool }, inPixels(view.frame, region), tableHeight);
}

/** All the room that a drawer takes, however far it is open. */
function sweptBy({ minMetres, maxMetres, handleMetres, travelMetres }: StatedPlace): Box | undefined {
  if (!(minMetres && maxMetres && handleMetres && travelMetres)) return undefined;
  const corners = [minMetres, maxMetres, handleMetres].flatMap((point) => [point, add(point, travelMetres)]);
  const extreme = (most: typeof Math.min): Vec3 => {
    const along = (axis: 0 | 1 | 2): number => most(...corners.map((corner) => corner[axis]));
    return [along(0), along(1), along(2)];
  };
  return grown({ minMetres: extreme(Math.min), maxMetres: extreme(Math.max) }, CABINET_METRES);
}

function rodsOf({ arm = [], tool }: Shown, { armRadiusMetres, maxOpeningMetres }: FindingSettings): Rod[] {
  const links = arm.slice(1).map((to, i) => ({ from: arm[i] ?? to, to, radiusMetres: armRadiusMetres }));
  if (tool === undefined) return links;
  // The hand's rod ends at the fingertips, so that what lies just below them is still a thing.
  const radiusMetres = maxOpeningMetres / 2 + FINGER_METRES;
  const to = transform(tool, [0, 0, -radiusMetres]);
  return [...links, { from: arm.at(-1) ?? to, to, radiusMetres }];
}

export function surroundingsOf(
  { settings, things }: FindingParts,
  view: Shown,
  sought: Pick<Surroundings, "soughtMetres" | "skipped" | "placesHide">,
): Surroundings {
  const { minMetres, maxMetres, workspace, flattestMetres, largestMetres, gapMetres, thingsHide } = settings;
  const { tableHeightMetres } = workspace;
  const stated = minMetres && maxMetres && { minMetres, maxMetres };
  const area = stated ?? { minMetres: workspace.minMetres, maxMetres: workspace.maxMetres };
  const places = Object.values(things.places);
  return {
    ...{ tableHeightMetres, area, flattestMetres, largestMetres, gapMetres, thingsHide, ...sought },
    wholeArea: stated !== undefined,
    bounds: grown(area, settings.marginMetres),
    arm: rodsOf(view, settings),
    places: places.flatMap((place) => (place.travelMetres ? [] : (boxOf(place, view, tableHeightMetres) ?? []))),
    fixtures: [...Object.values(workspace.keepOut), ...places.flatMap((place) => sweptBy(place) ?? [])],
    coloured: Object.entries(things.objects).flatMap(([name, { sizeMetres }]) => {
      const appearance = things.appearances[name];
      return appearance?.kind === "colour" ? [{ appearance, sizeMetres }] : [];
    }),
  };
}
