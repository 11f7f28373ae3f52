import type { Camera, Frame, Intrinsics, PlainFrame } from "../core/frames.js";
import {
  add,
  compose,
  cross,
  dot,
  invert,
  norm,
  type Pose,
  rotate,
  scale,
  subtract,
  transform,
  type Vec3,
} from "../core/geometry.js";
import { pixelOf, slopeOf } from "./lens.js";

export type Pixel = readonly [x: number, y: number];

/** A frame, with where the tool was when it was taken. */
export interface Shot<F extends Frame = Frame> {
  readonly frame: F;
  readonly tool: Pose;
}

/** A shot from a calibrated camera. */
export interface View<F extends Frame = PlainFrame> extends Shot<F> {
  readonly intrinsics: Intrinsics;
  /** The optical frame, in the base frame. */
  readonly pose: Pose;
}

/** Undefined without intrinsics or a pose. */
export function viewFrom<F extends Frame>(camera: Camera, { frame, tool }: Shot<F>): View<F> | undefined {
  const { intrinsics } = frame;
  const pose = camera.pose ?? frame.pose;
  return intrinsics && pose && { frame, intrinsics, pose: camera.mount === "wrist" ? compose(tool, pose) : pose, tool };
}

export interface Ray {
  readonly origin: Vec3;
  /** Of unit length. */
  readonly direction: Vec3;
}

export const pixelDistance = (a: Pixel, b: Pixel): number => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** Along the optical axis; not positive for a point behind the camera. */
export const depthOf = (view: View, point: Vec3): number => transform(invert(view.pose), point)[2];

export const pixelsPerMetre = (view: View, point: Vec3): number => view.intrinsics.fx / depthOf(view, point);

/** Undefined behind the camera, or beyond the reach of its lens's model. The pixel may lie outside the frame. */
export function project({ pose, intrinsics }: View, point: Vec3): Pixel | undefined {
  const seen = transform(invert(pose), point);
  return seen[2] > 0.005 ? pixelOf(intrinsics, seen) : undefined;
}

export function backProject({ pose, intrinsics }: View, pixel: Pixel, depth: number): Vec3 {
  const [x, y] = slopeOf(intrinsics, pixel);
  return add(pose.position, rotate(pose.rotation, [x * depth, y * depth, depth]));
}

export function rayThrough(view: View, pixel: Pixel): Ray {
  const toward = subtract(backProject(view, pixel, 1), view.pose.position);
  return { origin: view.pose.position, direction: scale(toward, 1 / norm(toward)) };
}

const along = (ray: Ray, metres: number): Vec3 => add(ray.origin, scale(ray.direction, metres));

export const distanceToRay = (ray: Ray, point: Vec3): number => norm(cross(ray.direction, subtract(point, ray.origin)));

/** Where the ray meets a level plane, unless it only grazes it or points away. */
export function atHeight(ray: Ray, height: number): Vec3 | undefined {
  const metres = (height - ray.origin[2]) / ray.direction[2];
  return Math.abs(ray.direction[2]) > 0.05 && metres > 0 ? along(ray, metres) : undefined;
}

/** The nearest points of two rays, unless they are within 15° of parallel or meet behind a camera. */
export function nearestPoints(a: Ray, b: Ray): readonly [Vec3, Vec3] | undefined {
  const normal = cross(a.direction, b.direction);
  const squared = dot(normal, normal);
  if (squared < 0.067) return undefined;
  const between = subtract(b.origin, a.origin);
  const onA = dot(cross(between, b.direction), normal) / squared;
  const onB = dot(cross(between, a.direction), normal) / squared;
  return onA > 0 && onB > 0 ? [along(a, onA), along(b, onB)] : undefined;
}
