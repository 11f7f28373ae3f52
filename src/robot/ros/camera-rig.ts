import type { Camera, Frame } from "../../core/frames.js";
import type { Description } from "../description/description.js";
import type { Part } from "../parts.js";
import { CameraTopics } from "./camera-topics.js";
import type { RosNode } from "./node.js";
import type { RosCellSettings } from "./settings.js";
import type { RosClock } from "./wall-clock.js";

export interface RigHost {
  readonly node: Pick<RosNode, "subscribe" | "subscribeRaw">;
  readonly settings: RosCellSettings;
  readonly clock: RosClock;
  readonly description: Description;
  emit(frame: Frame): void;
  warn(text: string): void;
}

/** All of a cell's cameras. */
export class CameraRig implements Part {
  readonly cameras: readonly Camera[];
  readonly #feeds: readonly CameraTopics[];

  constructor({ node, settings, clock, emit, warn }: RigHost) {
    const cameras = Object.entries(settings.cameras);
    this.#feeds = cameras.map(([name, topics]) => new CameraTopics(node, name, topics, clock, { emit, warn }));
    this.cameras = cameras.map(([name, { mount, noiseFree, positionMetres, rotation }]) => ({
      name,
      mount,
      noiseFree,
      pose: { position: positionMetres, rotation },
    }));
  }

  missing(): string[] {
    return this.#feeds.flatMap((feed) => feed.missing());
  }

  close(): void {
    for (const feed of this.#feeds) feed.close();
  }
}
