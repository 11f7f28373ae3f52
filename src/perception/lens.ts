import type { Distortion, Intrinsics } from "../core/frames.js";
import type { Vec3 } from "../core/geometry.js";

/** A pixel, or a line of sight as x and y over z. */
type Pair = readonly [number, number];

const MAX_STEPS = 20;
const NUDGE = 1e-7;

function distort({ model, coefficients }: Distortion, [x, y]: Pair): Pair {
  const r2 = x * x + y * y;
  if (model === "equidistant") {
    const [k1 = 0, k2 = 0, k3 = 0, k4 = 0] = coefficients;
    const r = Math.sqrt(r2);
    const angle = Math.atan(r);
    const a2 = angle * angle;
    const gain = r < 1e-12 ? 1 : (angle * (1 + a2 * (k1 + a2 * (k2 + a2 * (k3 + a2 * k4))))) / r;
    return [x * gain, y * gain];
  }
  const [k1 = 0, k2 = 0, p1 = 0, p2 = 0, k3 = 0, k4 = 0, k5 = 0, k6 = 0] = coefficients;
  const gain = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
  return [x * gain + 2 * p1 * x * y + p2 * (r2 + 2 * x * x), y * gain + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y];
}

/** By Newton's method. It stops where the model folds back on itself. */
function undistort(distortion: Distortion, goal: Pair): Pair {
  let [x, y] = goal;
  for (let step = 0; step < MAX_STEPS; step++) {
    const [u, v] = distort(distortion, [x, y]);
    const [du, dv] = [goal[0] - u, goal[1] - v];
    if (Math.hypot(du, dv) < 1e-10) break;
    const [ux, vx] = distort(distortion, [x + NUDGE, y]);
    const [uy, vy] = distort(distortion, [x, y + NUDGE]);
    const area = ((ux - u) * (vy - v) - (uy - u) * (vx - v)) / NUDGE;
    if (!(area > 0)) break;
    x += (du * (vy - v) - dv * (uy - u)) / area;
    y += (dv * (ux - u) - du * (vx - v)) / area;
  }
  return [x, y];
}

/** Where the lens's formula puts a point of the optical frame. Far outside the picture, that may be anywhere. */
export function throughLens({ fx, fy, cx, cy, distortion }: Intrinsics, [x, y, z]: Vec3): Pair {
  if (distortion === undefined) return [cx + (fx * x) / z, cy + (fy * y) / z];
  const [u, v] = distort(distortion, [x / z, y / z]);
  return [cx + fx * u, cy + fy * v];
}

/** The line of sight through a pixel. */
export function slopeOf({ fx, fy, cx, cy, distortion }: Intrinsics, [x, y]: Pair): Pair {
  const slope: Pair = [(x - cx) / fx, (y - cy) / fy];
  return distortion ? undistort(distortion, slope) : slope;
}

/** Undefined for a point that is so far to the side that the formula would fold it back into the picture. */
export function pixelOf(intrinsics: Intrinsics, point: Vec3): Pair | undefined {
  const pixel = throughLens(intrinsics, point);
  if (intrinsics.distortion === undefined) return pixel;
  const [x, y] = slopeOf(intrinsics, pixel);
  return Math.hypot(x - point[0] / point[2], y - point[1] / point[2]) < 1e-4 ? pixel : undefined;
}
