import type { Camera, Image, PlainFrame, PlainImage } from "./frames.js";
import type { Pose } from "./geometry.js";
import type { PixelBox } from "./vision.js";

export interface Sight {
  readonly frame: PlainFrame;
  /** The optical frame in the base frame, if the camera is calibrated. */
  readonly pose: Pose | undefined;
}

export interface Eyes {
  /** Scene cameras first. */
  readonly cameras: readonly Camera[];
  /** A frame taken after the call. Rejects for a camera that stays stale or frozen. */
  look(camera: Camera, signal: AbortSignal): Promise<Sight>;
  /** Whether it is too dark or too bare to show anything, as from a covered camera. */
  blank(image: Image): Promise<boolean>;
  /** With each box outlined and lettered. A gap in the list uses up its letter. */
  mark(image: Image, boxes: readonly (PixelBox | undefined)[]): Promise<PlainImage>;
}
