import type { Camera, Frame } from "../../core/frames.js";
import type { Pose } from "../../core/geometry.js";
import type { Description } from "../description/description.js";
import type { Part } from "../parts.js";
import { toolOf } from "../reflex/spec.js";
import { type CameraSettings, statedPose } from "./camera-settings.js";
import { StaticFrames } from "./camera-tf.js";
import { type CameraNode, CameraTopics } from "./camera-topics.js";
import type { RosCellSettings } from "./settings.js";
import type { RosClock } from "./wall-clock.js";

export interface RigHost {
  readonly node: CameraNode;
  readonly settings: RosCellSettings;
  readonly clock: RosClock;
  readonly description: Description;
  emit(frame: Frame): void;
  warn(text: string): void;
}

/** All of a cell's cameras. */
export class CameraRig implements Part {
  readonly cameras: readonly Camera[];
  readonly #settings: readonly (readonly [string, CameraSettings])[];
  readonly #feeds: readonly CameraTopics[];
  readonly #tf: StaticFrames | undefined;

  constructor({ node, settings, clock, description, emit, warn }: RigHost) {
    this.#settings = Object.entries(settings.cameras);
    const usesTf = this.#settings.some(([, { tfFrame }]) => tfFrame !== undefined);
    this.#tf = usesTf ? new StaticFrames(node, description, toolOf(description, settings.robot)) : undefined;
    this.#feeds = this.#settings.map(([name, camera]) => {
      const place = (frame: Frame): void => {
        const pose = this.#lookUp(camera);
        emit(typeof pose === "object" ? { ...frame, pose } : frame);
      };
      return new CameraTopics(node, name, camera, clock, { emit: place, warn });
    });
    this.cameras = this.#settings.map(([name, camera]) => {
      const { mount, noiseFree, betweenFingers } = camera;
      return { name, mount, noiseFree, pose: statedPose(camera), betweenFingers };
    });
  }

  missing(): string[] {
    const unplaced = this.#settings.flatMap(([name, camera]) => {
      const why = this.#lookUp(camera);
      return typeof why === "string" ? [`The frame ${camera.tfFrame} (cameras.${name}.tfFrame) ${why}`] : [];
    });
    return [...this.#feeds.flatMap((feed) => feed.missing()), ...unplaced];
  }

  close(): void {
    for (const feed of this.#feeds) feed.close();
  }

  #lookUp({ tfFrame, mount }: CameraSettings): Pose | string | undefined {
    return tfFrame === undefined ? undefined : this.#tf?.find(tfFrame, mount);
  }
}
