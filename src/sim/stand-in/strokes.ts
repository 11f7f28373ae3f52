// Where the stand-in's strokes begin and end.
import { add, clamp, scale, type Vec3 } from "../../core/geometry.js";
import { DRAWER, drawnOut } from "../fixtures.js";
import { across, CUBE_METRES } from "../scenes.js";
import type { Aim } from "./sight.js";
import type { Stroke } from "./stroke.js";

const QUARTER_TURN = Math.PI / 2;
/** From the tool's axis to the side of the closed fingers. */
const FINGER_METRES = 0.009;
const RUN_UP_METRES = 0.018;
/** Further from square on to a face, the fingers would slide off it. */
const STEEPEST_RADIANS = 0.5;
/** A push that ends further than this from its goal needs another. */
const NEAR_METRES = 0.015;

const heading = (angle: number): Vec3 => [Math.cos(angle), Math.sin(angle), 0];

/** The fingers take the handle by its sides, with the wrist camera away from the cabinet. */
export const atHandle = (outMetres: number): Aim => ({
  position: drawnOut(DRAWER.handleCentre, outMetres),
  yaw: QUARTER_TURN,
});

export function slideDrawer(outMetres: number, verb: "open" | "close"): Stroke {
  const to = atHandle(verb === "open" ? DRAWER.travelMetres : 0).position;
  return { from: atHandle(outMetres), to, grips: true, last: true };
}

/** The fingers lie flat on the face that looks away from the goal, and push through the cube's centre. */
export function pushCube(cube: Aim, goal: Vec3): Stroke {
  const { position } = cube;
  const wanted = Math.atan2(goal[1] - position[1], goal[0] - position[0]);
  const square = cube.yaw + QUARTER_TURN * Math.round((wanted - cube.yaw) / QUARTER_TURN);
  const angle = square + clamp(wanted - square, -STEEPEST_RADIANS, STEEPEST_RADIANS);
  const along = (metres: number) => add(position, scale(heading(angle), metres));
  const travel = across(position, goal) * Math.cos(wanted - angle);
  const behind = (CUBE_METRES / 2 + FINGER_METRES) / Math.cos(angle - square);
  // The fingers open across the stroke, and the wrist turns no further than it must.
  const yaw = square - Math.PI * Math.round((square - Math.PI / 4) / Math.PI);
  return {
    from: { position: along(-behind - RUN_UP_METRES), yaw },
    to: along(travel - behind),
    grips: false,
    last: across(along(travel), goal) < NEAR_METRES,
  };
}
