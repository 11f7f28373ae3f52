import { Random } from "../core/random.js";
import { Sample } from "../robot/reflex/buffers.js";
import { LINKS } from "./arm.js";
import { STEP_SECONDS } from "./mjcf.js";
import type { EmbeddedSettings } from "./settings.js";
import type { World } from "./world.js";

/** The arm's sensors: a noisy sample at every step, which arrives a few steps later. */
export class Encoders {
  readonly #world: World;
  readonly #settings: EmbeddedSettings;
  readonly #random: Record<"joints" | "effort" | "wrench", Random>;
  readonly #inFlight: Sample[];
  #count = 0;

  constructor(world: World, settings: EmbeddedSettings) {
    const { seed, latency } = settings;
    this.#world = world;
    this.#settings = settings;
    this.#random = {
      joints: new Random(seed, "joint noise"),
      effort: new Random(seed, "effort noise"),
      wrench: new Random(seed, "wrench noise"),
    };
    const length = 1 + Math.round(latency.jointsSeconds / STEP_SECONDS);
    this.#inFlight = Array.from({ length }, () => new Sample(LINKS.length));
  }

  /** Measures, and returns the sample that arrives now, if one does. */
  read(now: number): Sample | undefined {
    const { length } = this.#inFlight;
    this.#measure(this.#inFlight[this.#count++ % length] as Sample, now);
    return this.#count >= length ? this.#inFlight[this.#count % length] : undefined;
  }

  #measure(sample: Sample, now: number): void {
    const world = this.#world;
    const random = this.#random;
    const { noise, effort, wrench } = this.#settings;
    sample.observedAt = now;
    sample.openingMetres = world.opening() + noise.openingMetres * random.joints.normal();
    for (let i = 0; i < LINKS.length; i++) {
      sample.positions[i] = world.position(i) + noise.jointRadians * random.joints.normal();
      if (effort) sample.efforts[i] = world.effort(i) + noise.effortNewtonMetres * random.effort.normal();
    }
    if (wrench)
      sample.force.set(world.outsideForce().map((part) => part + noise.forceNewtons * random.wrench.normal()));
  }
}
