import type { Depth, Encoding, PlainImage } from "../core/frames.js";
import { KEEP_SECONDS } from "../perception/camera-feed.js";
import { fromStamp, rosType, type Stamp } from "./ros-types.js";

interface ImageMessage {
  readonly header: { readonly stamp: Stamp; readonly frame_id: string };
  readonly width: number;
  readonly height: number;
  readonly encoding: string;
  readonly step: number;
  readonly data: Uint8Array;
}

export interface Shelved {
  readonly image: PlainImage;
  depth: Depth["data"] | undefined;
}

/** A camera keeps its frames no longer, so no later look can name an older one. A verdict comes within its look's deadline. */
const KEEP_NANOSECONDS = BigInt(KEEP_SECONDS + 6) * 1_000_000_000n;

/** The frames that witnesses used, for as long as a look or a verdict can still refer to them. */
export class Shelf {
  readonly #cameras = new Map<string, Map<bigint, Shelved>>();

  constructor(private readonly stamp: (time: number) => bigint) {}

  find(camera: string, observedAt: number): Shelved | undefined {
    return this.#cameras.get(camera)?.get(this.stamp(observedAt));
  }

  /** A frame's depth comes after its colour. */
  put(bytes: Uint8Array, isDepth: boolean): void {
    const { header, width, height, encoding, step, data } =
      rosType("sensor_msgs/Image").reader.readMessage<ImageMessage>(bytes);
    const frames = this.#cameras.get(header.frame_id) ?? new Map<bigint, Shelved>();
    const stamp = fromStamp(header.stamp);
    // The copy is aligned, and lets go of the chunk that it came in.
    const own = new Uint8Array(data);
    this.#cameras.set(header.frame_id, frames);
    if (isDepth) {
      const shelved = frames.get(stamp);
      if (shelved) shelved.depth = encoding === "32FC1" ? new Float32Array(own.buffer) : new Uint16Array(own.buffer);
      return;
    }
    frames.set(stamp, {
      image: { width, height, encoding: encoding as Encoding, stride: step, data: own },
      depth: undefined,
    });
    for (const old of frames.keys()) if (old < stamp - KEEP_NANOSECONDS) frames.delete(old);
  }
}
