// The poses that an approach, a grasp and a placement go through. Nothing here moves or knows the arm.
import {
  add,
  fromAxisAngle,
  levelDistance,
  multiply,
  norm,
  type Pose,
  type Quaternion,
  rotate,
  subtract,
  turnBetween,
  type Vec3,
} from "../../core/geometry.js";
import { type OrientedBox, topOf } from "../../core/grounding.js";

/** The config section `steering`, which documents each key, and what the routes need of the rest of the cell. */
export interface RouteSettings {
  readonly clearanceMetres: number;
  readonly hoverMetres: number;
  readonly wellPlacedMetres: number;
  readonly travelMetres: number;
  readonly overRimMetres: number;
  readonly releaseMetres: number;
  readonly gripDepthMetres: number;
  readonly fingerAxis: "x" | "y";
  readonly tableHeightMetres: number;
  readonly toolRadiusMetres: number;
  readonly maxOpeningMetres: number;
}

const QUARTER_TURN = Math.PI / 2;
/** Between a thing and what it must not touch yet: an open finger, or what it is set down on. */
const PLAY_METRES = 0.004;
/** Between a thing and a container's wall or a neighbour. */
const ROOM_METRES = 0.012;
/** Half the size of a thing that was never measured. */
const UNKNOWN_HALF_METRES = 0.025;
const SPOTS_A_SIDE = 5;

const aboutZ = (yaw: number): Quaternion => fromAxisAngle([0, 0, yaw]);
export const bottomOf = ({ centre, halfMetres }: OrientedBox): number => centre[2] - halfMetres[2];
export const atHeight = ({ position: [x, y], rotation }: Pose, z: number): Pose => ({ position: [x, y, z], rotation });

/** Seen from above, how far a point is outside a box. */
function outside({ centre, yaw, halfMetres }: OrientedBox, point: Vec3): number {
  const [x, y] = rotate(aboutZ(-yaw), subtract(point, centre));
  return Math.max(Math.abs(x) - halfMetres[0], Math.abs(y) - halfMetres[1]);
}

/** The hand rises before it travels, so that it sweeps nothing over. */
const upAndOver = (tool: Pose, over: Pose): Pose[] =>
  tool.position[2] < over.position[2] - PLAY_METRES ? [atHeight(tool, over.position[2]), over] : [over];

const hoverHeight = (box: OrientedBox, settings: RouteSettings): number =>
  Math.max(topOf(box) + settings.clearanceMetres, settings.tableHeightMetres + settings.hoverMetres);

/** Over the box, clear of its top, and not much higher than a hover. */
export function isWellPlaced({ position }: Pose, box: OrientedBox, settings: RouteSettings): boolean {
  const { wellPlacedMetres, clearanceMetres } = settings;
  const [lowest, highest] = [topOf(box) + clearanceMetres / 4, hoverHeight(box, settings) + wellPlacedMetres];
  return levelDistance(position, box.centre) < wellPlacedMetres && position[2] >= lowest && position[2] <= highest;
}

export const approachRoute = (tool: Pose, box: OrientedBox, settings: RouteSettings): Pose[] =>
  upAndOver(tool, atHeight({ position: box.centre, rotation: tool.rotation }, hoverHeight(box, settings)));

/** The hand pointing down, with its fingers opening along the given heading. */
function pointingDown(heading: number, { fingerAxis }: RouteSettings): Quaternion {
  return multiply(aboutZ(fingerAxis === "y" ? heading - QUARTER_TURN : heading), fromAxisAngle([0, Math.PI, 0]));
}

/** One route for each way that the fingers fit around the box, best first. Each ends where they close. */
export function graspRoutes(
  tool: Pose,
  box: OrientedBox,
  others: readonly OrientedBox[],
  settings: RouteSettings,
): Pose[][] {
  const { maxOpeningMetres, tableHeightMetres, toolRadiusMetres, gripDepthMetres, clearanceMetres } = settings;
  const height = Math.max(topOf(box) - gripDepthMetres, tableHeightMetres + toolRadiusMetres + PLAY_METRES);
  const travel = isWellPlaced(tool, box, settings) ? topOf(box) + clearanceMetres : hoverHeight(box, settings);
  const obstacles = others.filter((other) => topOf(other) > height - toolRadiusMetres - PLAY_METRES);
  const widthAlong = (quarter: number): number => 2 * (box.halfMetres[quarter % 2] as number);
  return [0, 1, 2, 3]
    .filter((quarter) => widthAlong(quarter) <= maxOpeningMetres - PLAY_METRES)
    .map((quarter) => {
      const heading = box.yaw + quarter * QUARTER_TURN;
      const fingers = [-0.5, 0.5].map((side) =>
        add(box.centre, rotate(aboutZ(heading), [side * maxOpeningMetres, 0, 0])),
      );
      const room = Math.min(2 * ROOM_METRES, ...fingers.flatMap((at) => obstacles.map((other) => outside(other, at))));
      const rotation = pointingDown(heading, settings);
      // A clearly narrower side is worth a further turn.
      const cost = norm(turnBetween(tool.rotation, rotation)) + widthAlong(quarter) / ROOM_METRES;
      return { room, cost, pose: { position: box.centre, rotation } };
    })
    .sort((a, b) => b.room - a.room || a.cost - b.cost)
    .map(({ pose }) => [...upAndOver(tool, atHeight(pose, travel)), atHeight(pose, height)]);
}

