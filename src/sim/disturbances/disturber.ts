import { Random } from "../../core/random.js";
import { misplace, miss, wrongObject } from "./aim.js";
import { slip, snatch } from "./grip.js";
import { chooseDisturbances, type DisturbanceName } from "./names.js";
import { freezeCamera, occlude } from "./sensors.js";
import type { Stage, Story } from "./stage.js";

const STORIES: Record<DisturbanceName, (stage: Stage, target: string) => Story> = {
  miss,
  slip,
  snatch,
  "wrong-object": wrongObject,
  misplace,
  occlude,
  "freeze-camera": freezeCamera,
};

/** Runs an episode's disturbances, each once. */
export class Disturber {
  /** Those that really took effect, in order. */
  readonly struck = new Set<DisturbanceName>();
  readonly #stories: Story[];

  /** @param target the scene's goal, which is never picked up by mistake. */
  constructor(list: string, seed: number, target: string, parts: Omit<Stage, "random" | "fingers" | "tookEffect">) {
    const fingers = { busy: false };
    this.#stories = chooseDisturbances(list, seed).map((name) => {
      const tookEffect = () => this.struck.add(name);
      return STORIES[name]({ ...parts, fingers, random: new Random(seed, name), tookEffect }, target);
    });
  }

  step(): void {
    for (const story of this.#stories) story.next();
  }
}
