import { add, distance, lerp, type Quaternion, rotate, type Vec3 } from "../../core/geometry.js";
import { across, BIN, BIN_NAME, CUBE_METRES, outsideBin } from "../scenes.js";
import type { CubeState, World } from "../world.js";

/** Where a cube's centre is or should go, and the hand's yaw for it. */
export interface Aim {
  readonly position: Vec3;
  readonly yaw: number;
}

/** All that a stand-in knows of the cell, in place of the pictures that a real policy would read. */
export interface Sight {
  grasp(name: string): Aim | undefined;
  seat(name: string, target: string): Aim | undefined;
  isSeated(name: string, target: string): boolean;
}

const QUARTER_TURN = Math.PI / 2;
/** From the tool's axis to the outside of an open finger. */
const FINGER_REACH_METRES = 0.05;
const ENOUGH_ROOM_METRES = 0.015;
const BIN_SLOTS_METRES = [0, -0.052, 0.052];

/** Reads the simulator. A disturbance may replace an aim before the stand-in gets it. */
export class WorldSight implements Sight {
  skewGrasp: ((name: string, aim: Aim) => Aim) | undefined;
  skewSeat: ((name: string, aim: Aim) => Aim) | undefined;
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  grasp(name: string): Aim | undefined {
    const cube = this.#find(name);
    const aim = cube && this.aimAt(cube);
    return aim && (this.skewGrasp?.(name, aim) ?? aim);
  }

  seat(name: string, target: string): Aim | undefined {
    const base = this.#find(target);
    let aim: Aim;
    if (base) aim = { position: add(base.pose.position, [0, 0, CUBE_METRES]), yaw: yawOf(base.pose.rotation) };
    else if (target === BIN_NAME) aim = { position: this.#slot(name), yaw: 0 };
    else return undefined;
    return this.skewSeat?.(name, aim) ?? aim;
  }

  isSeated(name: string, target: string): boolean {
    const position = this.#find(name)?.pose.position;
    const base = this.#find(target)?.pose.position;
    if (!position) return false;
    if (base) return distance(position, add(base, [0, 0, CUBE_METRES])) < CUBE_METRES / 2;
    return target === BIN_NAME && outsideBin(position) < 0 && position[2] < CUBE_METRES;
  }

  /** Of a cube's two pairs of faces, the one nearer to straight, unless something is in the fingers' way. */
  aimAt({ name, pose: { position, rotation } }: CubeState): Aim {
    const straight = yawOf(rotation);
    const turned = straight - (straight > 0 ? QUARTER_TURN : -QUARTER_TURN);
    const room = this.room({ position, yaw: straight }, name);
    const keep = room >= ENOUGH_ROOM_METRES || room >= this.room({ position, yaw: turned }, name);
    return { position, yaw: keep ? straight : turned };
  }

  /** The gap between open fingers at `aim` and the bin's walls or any cube but `except`. */
  room({ position, yaw }: Aim, except: string): number {
    const others = this.#world.cubes().filter(({ name }) => name !== except);
    const gaps = [-FINGER_REACH_METRES, FINGER_REACH_METRES].flatMap((reach) => {
      const finger = add(position, [-reach * Math.sin(yaw), reach * Math.cos(yaw), 0]);
      const toCubes = others.map(({ pose }) => across(finger, pose.position) - CUBE_METRES * Math.SQRT1_2);
      return [Math.abs(outsideBin(finger)) - 0.01, ...toCubes];
    });
    return Math.min(...gaps);
  }

  #find(name: string): CubeState | undefined {
    return this.#world.cubes().find((cube) => cube.name === name);
  }

  #slot(name: string): Vec3 {
    const [x, y] = lerp(BIN.minMetres, BIN.maxMetres, 0.5);
    const z = BIN.minMetres[2] + CUBE_METRES / 2;
    const others = this.#world.cubes().filter((cube) => cube.name !== name && cube.fingersTouching === 0);
    const slots = BIN_SLOTS_METRES.map((offset): Vec3 => [x + offset, y, z]);
    return slots.find((slot) => others.every(({ pose }) => across(slot, pose.position) > 0.046)) ?? [x, y, z];
  }
}

/** Within an eighth of a turn of zero, whichever face the cube lies on. */
function yawOf(rotation: Quaternion): number {
  const first = rotate(rotation, [1, 0, 0]);
  const [x, y] = Math.abs(first[2]) < 0.5 ? first : rotate(rotation, [0, 1, 0]);
  const yaw = Math.atan2(y, x);
  return yaw - QUARTER_TURN * Math.round(yaw / QUARTER_TURN);
}
