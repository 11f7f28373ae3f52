import { Random } from "../../core/random.js";
import { BIN_NAME } from "../fixtures.js";
import type { Scene, SceneName } from "../scenes.js";
import type { Act } from "../stand-in/sight.js";
import { misplace, miss, wrongObject } from "./aim.js";
import { slip, snatch } from "./grip.js";
import { chooseDisturbances, type DisturbanceName, wordsOf } from "./names.js";
import { freezeCamera, occlude } from "./sensors.js";
import { type Stage, type Story, until } from "./stage.js";
import * as strokes from "./strokes.js";

type Teller = (stage: Stage, target: string) => Story;

/** One story, or one for each act of the stand-in's that it can spoil. */
const STORIES: Record<DisturbanceName, Teller | Partial<Record<Act, Teller>>> = {
  miss: { grasp: miss, open: strokes.missHandle, close: strokes.missHandle, push: strokes.missPush },
  slip: { grasp: slip, open: strokes.slipHandle, push: strokes.slipPush },
  snatch: { grasp: snatch, push: strokes.snatchPushed },
  "wrong-object": { grasp: wrongObject, push: strokes.pushAnother },
  misplace: { grasp: misplace, push: strokes.pushAstray },
  occlude,
  "freeze-camera": freezeCamera,
  "handle-slip": { open: strokes.slipHandle },
  "short-push": { close: strokes.shortClose, push: strokes.shortPush },
};

/** Waits until a drawn number of cubes are in the bin. A wrong object takes two that are not. */
function* laterItem(name: DisturbanceName, { sight, world, random }: Stage): Story {
  const passed = random.pick(name === "wrong-object" ? [0, 1, 2] : [0, 1, 2, 3]);
  const cleared = () => world.cubes().filter((cube) => sight.isSeated(cube.name, BIN_NAME)).length;
  yield* until(() => cleared() >= passed && !world.closing() && world.tool().position[2] > 0.085);
}

/** On a scene with a drawer, what `mixed` draws may pass over the first act, so that the later ones have their share. */
function* tell(name: DisturbanceName, stage: Stage, target: string, drawn: boolean): Story {
  const { sight, world, random } = stage;
  const stories = STORIES[name];
  if (world.fixture.crowded) yield* laterItem(name, stage);
  if (typeof stories === "function") return yield* stories(stage, target);
  if (world.fixture.name === BIN_NAME && stories.grasp) return yield* stories.grasp(stage, target);
  const acts = (["open", "grasp", "close"] as const).filter((act) => stories[act]);
  const only = drawn && world.drawer() ? random.pick(acts) : undefined;
  const story = yield* until(() => sight.act && (only ?? sight.act) === sight.act && stories[sight.act]);
  yield* story(stage, target);
}

/** Runs an episode's disturbances, each once. */
export class Disturber {
  /** Those that really took effect, in order. */
  readonly struck = new Set<DisturbanceName>();
  readonly #stories: Story[];

  constructor(
    { disturb, seed, scene }: { readonly disturb: string; readonly seed: number; readonly scene: SceneName },
    goal: Scene["goal"],
    parts: Omit<Stage, "random" | "fingers" | "tookEffect">,
  ) {
    const fingers = { busy: false };
    // The goal's target is never picked up by mistake.
    const target = goal[0]?.target ?? "";
    this.#stories = chooseDisturbances(disturb, seed, scene).map((name) => {
      const tookEffect = () => this.struck.add(name);
      const stage = { ...parts, fingers, random: new Random(seed, name), tookEffect };
      return tell(name, stage, target, !wordsOf(disturb).includes(name));
    });
  }

  step(): void {
    for (const story of this.#stories) story.next();
  }
}
