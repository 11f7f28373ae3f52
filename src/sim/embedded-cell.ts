import { fileURLToPath } from "node:url";
import { brakeToRest } from "../core/braking.js";
import type { Cell } from "../core/cell.js";
import { type Clock, sleep } from "../core/clock.js";
import type { Camera, Frame } from "../core/frames.js";
import { readDescription } from "../robot/description/description.js";
import type { Command, Sample } from "../robot/reflex/buffers.js";
import { NativeReflex } from "../robot/reflex/native-reflex.js";
import { BARE_CAMERAS, CAMERAS, FRAME_SECONDS } from "./cameras.js";
import { SteppedClock } from "./clock.js";
import { Encoders } from "./encoders.js";
import { STEP_SECONDS } from "./mjcf.js";
import type { Scorer } from "./scoring/scorer.js";
import { Servos } from "./servos.js";
import type { CellSettings } from "./settings.js";
import { Tabletop } from "./tabletop.js";

export const EMBEDDED_URDF = fileURLToPath(new URL("../../config/embedded-arm.urdf", import.meta.url));

const STEPS_PER_FRAME = Math.round(FRAME_SECONDS / STEP_SECONDS);
const FOLLOWING_TOLERANCE_RADIANS = 0.1;
const MAX_BRAKING_SECONDS = 25;
/** In grey levels; weaker noise is rounded away. */
const MIN_VISIBLE_NOISE = 0.5;

/** What lies between the simulated hardware and Pawl. */
export interface Wiring {
  /** Once for each step of the physics: gives the reflex its turns, and `obey` their commands. The sample is reused. */
  carry(sample: Sample | undefined, obey: (command: Command) => void): void;
  show(frame: Frame, deliver: (frame: Frame) => void): void;
}

const soundWiring = (reflex: NativeReflex): Wiring => ({
  carry(sample, obey) {
    if (sample) reflex.sample.buffer.set(sample.buffer);
    obey(sample ? reflex.step() : reflex.tick());
  },
  show: (frame, deliver) => deliver(frame),
});

/** A simulated arm, its cameras and a stand-in policy. One instance is one world, drawn from the seed. */
export class EmbeddedCell implements Cell {
  readonly cameras: readonly Camera[];
  /** The scene's default task. */
  readonly instruction: string;
  readonly scorer: Pick<Scorer, "observe" | "score" | "history">;
  /** The fault campaign puts in one that fails. */
  wiring: Wiring;
  readonly #settings: CellSettings;
  readonly #tabletop: Tabletop;
  readonly #clock: SteppedClock;
  readonly #reflex: NativeReflex;
  readonly #encoders: Encoders;
  readonly #servos: Servos;
  readonly #listeners = new Set<(frame: Frame) => void>();
  readonly #obey = (command: Command): void => this.#servos.accept(command);
  #steps = 0;
  #running: Promise<void> | undefined;
  #closing: Promise<void> | undefined;

  static async create(settings: CellSettings): Promise<EmbeddedCell> {
    const tabletop = await Tabletop.create(settings);
    try {
      return new EmbeddedCell(settings, tabletop);
    } catch (error) {
      await tabletop.close();
      throw error;
    }
  }

  private constructor(settings: CellSettings, tabletop: Tabletop) {
    const { embedded } = settings;
    const { seed, latency, hangSeconds, speed, effort, wrench, noise } = embedded;
    this.#settings = settings;
    this.#tabletop = tabletop;
    this.instruction = tabletop.instruction;
    const cameras = embedded.calibrated ? CAMERAS : BARE_CAMERAS;
    this.cameras = cameras.map((camera) => ({ ...camera, noiseFree: noise.pixelLevels < MIN_VISIBLE_NOISE }));
    this.#clock = new SteppedClock({
      seed,
      hangSeconds,
      speed,
      stepSeconds: STEP_SECONDS,
      latencySeconds: {
        policy: [(latency.policySeconds * 2) / 3, (latency.policySeconds * 4) / 3],
        pixels: [latency.pixelsSeconds / 2, (latency.pixelsSeconds * 3) / 2],
        chat: [(latency.chatSeconds * 2) / 3, (latency.chatSeconds * 4) / 3],
        vision: [(latency.visionSeconds * 2) / 3, (latency.visionSeconds * 4) / 3],
        script: [0, 0],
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
    this.#encoders = new Encoders(tabletop.world, embedded);
    this.#servos = new Servos(tabletop.world);
    this.scorer = tabletop.scorer;
    this.wiring = soundWiring(this.#reflex);
  }

  get clock(): Clock {
    return this.#clock;
  }

  get reflex(): NativeReflex {
    return this.#reflex;
  }

  /** Where the stand-in policy listens. */
  get policyUrl(): string {
    return this.#tabletop.policyUrl;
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
      const pause = () => sleep(this.#clock, 0.05);
      await brakeToRest(this.#clock, this.#reflex, { seconds: MAX_BRAKING_SECONDS, pause });
      this.#clock.halt();
      await this.#running;
    }
    await this.#tabletop.close();
  }

  #step(now: number): void {
    const { scorer, cameras } = this.#tabletop;
    this.#tabletop.step(now);
    this.wiring.carry(this.#encoders.read(now), this.#obey);
    const setpoint = this.#servos.drive(now);
    if (setpoint) scorer.recordSetpoint(now, setpoint);
    if (this.#steps % STEPS_PER_FRAME === 0) for (const camera of cameras) this.#deliver(camera.expose(now));
    this.#steps += 1;
  }

  #deliver(frame: Frame): void {
    this.#clock.after(this.#settings.embedded.latency.frameSeconds, () => {
      this.wiring.show(frame, (shown) => {
        for (const listener of [...this.#listeners]) listener(shown);
      });
    });
  }
}
