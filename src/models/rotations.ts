import { clamp, fromAxisAngle, multiply, type Quaternion, type Vec3 } from "../core/geometry.js";
import type { RotationForm } from "./preset.js";

export const ROTATION_COLUMNS: Readonly<Record<RotationForm, number>> = { axisAngle: 3, euler: 3, quaternionXyzw: 4 };

/** Roll, pitch and yaw: turns about the fixed x, y and z, in that order. */
export function toEuler({ w, x, y, z }: Quaternion): Vec3 {
  const sinePitch = clamp(2 * (w * y - z * x), -1, 1);
  // With the pitch at a right angle, roll and yaw are one turn.
  if (Math.abs(sinePitch) > 1 - 1e-12) {
    return [Math.atan2(2 * w * x, w * w - x * x), Math.asin(sinePitch), 0];
  }
  return [
    Math.atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y)),
    Math.asin(sinePitch),
    Math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)),
  ];
}

/** Angles are in radians. A model's quaternion is only about a unit; one that is far from it gives NaN. */
export function rotationOf(form: RotationForm, [a = 0, b = 0, c = 0, d = 0]: readonly number[]): Quaternion {
  if (form === "axisAngle") return fromAxisAngle([a, b, c]);
  if (form === "euler") {
    return multiply(fromAxisAngle([0, 0, c]), multiply(fromAxisAngle([0, b, 0]), fromAxisAngle([a, 0, 0])));
  }
  const length = Math.hypot(a, b, c, d);
  const unit = Math.abs(length - 1) < 0.5 ? length : Number.NaN;
  return { w: d / unit, x: a / unit, y: b / unit, z: c / unit };
}
