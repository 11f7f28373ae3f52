import type { AgentCell, CommandLayout, MODALITIES, Observation, ObservationAdapter } from "../../core/agent.js";
import type { Clock } from "../../core/clock.js";
import type { Eyes } from "../../core/eyes.js";
import type { Camera } from "../../core/frames.js";
import { scale } from "../../core/geometry.js";
import type { Finder, Located, OrientedBox } from "../../core/grounding.js";
import type { Pixels } from "../../core/pixels.js";
import { letterOf, MAX_MARKS } from "../../perception/choosing/marks.js";
import { handValues, poseValues, rounded } from "./layout.js";
import { pictureOf } from "./pictures.js";

export interface ObserverParts {
  readonly cell: AgentCell;
  readonly clock: Clock;
  readonly eyes: Eyes;
  readonly pixels: Pixels;
  readonly finder: Finder;
  /** The names of the places whose box does not move. */
  places(): readonly string[];
  readonly settings: {
    readonly modality: (typeof MODALITIES)[number];
    readonly marks: boolean;
    readonly imagePixels: number;
  };
}

const describeBox = ({ centre, halfMetres, yaw }: OrientedBox) => ({
  centre: rounded(centre),
  size: rounded(scale(halfMetres, 2)),
  yaw: rounded([yaw])[0],
});

/** Chooses the pictures and the state by modality, and letters what the finder has located. */
export class Observer implements ObservationAdapter {
  constructor(
    private readonly parts: ObserverParts,
    private readonly layout: CommandLayout,
  ) {}

  async observe(signal: AbortSignal): Promise<Observation> {
    const { eyes, settings } = this.parts;
    const { things, scene } = settings.marks ? await this.#locate(signal) : { things: [], scene: {} };
    const cameras = settings.modality === "state" ? [] : eyes.cameras;
    const shots = await Promise.all(cameras.map((camera) => this.#shoot(camera, things, signal)));
    return {
      pictures: shots.map(({ picture }) => picture),
      state: {
        ...(settings.modality !== "image" && { robot: this.#robot() }),
        ...(shots.length > 0 && { pictures: shots.map(({ caption }) => caption) }),
        ...scene,
      },
    };
  }

  #robot(): object {
    const { tool, joints, gripperCommand, grip, openingMetres } = this.parts.cell.body();
    return {
      hand: handValues(this.layout, tool),
      joints: rounded(joints),
      gripper: this.layout.gripper[gripperCommand],
      opening: openingMetres && rounded([openingMetres])[0],
      fingers: grip,
    };
  }

  async #shoot(camera: Camera, things: readonly Located[], signal: AbortSignal) {
    const { eyes, pixels, settings } = this.parts;
    const { frame, pose } = await eyes.look(camera, signal);
    const boxes = things.map((thing) => (thing.frame.camera === camera.name ? thing.blob.box : undefined));
    const image = boxes.some(Boolean) ? await eyes.mark(frame, boxes) : frame;
    return {
      picture: await pictureOf(camera.name, image, settings.imagePixels, pixels),
      caption: { camera: camera.name, pose: pose && poseValues(this.layout, pose) },
    };
  }

  /** A search that failed is never passed off as an empty table. */
  async #locate(signal: AbortSignal): Promise<{ things: readonly Located[]; scene: object }> {
    const { clock, finder } = this.parts;
    const notBefore = clock.now();
    const places = [];
    for (const name of this.parts.places().slice(0, MAX_MARKS)) {
      const box = await finder.target(name, notBefore, signal);
      if (!("answer" in box)) places.push({ name, ...describeBox(box) });
    }
    if (finder.lacks()) return { things: [], scene: { places } };
    const found = await finder.find({ notBefore }, signal);
    if (found.answer === "error") return { things: [], scene: { objectsUnknown: found.why, places } };
    const things = found.answer === "found" ? [found.thing, ...found.others].slice(0, MAX_MARKS) : [];
    const objects = things.map(({ name, box }, i) => ({ letter: letterOf(i), name, ...describeBox(box) }));
    return { things, scene: { objects, places } };
  }
}
