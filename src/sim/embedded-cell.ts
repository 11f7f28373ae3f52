import { fileURLToPath } from "node:url";
import type { Cell } from "../core/cell.js";
import { type Clock, sleep } from "../core/clock.js";
import type { Camera, Frame } from "../core/frames.js";
import { readDescription } from "../robot/description/description.js";
import { NativeReflex } from "../robot/reflex/native-reflex.js";
import { LINKS } from "./arm.js";
import { CAMERAS, FRAME_SECONDS, SimulatedCamera } from "./cameras.js";
import { SteppedClock } from "./clock.js";
import { Disturber } from "./disturbances/disturber.js";
import { Encoders } from "./encoders.js";
import { STEP_SECONDS } from "./mjcf.js";
import { drawScene, type Scene } from "./scenes.js";
import { Scorer } from "./scoring/scorer.js";
import { Servos } from "./servos.js";
import { type CellSettings, checkSettings } from "./settings.js";
import { type StandInServer, serveStandIn } from "./stand-in/server.js";
import { WorldSight } from "./stand-in/sight.js";
import { World } from "./world.js";

export const EMBEDDED_URDF = fileURLToPath(new URL("../../config/embedded-arm.urdf", import.meta.url));

const STEPS_PER_FRAME = Math.round(FRAME_SECONDS / STEP_SECONDS);
const STEPS_PER_MOMENT = 2;
const FOLLOWING_TOLERANCE_RADIANS = 0.1;
const MAX_BRAKING_SECONDS = 25;
/** In grey levels; weaker noise is rounded away. */
const MIN_VISIBLE_NOISE = 0.5;

/** A simulated arm, its cameras and a stand-in policy. One instance is one world, drawn from the seed. */
export class EmbeddedCell implements Cell {
  readonly cameras: readonly Camera[];
  /** The scene's default task. */
  readonly instruction: string;
  readonly scorer: Pick<Scorer, "observe" | "score">;
  readonly #settings: CellSettings;
  readonly #world: World;
  readonly #clock: SteppedClock;
  readonly #reflex: NativeReflex;
  readonly #encoders: Encoders;
  readonly #servos: Servos;
  readonly #cameras: readonly SimulatedCamera[];
  readonly #disturber: Disturber;
  readonly #scorer: Scorer;
  readonly #listeners = new Set<(frame: Frame) => void>();
  readonly #server: StandInServer;
  #steps = 0;
  #running: Promise<void> | undefined;
  #closing: Promise<void> | undefined;

  static async create(settings: CellSettings): Promise<EmbeddedCell> {
    checkSettings(settings);
    const scene = drawScene(settings.embedded.scene, settings.embedded.seed);
    const world = await World.create(scene.cubes);
    const sight = new WorldSight(world);
    const kind = settings.policy.preset === "stand-in-retrying" ? "stand-in-retrying" : "stand-in";
    const server = await serveStandIn(kind, sight);
    try {
      return new EmbeddedCell(settings, scene, world, sight, server);
    } catch (error) {
      await server.close();
      world.free();
      throw error;
    }
  }

  private constructor(settings: CellSettings, scene: Scene, world: World, sight: WorldSight, server: StandInServer) {
    const { embedded } = settings;
    const { seed, latency, hangSeconds, speed, freeze, effort, wrench, noise } = embedded;
    this.#settings = settings;
    this.#world = world;
    this.#server = server;
    this.instruction = scene.instruction;
    this.cameras = CAMERAS.map((camera) => ({ ...camera, noiseFree: noise.pixelLevels < MIN_VISIBLE_NOISE }));
    this.#clock = new SteppedClock({
      seed,
      hangSeconds,
      speed,
      stepSeconds: STEP_SECONDS,
      latencySeconds: {
        policy: [(latency.policySeconds * 2) / 3, (latency.policySeconds * 4) / 3],
        pixels: [latency.pixelsSeconds / 2, (latency.pixelsSeconds * 3) / 2],
      },
    });
    this.#reflex = new NativeReflex(
      readDescription(EMBEDDED_URDF, { tipLink: "tool" }),
      settings,
      {
        kind: "trajectory",
        followingTolerance: FOLLOWING_TOLERANCE_RADIANS,
        signals: { opening: true, effort, wrench: wrench ? "base" : "none" },
      },
      this.#clock,
    );
    this.#encoders = new Encoders(world, embedded);
    this.#servos = new Servos(world);
    this.#cameras = CAMERAS.map((camera) => new SimulatedCamera(camera, world, embedded));
    const stage = { world, sight, cameras: this.#cameras, freeze, now: () => this.#clock.now() };
    this.#disturber = new Disturber(embedded.disturb, seed, scene.goal.target, stage);
    this.#scorer = new Scorer(settings, {
      goal: scene.goal,
      stepSeconds: STEP_SECONDS,
      struck: this.#disturber.struck,
    });
    this.scorer = this.#scorer;
  }

  get clock(): Clock {
    return this.#clock;
  }

  get reflex(): NativeReflex {
    return this.#reflex;
  }

  /** Where the stand-in policy listens. */
  get policyUrl(): string {
    return this.#server.url;
  }

  onFrame(listener: (frame: Frame) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** From here on, time runs while the caller awaits anything that has not passed through `clock.job`. */
  async start(): Promise<void> {
    this.#running ??= this.#clock.run((now) => this.#step(now));
    await sleep(this.#clock, this.#settings.embedded.latency.jointsSeconds + 2 * STEP_SECONDS);
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    if (this.#running) {
      const deadline = this.#clock.now() + MAX_BRAKING_SECONDS;
      this.#reflex.hold();
      do await sleep(this.#clock, 0.05);
      while (this.#reflex.body()?.atRest === false && this.#clock.now() < deadline);
      this.#clock.halt();
      await this.#running;
    }
    await this.#server.close();
    this.#world.free();
  }

  #step(now: number): void {
    this.#disturber.step();
    this.#world.step();
    if (this.#steps % STEPS_PER_MOMENT === 0) this.#recordMoment(now);
    const sample = this.#encoders.read(now);
    if (sample) this.#reflex.sample.buffer.set(sample.buffer);
    this.#servos.accept(sample ? this.#reflex.step() : this.#reflex.tick());
    const setpoint = this.#servos.drive(now);
    if (setpoint) this.#scorer.recordSetpoint(now, setpoint);
    if (this.#steps % STEPS_PER_FRAME === 0) for (const camera of this.#cameras) this.#deliver(camera.expose(now));
    this.#steps += 1;
  }

  #recordMoment(at: number): void {
    const world = this.#world;
    this.#scorer.recordMoment({
      at,
      cubes: world.cubes(),
      openingMetres: world.opening(),
      closing: world.closing(),
      fastestJointRadPerS: Math.max(...LINKS.map((_, joint) => Math.abs(world.velocity(joint)))),
    });
  }

  #deliver(frame: Frame): void {
    this.#clock.after(this.#settings.embedded.latency.frameSeconds, () => {
      for (const listener of [...this.#listeners]) listener(frame);
    });
  }
}
