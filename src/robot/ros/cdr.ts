import { type Addon, loadAddon } from "../reflex/addon.js";

/** native/addon/cdr.cpp. A read gives undefined for a malformed message; a write gives the message's length. */
export interface Cdr {
  /** Fills `into` with the stamp, the positions and then the efforts. Bit `i` of the result: joint `i` was there. */
  readJointState(bytes: Uint8Array, into: Float64Array): number | undefined;
  /** Gives the stamp. */
  readWrench(bytes: Uint8Array, force: Float64Array): number | undefined;
  readClock(bytes: Uint8Array): number | undefined;
  /** Each point is its seconds from the stamp, then the joints' positions, velocities and accelerations. */
  writeTrajectory(
    out: Uint8Array,
    points: Float64Array,
    count: number,
    stampWhole: number,
    stampFraction: number,
  ): number;
  /** `pose` is x, y, z, then the quaternion's x, y, z, w. */
  writePose(out: Uint8Array, pose: Float64Array, stamp: number): number;
  /** `twist` is the linear velocity and then the angular one. */
  writeTwist(out: Uint8Array, twist: Float64Array, stamp: number): number;
  writeValues(out: Uint8Array, values: Float64Array): number;
  writeValue(out: Uint8Array, value: number): number;
}

/** @param frame the `frame_id` of written poses and twists. */
export function createCdr(jointNames: readonly string[], frame = ""): Cdr {
  const addon = loadAddon() as Addon & { readonly Cdr: new (jointNames: readonly string[], frame: string) => Cdr };
  return new addon.Cdr(jointNames, frame);
}
