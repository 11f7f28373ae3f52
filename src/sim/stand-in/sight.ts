import { ORIGIN } from "../../core/effects.js";
import { add, distance, lerp, type Quaternion, rotate, type Vec3 } from "../../core/geometry.js";
import { BIN, BIN_NAME, DRAWER, DRAWER_NAME, drawnOut, MAT, MAT_NAME, outside } from "../fixtures.js";
import { across, CUBE_METRES } from "../scenes.js";
import type { CubeState, World } from "../world.js";
import type { Errand } from "./prompt.js";
import type { Stroke } from "./stroke.js";
import { pushCube, slideDrawer } from "./strokes.js";

/** Where a cube's centre is or should go, and the hand's yaw for it. */
export interface Aim {
  readonly position: Vec3;
  readonly yaw: number;
}

/** All that a stand-in knows of the cell, in place of the pictures that a real policy would read. */
export interface Sight {
  grasp(name: string): Aim | undefined;
  /** `origin` is where the stand-in believes that it took the cube from. */
  seat(name: string, target: string, origin: Aim): Aim | undefined;
  stroke(errand: Errand): Stroke | undefined;
  isSeated(name: string, target: string): boolean;
  /** Whether a push has brought the cube there. */
  isAt(name: string, target: string): boolean;
  isSlid(verb: "open" | "close"): boolean;
  onHandle?(): boolean;
}

export type Act = "grasp" | NonNullable<Errand["verb"]>;

const QUARTER_TURN = Math.PI / 2;
/** From the tool's axis to the outside of an open finger. */
const FINGER_REACH_METRES = 0.05;
const ENOUGH_ROOM_METRES = 0.015;
/** From the bin's middle. Four cubes stand in a zigzag, so that open fingers fit beside each. */
const BIN_SLOTS_METRES: Record<"roomy" | "crowded", readonly Vec3[]> = {
  roomy: [0, -0.052, 0.052].map((x) => [x, 0, 0]),
  crowded: [-0.054, -0.018, 0.018, 0.054].map((x, i) => [x, i % 2 ? 0.023 : -0.023, 0]),
};
/** How far out the drawer must be for a cube to go in, and for the fingers to open along it. */
const OUT_METRES = { cube: 0.056, fingers: 0.115 };
/** Between the centres of a cube and the one that it is pushed to. */
const BESIDE_METRES = 0.052;
const MAT_CENTRE = add(lerp(MAT.minMetres, MAT.maxMetres, 0.5), [0, 0, CUBE_METRES / 2]);

/** Reads the simulator. A disturbance may replace an aim before the stand-in gets it. */
export class WorldSight implements Sight {
  skewGrasp: ((name: string, aim: Aim) => Aim) | undefined;
  skewSeat: ((name: string, aim: Aim) => Aim) | undefined;
  skewStroke: ((name: string, stroke: Stroke) => Stroke) | undefined;
  /** What the stand-in last took aim for. */
  act: Act | undefined;
  readonly #world: World;
  #pushingTo = "";

  constructor(world: World) {
    this.#world = world;
  }

  grasp(name: string): Aim | undefined {
    const cube = this.#find(name);
    const aim = cube && this.aimAt(cube);
    this.act = "grasp";
    return aim && (this.skewGrasp?.(name, aim) ?? aim);
  }

