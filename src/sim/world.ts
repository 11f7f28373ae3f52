import loadMujoco, { type MainModule, type MjData, type MjModel } from "@mujoco/mujoco";
import { type Pose, rotate, type Vec3 } from "../core/geometry.js";
import { FINGER_MASS_KG, LINKS, MAX_OPENING_METRES, PALM_MASS_KG, START_JOINTS } from "./arm.js";
import { BIN_NAME, DRAWER_NAME, type Fixture } from "./fixtures.js";
import { cellXml, FINGERS, PAD_FRICTION, SERVO_LAG_SECONDS } from "./mjcf.js";
import type { Shape } from "./render/faces.js";
import type { Cube } from "./scenes.js";

export const GRAVITY = 9.81;

export interface CubeState {
  readonly name: string;
  readonly pose: Pose;
  readonly velocity: Vec3;
  /** About the cube's own axes. */
  readonly spin: Vec3;
  readonly fingersTouching: number;
  readonly thin?: boolean;
}

export interface DrawerState {
  readonly outMetres: number;
  readonly outMetresPerSecond: number;
  /** Of its handle. */
  readonly fingersTouching: number;
}

const JOINTS = LINKS.length;
/** The arm's and the fingers' coordinates come before the cubes', and a drawer's come last. */
const ROBOT = JOINTS + FINGERS.length;
const VIEWS = [
  "qpos",
  "qvel",
  "ctrl",
  "xpos",
  "xquat",
  "geom_xpos",
  "geom_xmat",
  "qfrc_actuator",
  "xfrc_applied",
  "sensordata",
] as const;
type Views = Record<(typeof VIEWS)[number], Float64Array>;

const at = (values: ArrayLike<number>, index: number): number => values[index] as number;
const vec = (values: ArrayLike<number>, i: number): Vec3 => [at(values, i), at(values, i + 1), at(values, i + 2)];
const pose = (position: Vec3, q: Float64Array, i: number): Pose => ({
  position,
  rotation: { w: at(q, i), x: at(q, i + 1), y: at(q, i + 2), z: at(q, i + 3) },
});

let engine: Promise<MainModule> | undefined;

/** The physics. Everything here is truth, and stays inside `sim/`. */
export class World {
  readonly fixture: Fixture;
  readonly #mujoco: MainModule;
  readonly #model: MjModel;
  readonly #data: MjData;
  readonly #names: readonly string[];
  readonly #thin: readonly boolean[];
  readonly #hand: number;
  #cached: Views | undefined;

  static async create(
    cubes: readonly Cube[],
    joints = START_JOINTS,
    fixture: Fixture = { name: BIN_NAME },
  ): Promise<World> {
    engine ??= loadMujoco();
    return new World(await engine, cubes, joints, fixture);
  }

  private constructor(mujoco: MainModule, cubes: readonly Cube[], joints: readonly number[], fixture: Fixture) {
    this.fixture = fixture;
    this.#mujoco = mujoco;
    this.#model = mujoco.MjModel.from_xml_string(cellXml(cubes, fixture));
    this.#data = new mujoco.MjData(this.#model);
    this.#names = cubes.map(({ name }) => name);
    this.#thin = cubes.map(({ thin = false }) => thin);
    this.#hand = this.#body("hand");
    const start = [...joints, MAX_OPENING_METRES / 2, MAX_OPENING_METRES / 2];
    this.#views.qpos.set(start);
    this.#views.ctrl.set(start);
    mujoco.mj_forward(this.#model, this.#data);
  }

  /** Views into the WebAssembly heap are slow to fetch, and go empty when the heap grows. */
  get #views(): Views {
    if (!this.#cached?.qpos.length) {
      this.#cached = Object.fromEntries(VIEWS.map((name) => [name, this.#data[name]])) as Views;
    }
    return this.#cached;
  }

  step(): void {
    this.#mujoco.mj_step(this.#model, this.#data);
  }

  /** Sets the servos, which compensate gravity and feed the velocity forward. */
  drive(positions: ArrayLike<number>, velocities: ArrayLike<number>): void {
    const { ctrl } = this.#views;
    for (let i = 0; i < JOINTS; i++) ctrl[i] = at(positions, i) + SERVO_LAG_SECONDS * at(velocities, i);
  }

  driveGripper(openingMetres: number): void {
    this.#views.ctrl.fill(Math.min(openingMetres, MAX_OPENING_METRES) / 2, JOINTS, ROBOT);
  }

