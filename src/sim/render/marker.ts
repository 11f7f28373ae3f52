import { compose, fromAxisAngle, multiply, type Pose, rotate, transform, type Vec3 } from "../../core/geometry.js";
import { MARKER_DOT_RADIUS, MARKER_DOTS, MARKER_FIELD_WIDTH } from "../../core/marker.js";
import type { Shape } from "./faces.js";
import type { Piece } from "./renderer.js";

export const MARKER_PLACES = ["none", "hand", "table"] as const;
export type MarkerPlace = (typeof MARKER_PLACES)[number];

/** As a printer that shrinks the page would leave it. */
const WIDTH_METRES = 0.113;
/** Each layer of ink lies this far over the one below. */
const LAYER_METRES = 0.00002;

/** The marker's z points into the paper. In the tool's frame, it leans back to face the scene camera. */
const ON_HAND: Pose = {
  position: [-0.06, 0.007, 0.045],
  rotation: multiply(fromAxisAngle([0, 0.95, 0]), fromAxisAngle([0.05, 0, 0.2])),
};
/** On a board over the cubes. */
const ON_TABLE: Pose = {
  position: [0.5, 0.01, 0.045],
  rotation: multiply(fromAxisAngle([0, 0, 0.4]), fromAxisAngle([Math.PI, 0, 0])),
};

/** The printed marker, for the renderer alone. */
export function markerPieces(place: MarkerPlace | undefined, tool: Pose): Piece[] {
  if (place !== "hand" && place !== "table") return [];
  const pose = place === "hand" ? compose(tool, ON_HAND) : ON_TABLE;
  const back = { ...pose.rotation, w: -pose.rotation.w };
  const rows = [rotate(back, [1, 0, 0]), rotate(back, [0, 1, 0]), rotate(back, [0, 0, 1])] as const;
  const piece = (kind: Shape["kind"], half: number, grey: number, [x, y, layer]: Vec3): Piece => {
    const [side, thickness] = [half * WIDTH_METRES, LAYER_METRES / 4];
    const size: Vec3 = kind === "box" ? [side, side, thickness] : [side, thickness, 0];
    return {
      shape: { id: 0, kind, size, rgb: [grey, grey, grey], texture: 0.05, fixed: false },
      placement: { origin: transform(pose, [x * WIDTH_METRES, y * WIDTH_METRES, -layer * LAYER_METRES]), rows },
    };
  };
  return [
    piece("box", 0.5, 0.08, [0, 0, 0]),
    piece("box", MARKER_FIELD_WIDTH / 2, 0.95, [0, 0, 1]),
    ...MARKER_DOTS.map(([x, y]) => piece("cylinder", MARKER_DOT_RADIUS, 0.08, [x, y, 2])),
  ];
}
