/** Metres, in the robot's base frame unless a name says otherwise. */
export type Vec3 = readonly [number, number, number];

export interface Quaternion {
  readonly w: number;
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

export interface Pose {
  readonly position: Vec3;
  readonly rotation: Quaternion;
}

/** Aligned with the base frame's axes. */
export interface Box {
  readonly minMetres: Vec3;
  readonly maxMetres: Vec3;
}

export const NO_ROTATION: Quaternion = { w: 1, x: 0, y: 0, z: 0 };

export const add = (a: Vec3, b: Vec3): Vec3 => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const subtract = (a: Vec3, b: Vec3): Vec3 => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const scale = (a: Vec3, k: number): Vec3 => [a[0] * k, a[1] * k, a[2] * k];
export const dot = (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const norm = (a: Vec3): number => Math.sqrt(dot(a, a));
export const distance = (a: Vec3, b: Vec3): number => norm(subtract(a, b));
/** The distance between two points, seen from above. */
export const levelDistance = (a: Vec3, b: Vec3): number => Math.hypot(a[0] - b[0], a[1] - b[1]);
export const lerp = (a: Vec3, b: Vec3, t: number): Vec3 => add(a, scale(subtract(b, a), t));
export const clamp = (value: number, low: number, high: number): number => Math.min(Math.max(value, low), high);

export function cross(a: Vec3, b: Vec3): Vec3 {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

export function multiply(a: Quaternion, b: Quaternion): Quaternion {
  return {
    w: a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
    x: a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
    y: a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
    z: a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
  };
}

export const conjugate = (q: Quaternion): Quaternion => ({ w: q.w, x: -q.x, y: -q.y, z: -q.z });

export function rotate(q: Quaternion, v: Vec3): Vec3 {
  const axis: Vec3 = [q.x, q.y, q.z];
  const twice = scale(cross(axis, v), 2);
  return add(add(v, scale(twice, q.w)), cross(axis, twice));
}

export function fromAxisAngle(v: Vec3): Quaternion {
  const angle = norm(v);
  if (angle < 1e-12) return NO_ROTATION;
  const [x, y, z] = scale(v, Math.sin(angle / 2) / angle);
  return { w: Math.cos(angle / 2), x, y, z };
}

/** The angle spans 0 to 2π: the quaternion's sign is kept, because some policies were trained on it. */
export function toAxisAngle(q: Quaternion): Vec3 {
  const axis: Vec3 = [q.x, q.y, q.z];
  const sine = norm(axis);
  return sine < 1e-12 ? [0, 0, 0] : scale(axis, (2 * Math.atan2(sine, q.w)) / sine);
}

/** The shortest turn from `from` to `to`, as an axis-angle vector along the base's axes. */
export function turnBetween(from: Quaternion, to: Quaternion): Vec3 {
  const q = multiply(to, conjugate(from));
  return toAxisAngle(q.w < 0 ? { w: -q.w, x: -q.x, y: -q.y, z: -q.z } : q);
}

export const transform = (pose: Pose, point: Vec3): Vec3 => add(pose.position, rotate(pose.rotation, point));

export function compose(outer: Pose, inner: Pose): Pose {
  return { position: transform(outer, inner.position), rotation: multiply(outer.rotation, inner.rotation) };
}

export function invert(pose: Pose): Pose {
  const rotation = conjugate(pose.rotation);
  return { position: scale(rotate(rotation, pose.position), -1), rotation };
}

export function interpolate(a: Pose, b: Pose, t: number): Pose {
  const turn = fromAxisAngle(scale(turnBetween(a.rotation, b.rotation), t));
  return { position: lerp(a.position, b.position, t), rotation: multiply(turn, a.rotation) };
}