/** In a container: the spot nearest its middle with room for the thing, or else the one with most. */
function freeSpot(container: OrientedBox, halfMetres: number, taken: readonly OrientedBox[]): Vec3 {
  const offsets = (axis: 0 | 1): number[] => {
    const most = Math.max(0, container.halfMetres[axis] - halfMetres - ROOM_METRES);
    return Array.from({ length: SPOTS_A_SIDE }, (_, i) => most * ((2 * i) / (SPOTS_A_SIDE - 1) - 1));
  };
  const spots = offsets(0).flatMap((x) =>
    offsets(1).map((y) => {
      const at = add(container.centre, rotate(aboutZ(container.yaw), [x, y, 0]));
      const room = Math.min(ROOM_METRES, ...taken.map((other) => outside(other, at) - halfMetres));
      // To the millimetre, so that rounding does not choose among equals.
      return { at, room: Math.round(1000 * room), corner: Math.abs(x * y), offCentre: Math.hypot(x, y) };
    }),
  );
  spots.sort(
    (a, b) => b.room - a.room || (a.room < 1000 * ROOM_METRES ? b.corner - a.corner : a.offCentre - b.offCentre),
  );
  return spots[0]?.at ?? container.centre;
}

/** The fingers have squared the thing with the hand, so the least turn about z that squares the hand with the target. */
function squaredWith({ yaw }: OrientedBox, rotation: Quaternion): Quaternion {
  const [x, y] = rotate(rotation, [1, 0, 0]);
  const turn = yaw - Math.atan2(y, x);
  return multiply(aboutZ(turn - QUARTER_TURN * Math.round(turn / QUARTER_TURN)), rotation);
}

export interface Load {
  /** From before the grasp. */
  readonly box: OrientedBox | undefined;
  /** The tool's height when the fingers closed. */
  readonly graspHeight: number | undefined;
}

/** How far the thing reaches below the tool. */
function hangOf({ box, graspHeight }: Load, { tableHeightMetres, gripDepthMetres }: RouteSettings): number {
  if (box) return Math.max(0, Math.min(graspHeight ?? topOf(box) - gripDepthMetres, topOf(box)) - bottomOf(box));
  return graspHeight === undefined ? UNKNOWN_HALF_METRES : Math.max(0, graspHeight - tableHeightMetres);
}

/** The route ends where the fingers open. `rests` is where the thing should then come to lie. */
export function placeRoute(
  tool: Pose,
  target: OrientedBox,
  relation: "in" | "on",
  load: Load,
  taken: readonly OrientedBox[],
  settings: RouteSettings,
): { route: Pose[]; rests: OrientedBox } {
  const { tableHeightMetres, travelMetres, overRimMetres, releaseMetres, toolRadiusMetres } = settings;
  const half = load.box?.halfMetres[1] ?? UNKNOWN_HALF_METRES;
  const rim = topOf(target);
  const hang = Math.max(hangOf(load, settings), toolRadiusMetres) + PLAY_METRES;
  // Into a container a tall thing is lowered past the rim, but never pressed on to the floor.
  const release =
    relation === "on" ? rim + hang : Math.max(rim + Math.min(hang, releaseMetres), bottomOf(target) + hang);
  const position = relation === "in" ? freeSpot(target, half, taken) : target.centre;
  const over = { position, rotation: squaredWith(target, tool.rotation) };
  const travel = Math.max(tableHeightMetres + travelMetres, rim + overRimMetres, rim + hang + ROOM_METRES);
  return {
    route: [...upAndOver(tool, atHeight(over, travel)), atHeight(over, release)],
    rests: { centre: position, yaw: target.yaw, halfMetres: [half, half, half] },
  };
}