  seat(name: string, target: string, origin: Aim): Aim | undefined {
    const base = this.#find(target);
    let aim: Aim;
    if (base) aim = { position: add(base.pose.position, [0, 0, CUBE_METRES]), yaw: yawOf(base.pose.rotation) };
    else if (target === ORIGIN) aim = origin;
    else if (target !== this.#world.fixture.name) return undefined;
    else if (target === DRAWER_NAME) aim = this.#inDrawer();
    else aim = { position: target === BIN_NAME ? this.#slot(name) : MAT_CENTRE, yaw: 0 };
    return this.skewSeat?.(name, aim) ?? aim;
  }

  stroke({ verb, subject, target = "" }: Errand): Stroke | undefined {
    const drawer = subject === DRAWER_NAME ? this.#world.drawer() : undefined;
    const stroke = verb === "push" ? this.push(subject, target) : verb && drawer && slideDrawer(drawer.outMetres, verb);
    this.act = verb;
    this.#pushingTo = target;
    return stroke && (this.skewStroke?.(subject, stroke) ?? stroke);
  }

  /** Without a target, towards that of the stand-in's last push; `aside` shifts the goal. */
  push(name: string, target = this.#pushingTo, aside: Vec3 = [0, 0, 0]): Stroke | undefined {
    const cube = this.#find(name)?.pose;
    const other = target === name ? undefined : this.#find(target)?.pose.position;
    if (!cube) return undefined;
    const beside = other && lerp(other, cube.position, BESIDE_METRES / distance(other, cube.position));
    const goal = target === MAT_NAME && target === this.#world.fixture.name ? MAT_CENTRE : beside;
    return goal && pushCube(cube.position, add(goal, aside));
  }

  isAt(name: string, target = this.#pushingTo): boolean {
    const [cube, other] = [name, target].map((each) => this.#find(each)?.pose.position);
    return cube && other ? across(cube, other) < BESIDE_METRES + 0.012 : this.isSeated(name, target);
  }

  isSlid(verb: "open" | "close"): boolean {
    const out = this.#world.drawer()?.outMetres;
    return out !== undefined && (verb === "open" ? out > 0.85 * DRAWER.travelMetres : out < 0.005);
  }

  onHandle(): boolean {
    return this.#world.drawer()?.fingersTouching === 2;
  }

  isSeated(name: string, target: string): boolean {
    const position = this.#find(name)?.pose.position;
    const base = this.#find(target)?.pose.position;
    if (!position) return false;
    if (base) return distance(position, add(base, [0, 0, CUBE_METRES])) < CUBE_METRES / 2;
    if (target !== this.#world.fixture.name || position[2] >= CUBE_METRES) return false;
    const drawer = this.#world.drawer();
    if (drawer) return outside(DRAWER.inside, drawnOut(position, -drawer.outMetres)) < 0;
    return target === BIN_NAME ? outside(BIN, position) < 0 : outside(MAT, position) < -0.01;
  }

  /** Of a cube's two pairs of faces, the one nearer to straight, unless something is in the fingers' way. */
  aimAt({ name, pose: { position, rotation } }: CubeState): Aim {
    const straight = yawOf(rotation);
    const turned = straight - (straight > 0 ? QUARTER_TURN : -QUARTER_TURN);
    const room = this.room({ position, yaw: straight }, name);
    const keep = room >= ENOUGH_ROOM_METRES || room >= this.room({ position, yaw: turned }, name);
    return { position, yaw: keep ? straight : turned };
  }

  /** The gap between open fingers at `aim` and the fixture's walls or any cube but `except`. */
  room({ position, yaw }: Aim, except: string): number {
    const others = this.#world.cubes().filter(({ name }) => name !== except);
    const gaps = [-FINGER_REACH_METRES, FINGER_REACH_METRES].flatMap((reach) => {
      const finger = add(position, [-reach * Math.sin(yaw), reach * Math.cos(yaw), 0]);
      const toCubes = others.map(({ pose }) => across(finger, pose.position) - CUBE_METRES * Math.SQRT1_2);
      return [this.#toWalls(finger) - 0.01, ...toCubes];
    });
    return Math.min(...gaps);
  }

  #toWalls(point: Vec3): number {
    const drawer = this.#world.drawer();
    if (!drawer) return this.#world.fixture.name === BIN_NAME ? Math.abs(outside(BIN, point)) : Infinity;
    const onDrawer = drawnOut(point, -drawer.outMetres);
    const toHandle = across(onDrawer, DRAWER.handleCentre) - DRAWER.handleMetres * Math.SQRT1_2;
    return Math.min(Math.abs(outside(DRAWER.inside, onDrawer)), outside(DRAWER.outside, point), toHandle);
  }

  /** In the middle of the part that is out. With no room there, the cube goes on top of the cabinet. */
  #inDrawer(): Aim {
    const out = this.#world.drawer()?.outMetres ?? 0;
    const [x, middle] = lerp(DRAWER.inside.minMetres, DRAWER.inside.maxMetres, 0.5);
    const [, front, floor] = DRAWER.inside.minMetres;
    if (out < OUT_METRES.cube) return { position: [x, middle, DRAWER.outside.maxMetres[2] + CUBE_METRES / 2], yaw: 0 };
    return {
      position: [x, front - out / 2, floor + CUBE_METRES / 2],
      yaw: out < OUT_METRES.fingers ? QUARTER_TURN : 0,
    };
  }

  #find(name: string): CubeState | undefined {
    return this.#world.cubes().find((cube) => cube.name === name);
  }

  #slot(name: string): Vec3 {
    const [x, y] = lerp(BIN.minMetres, BIN.maxMetres, 0.5);
    const z = BIN.minMetres[2] + CUBE_METRES / 2;
    const others = this.#world.cubes().filter((cube) => cube.name !== name && cube.fingersTouching === 0);
    const offsets = BIN_SLOTS_METRES[this.#world.fixture.crowded ? "crowded" : "roomy"];
    const slots = offsets.map((offset) => add([x, y, z], offset));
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