  position(joint: number): number {
    return at(this.#views.qpos, joint);
  }

  velocity(joint: number): number {
    return at(this.#views.qvel, joint);
  }

  effort(joint: number): number {
    return at(this.#views.qfrc_actuator, joint);
  }

  opening(): number {
    return this.position(JOINTS) + this.position(JOINTS + 1);
  }

  /** Whether the fingers have been told to close. */
  closing(): boolean {
    return at(this.#views.ctrl, JOINTS) < MAX_OPENING_METRES / 8;
  }

  tool(): Pose {
    const { xpos, xquat } = this.#views;
    return pose(vec(xpos, 3 * this.#hand), xquat, 4 * this.#hand);
  }

  /** What a wrist sensor with the hand's weight taken off would read, along the base's axes. */
  outsideForce(): Vec3 {
    const [x, y, z] = rotate(this.tool().rotation, vec(this.#views.sensordata, 0));
    return [-x, -y, (PALM_MASS_KG + 2 * FINGER_MASS_KG) * GRAVITY - z];
  }

  cubes(): CubeState[] {
    return this.#names.map((name) => this.cube(name));
  }

  cube(name: string): CubeState {
    const { qpos, qvel } = this.#views;
    const i = this.#names.indexOf(name);
    return {
      name,
      pose: pose(vec(qpos, ROBOT + 7 * i), qpos, ROBOT + 7 * i + 3),
      velocity: vec(qvel, ROBOT + 6 * i),
      spin: vec(qvel, ROBOT + 6 * i + 3),
      fingersTouching: this.#fingersOn(i),
      thin: this.#thin[i] === true,
    };
  }

  drawer(): DrawerState | undefined {
    if (this.fixture.name !== DRAWER_NAME) return undefined;
    const { qpos, qvel } = this.#views;
    const cubes = this.#names.length;
    return {
      outMetres: at(qpos, ROBOT + 7 * cubes),
      outMetresPerSecond: at(qvel, ROBOT + 6 * cubes),
      fingersTouching: this.#fingersOn(cubes),
    };
  }

  /** An outside force and torque on a cube, along the base's axes. They last until the next call. */
  push(name: string, force: Vec3, torque: Vec3): void {
    this.#views.xfrc_applied.set([...force, ...torque], 6 * this.#body(name));
  }

  setPadFriction(friction = PAD_FRICTION): void {
    for (const finger of FINGERS) {
      const geom = this.#mujoco.mj_name2id(this.#model, this.#mujoco.mjtObj.mjOBJ_GEOM.value, finger);
      this.#model.geom_friction[3 * geom] = friction;
    }
  }

  /** What a camera can see. The collision plane is left out: a box draws the table. */
  shapes(): Shape[] {
    const { geom_type, geom_size, geom_rgba, geom_bodyid, ngeom } = this.#model;
    const { mjGEOM_PLANE, mjGEOM_BOX } = this.#mujoco.mjtGeom;
    return Array.from({ length: ngeom }, (_, id) => id)
      .filter((id) => geom_type[id] !== mjGEOM_PLANE.value)
      .map((id) => ({
        id,
        kind: geom_type[id] === mjGEOM_BOX.value ? "box" : "cylinder",
        size: vec(geom_size, 3 * id),
        rgb: vec(geom_rgba, 4 * id),
        texture: at(geom_rgba, 4 * id + 3),
        fixed: geom_bodyid[id] === 0,
      }));
  }

  /** A shape's origin, and the rows of its rotation matrix. */
  placement(id: number): { origin: Vec3; rows: readonly [Vec3, Vec3, Vec3] } {
    const { geom_xpos, geom_xmat } = this.#views;
    return {
      origin: vec(geom_xpos, 3 * id),
      rows: [vec(geom_xmat, 9 * id), vec(geom_xmat, 9 * id + 3), vec(geom_xmat, 9 * id + 6)],
    };
  }

  /** The WebAssembly heap is not collected. */
  free(): void {
    this.#cached = undefined;
    this.#data.delete();
    this.#model.delete();
  }

  #fingersOn(thing: number): number {
    const { sensordata } = this.#views;
    return Math.sign(at(sensordata, 3 + 2 * thing)) + Math.sign(at(sensordata, 4 + 2 * thing));
  }

  #body(name: string): number {
    return this.#mujoco.mj_name2id(this.#model, this.#mujoco.mjtObj.mjOBJ_BODY.value, name);
  }
}
