// From depth to points, from points to a box, and from a box to poses. Work on clouds runs in the pixel worker.
import * as v from "valibot";
import type { Intrinsics } from "../../../core/frames.js";
import {
  distance,
  fromAxisAngle,
  multiply,
  NO_ROTATION,
  norm,
  type Pose,
  transform,
  turnBetween,
} from "../../../core/geometry.js";
import { topOf } from "../../../core/grounding.js";
import type { Pixels } from "../../../core/pixels.js";
import type { DepthView } from "../../../core/solids.js";
import { badInput, type Definitions, define, ToolError } from "./define.js";
import { cloud, depth, intrinsics, mask } from "./pictures.js";
import { metres, number, obb, pose, quaternion, vector, whole, writeBox, writePose, writeVector } from "./values.js";

/** These are moved on the reflex's thread. */
const MAX_MOVED_POINTS = 50_000;
const MIN_BOX_POINTS = 4;
const OPTICAL: Pose = { position: [0, 0, 0], rotation: NO_ROTATION };
const DOWN = fromAxisAngle([Math.PI, 0, 0]);
const DOWN_TURNED = fromAxisAngle([0, Math.PI, 0]);

const CAMERA = { depth, intrinsics, camera_pose: pose };
const MIN_DENSE_SHARE = 0.5;
const NOISE = { eps: v.optional(number(1e-4, 1, " m"), 0.005), min_samples: v.optional(whole(1, 1000), 10) };
const triple = v.tuple([metres, metres, metres], "[x, y, z]");
const edge = number(-1e6, 1e6);
const rectangle = v.pipe(
  v.tuple([edge, edge, edge, edge], "[x1, y1, x2, y2]"),
  v.check(([x1, y1, x2, y2]) => x1 <= x2 && y1 <= y2, "a box with x1 up to x2, and y1 up to y2"),
);

function viewOf(given: v.InferOutput<typeof depth>, pinhole: Intrinsics, at: Pose): DepthView {
  const { width, height, data, metresPerUnit, distortion } = given;
  const lens = { ...pinhole, ...(distortion && { distortion }) };
  return { width, height, depth: { data, metresPerUnit }, intrinsics: lens, pose: at };
}

async function boxOf(pixels: Pixels, points: Float32Array) {
  if (points.length >= 3 * MIN_BOX_POINTS) return { obb: writeBox(await pixels.box(points)) };
  throw new ToolError("tooFewPoints", `A box needs ${MIN_BOX_POINTS} points, and there are ${points.length / 3}.`);
}

const areaOf = (x1: number, y1: number, x2: number, y2: number): number => Math.max(0, x2 - x1) * Math.max(0, y2 - y1);

/** Of a coarse camera's cloud DBSCAN keeps only the side that faces it, which would shrink the box and shift it. */
async function filtered(pixels: Pixels, points: Float32Array, epsMetres: number, minSamples: number) {
  const dense = await pixels.inliers(points, { epsMetres, minSamples });
  const all = await pixels.inliers(points, { epsMetres, minSamples: 1 });
  return dense.length < MIN_DENSE_SHARE * all.length ? all : dense;
}

