// Where the stand-in's strokes begin and end.
import { add, type Vec3 } from "../../core/geometry.js";
import { DRAWER, drawnOut } from "../fixtures.js";
import { across, CUBE_METRES } from "../scenes.js";
import type { Aim } from "./sight.js";
import type { Stroke } from "./stroke.js";

const QUARTER_TURN = Math.PI / 2;
/** From the tool's axis to the side of the closed fingers. */
const FINGER_METRES = 0.009;
/** Enough to come down clear of a cube's corner. */
const RUN_UP_METRES = 0.022;

/** The fingers take the handle by its sides, with the wrist camera away from the cabinet. */
const atHandle = (outMetres: number): Aim => ({
  position: drawnOut(DRAWER.handleCentre, outMetres),
  yaw: QUARTER_TURN,
});

export function slideDrawer(outMetres: number, verb: "open" | "close"): Stroke {
  const to = atHandle(verb === "open" ? DRAWER.travelMetres : 0).position;
  return { from: atHandle(outMetres), to, grips: true };
}

/** The fingers push through the cube's centre, square to the way. Their flat side turns a cube that lies askew. */
export function pushCube(cube: Vec3, goal: Vec3): Stroke {
  const angle = Math.atan2(goal[1] - cube[1], goal[0] - cube[0]);
  const along = (metres: number) => add(cube, [metres * Math.cos(angle), metres * Math.sin(angle), 0]);
  const behind = CUBE_METRES / 2 + FINGER_METRES;
  // The fingers open across the stroke, and the wrist turns no further than it must.
  const yaw = angle - Math.PI * Math.round((angle - Math.PI / 4) / Math.PI);
  return {
    from: { position: along(-behind - RUN_UP_METRES), yaw },
    to: along(across(cube, goal) - behind),
    grips: false,
  };
}
