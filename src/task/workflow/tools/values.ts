// GaP's plain values, read into Pawl's and written back.
import * as v from "valibot";
import { fromAxisAngle, type Pose, type Quaternion, rotate, type Vec3 } from "../../../core/geometry.js";
import type { OrientedBox } from "../../../core/grounding.js";

const MAX_TEXT_LENGTH = 8000;
const MAX_NAME_LENGTH = 200;
const MAX_METRES = 100;
/** A quaternion typed to two decimals is this near to unit length. */
const UNIT_SLACK = 0.02;
/** The cosine of about 2.5°. */
const UPRIGHT = 0.999;
/** GaP counts time in the control steps of its simulator. */
export const STEP_SECONDS = 1 / 20;

export const number = (min: number, max: number, unit = "") =>
  v.custom<number>((x) => typeof x === "number" && x >= min && x <= max, `a number from ${min} to ${max}${unit}`);

export const whole = (min: number, max: number) =>
  v.custom<number>((x) => Number.isInteger(x) && v.is(number(min, max), x), `a whole number from ${min} to ${max}`);

/** As in GaP, zero selects the default. */
export const orDefault = <T>(schema: v.GenericSchema<number>, fallback: T) =>
  v.pipe(
    v.optional(schema, 0),
    v.transform((value) => value || fallback),
  );

const words = (most: number) =>
  v.custom<string>(
    (x) => typeof x === "string" && x.trim() !== "" && x.length <= most,
    `a text of 1 to ${most} characters`,
  );

export const text = words(MAX_TEXT_LENGTH);
export const name = words(MAX_NAME_LENGTH);
export const textOrNone = v.pipe(
  v.optional(v.string("a text"), ""),
  v.transform((value) => value.trim() || undefined),
  v.optional(text),
);
export const flag = v.optional(v.boolean("true or false"), false);
export const armId = v.optional(v.literal(0, "0, since a cell has one arm"));
export const relation = v.picklist(["in", "on"], '"in" or "on"');
export const metres = number(-MAX_METRES, MAX_METRES, " m");

const triple = (part: v.GenericSchema<number>) =>
  v.pipe(
    v.object({ x: part, y: part, z: part }, "{x, y, z}"),
    v.transform(({ x, y, z }): Vec3 => [x, y, z]),
  );
export const vector = triple(metres);

const part = number(-1 - UNIT_SLACK, 1 + UNIT_SLACK);
const lengthOf = ({ w, x, y, z }: Quaternion): number => Math.hypot(w, x, y, z);

/** By name only: a list would leave the order in doubt. */
export const quaternion = v.pipe(
  v.object({ w: part, x: part, y: part, z: part }, "{w, x, y, z}"),
  v.check((q) => Math.abs(lengthOf(q) - 1) <= UNIT_SLACK, "of unit length"),
  v.transform((q): Quaternion => {
    const length = lengthOf(q);
    return { w: q.w / length, x: q.x / length, y: q.y / length, z: q.z / length };
  }),
);

export const pose = v.object({ position: vector, rotation: quaternion }, "{position, rotation}");

export const obb = v.pipe(
  v.object(
    { center: vector, extent: triple(number(0, MAX_METRES, " m")), orientation: quaternion },
    "{center, extent, orientation}",
  ),
  v.check(({ orientation }) => Math.abs(rotate(orientation, [0, 0, 1])[2]) >= UPRIGHT, "upright: turned about z only"),
  v.transform(({ center, extent: [x, y, z], orientation }): OrientedBox => {
    const [east, north] = rotate(orientation, x <= y ? [1, 0, 0] : [0, 1, 0]);
    return { centre: center, yaw: Math.atan(north / east), halfMetres: [Math.min(x, y), Math.max(x, y), z] };
  }),
);

const MAX_JOINTS = 32;
const positions = v.pipe(
  v.unknown(),
  v.transform((x) => (x instanceof Float64Array || x instanceof Float32Array ? [...x.subarray(0, MAX_JOINTS + 1)] : x)),
  v.array(number(-100, 100, " rad"), "{positions} or a list of joint values"),
  v.maxLength(MAX_JOINTS, `at most ${MAX_JOINTS} joint values`),
);
const named = v.object({ positions, names: v.optional(v.array(v.string("a text"), "a list of joint names")) });

export interface JointConfig {
  readonly positions: readonly number[];
  readonly names?: readonly string[] | undefined;
}

export const jointConfig = v.lazy(
  (x): v.GenericSchema<unknown, JointConfig> =>
    typeof x === "object" && x !== null && "positions" in x
      ? named
      : v.pipe(
          positions,
          v.transform((values) => ({ positions: values })),
        ),
);

export const writeVector = ([x, y, z]: Vec3) => ({ x, y, z });

export const writePose = ({ position, rotation }: Pose) => ({
  position: writeVector(position),
  rotation: { ...rotation },
});

export const writeBox = ({ centre, halfMetres, yaw }: OrientedBox) => ({
  center: writeVector(centre),
  extent: writeVector(halfMetres),
  orientation: { ...fromAxisAngle([0, 0, yaw]) },
});
