import { fromAxisAngle, multiply, type Pose, type Vec3 } from "../core/geometry.js";

/** One joint and the link that it turns. With every joint at zero the arm points straight up. */
export interface Link {
  readonly joint: string;
  /** Along the parent link's z axis. */
  readonly offsetMetres: number;
  readonly axis: Vec3;
  readonly limitRadians: number;
  readonly velocityRadPerS: number;
  readonly effortNewtonMetres: number;
  readonly massKg: number;
  readonly lengthMetres: number;
  readonly radiusMetres: number;
  /** The servo's, in newton metres a radian. */
  readonly stiffness: number;
}

const Y: Vec3 = [0, 1, 0];
const Z: Vec3 = [0, 0, 1];

const ROWS = [
  [0.15, Z, 2.9, 87, 4, 0.18, 0.06, 12000],
  [0.18, Y, 2.0, 87, 3.5, 0.2, 0.055, 12000],
  [0.2, Z, 2.9, 87, 3, 0.2, 0.05, 9000],
  [0.2, Y, 2.6, 87, 2.5, 0.2, 0.046, 9000],
  [0.2, Z, 2.9, 20, 1.8, 0.19, 0.04, 3000],
  [0.19, Y, 2.2, 20, 1.2, 0.08, 0.036, 3000],
  [0.08, Z, 2.9, 20, 0.4, 0.03, 0.03, 1000],
] as const;

/** The same arm as `config/embedded-arm.urdf`, which is all that the reflex knows of it. */
export const LINKS: readonly Link[] = ROWS.map(
  ([offsetMetres, axis, limitRadians, effortNewtonMetres, massKg, lengthMetres, radiusMetres, stiffness], index) => ({
    joint: `joint${index + 1}`,
    offsetMetres,
    axis,
    limitRadians,
    velocityRadPerS: index < 4 ? 2.2 : 2.6,
    effortNewtonMetres,
    massKg,
    lengthMetres,
    radiusMetres,
    stiffness,
  }),
);

/** From the last joint to the point between the fingertips. */
export const TOOL_OFFSET_METRES = 0.14;
export const PALM_MASS_KG = 0.6;
export const FINGER_MASS_KG = 0.05;
export const MAX_OPENING_METRES = 0.08;
/** The fingers slide along the tool's y axis, and their tips reach this far past the tool point. */
export const FINGERTIP_METRES = 0.01;

/** The hand points down, 24 cm above the table. */
export const START_JOINTS: readonly number[] = [0, 0.309, 0, 1.961, 0, 0.8716, 0];

/** On the robot's side of the hand, tilted towards the fingertips; the top of its picture is away from the base. */
export const WRIST_CAMERA_POSE: Pose = {
  position: [0.055, 0, -0.08],
  rotation: multiply(fromAxisAngle([0, -0.38, 0]), fromAxisAngle([0, 0, -Math.PI / 2])),
};