export const GEOMETRY: Definitions = {
  "geometry.mask_to_world_points": define({
    inputs: { mask, ...CAMERA },
    async run({ pixels }, { mask, depth, intrinsics, camera_pose }) {
      if (mask.width !== depth.width || mask.height !== depth.height)
        throw badInput(
          `The input mask is ${mask.width} by ${mask.height}, and the depth ${depth.width} by ${depth.height}.`,
        );
      return { points: { points: await pixels.points(viewOf(depth, intrinsics, camera_pose), mask.data) } };
    },
  }),
  "geometry.depth_to_point_cloud": define({
    inputs: { depth, intrinsics },
    async run({ pixels }, { depth, intrinsics }) {
      const all = new Uint8Array(depth.data.length).fill(1);
      return { points: { points: await pixels.points(viewOf(depth, intrinsics, OPTICAL), all) } };
    },
  }),
  "geometry.pixel_to_world_point": define({
    inputs: { pixel_x: edge, pixel_y: edge, ...CAMERA },
    async run({ pixels }, { pixel_x, pixel_y, depth, intrinsics, camera_pose }) {
      const [column, row] = [Math.round(pixel_x), Math.round(pixel_y)];
      if (column < 0 || row < 0 || column >= depth.width || row >= depth.height)
        throw badInput(`The pixel lies outside the depth, which is ${depth.width} by ${depth.height}.`);
      const one = new Uint8Array(depth.data.length);
      one[row * depth.width + column] = 1;
      const [x, y, z] = await pixels.points(viewOf(depth, intrinsics, camera_pose), one);
      if (z === undefined) throw new ToolError("noDepth", `There is no depth at pixel ${column}, ${row}.`);
      return { point: { x, y, z } };
    },
  }),
  "geometry.transform_points": define({
    inputs: {
      points: v.pipe(
        cloud,
        v.check(({ length }) => length <= 3 * MAX_MOVED_POINTS, `at most ${MAX_MOVED_POINTS} points`),
      ),
      transform: pose,
    },
    run(_, { points, transform: by }) {
      const moved = new Float32Array(points.length);
      const at = (i: number): number => points[i] as number;
      for (let i = 0; i < points.length; i += 3) moved.set(transform(by, [at(i), at(i + 1), at(i + 2)]), i);
      return { points: { points: moved } };
    },
  }),
  "geometry.filter_noise": define({
    inputs: { points: cloud, ...NOISE },
    run: async ({ pixels }, { points, eps, min_samples }) => ({
      points: { points: await filtered(pixels, points, eps, min_samples) },
    }),
  }),
  "geometry.compute_obb": define({
    inputs: { points: cloud },
    run: ({ pixels }, { points }) => boxOf(pixels, points),
  }),
  "geometry.filter_and_compute_obb": define({
    inputs: { points: cloud, ...NOISE },
    run: async ({ pixels }, { points, eps, min_samples }) =>
      boxOf(pixels, await filtered(pixels, points, eps, min_samples)),
  }),
  "geometry.top_down_grasp_from_obb": define({
    inputs: { obb, z_offset: v.optional(metres, 0) },
    run({ reflex, tableHeightMetres }, { obb: box, z_offset }) {
      const [x, y] = box.centre;
      const now = reflex.body()?.tool.rotation ?? DOWN;
      const rotation = norm(turnBetween(now, DOWN_TURNED)) < norm(turnBetween(now, DOWN)) ? DOWN_TURNED : DOWN;
      return { pose: writePose({ position: [x, y, Math.max(topOf(box) + z_offset, tableHeightMetres)], rotation }) };
    },
  }),
  "geometry.compute_drop_position": define({
    inputs: { container_obb: obb, clearance: v.optional(metres, 0.05), object_z_extent: v.optional(metres, 0) },
    run: (_, { container_obb: box, clearance, object_z_extent }) => ({
      position: writeVector([box.centre[0], box.centre[1], topOf(box) + clearance + object_z_extent]),
    }),
  }),
  "geometry.rotate_quat_z90": define({
    inputs: { quat: quaternion },
    run: (_, { quat }) => ({ quat: multiply(quat, fromAxisAngle([0, 0, Math.PI / 2])) }),
  }),
  "geometry.compute_xy_distance": define({
    inputs: { point_a: vector, point_b: vector },
    run: (_, { point_a: a, point_b: b }) => ({ distance: Math.hypot(a[0] - b[0], a[1] - b[1]) }),
  }),
  "geometry.pose_distance": define({
    inputs: { a: triple, b: triple },
    run: (_, { a, b }) => ({ distance: distance(a, b) }),
  }),
  "geometry.iou": define({
    inputs: { box_a: rectangle, box_b: rectangle },
    run(_, { box_a: a, box_b: b }) {
      const both = areaOf(Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3]));
      return { iou: both && both / (areaOf(...a) + areaOf(...b) - both) };
    },
  }),
};
