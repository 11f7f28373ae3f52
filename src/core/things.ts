import type { Frame, Region } from "./frames.js";
import type { Box, Vec3 } from "./geometry.js";
import type { Blob } from "./pixels.js";

/** What the cell file says of an object's body. */
export interface Thing {
  readonly name: string;
  readonly sizeMetres: number;
  readonly heightMetres: number;
  readonly thin: boolean;
  readonly massKg: number | undefined;
}

/** A fixed place, known only by where one scene camera sees it. */
export interface DrawnPlace {
  readonly camera: string;
  readonly region: Region;
}

/** A place that slides along a straight line. Where its handle is seen tells how far. */
export interface Drawer {
  readonly handle: Thing;
  /** The handle's centre when the drawer is closed. */
  readonly closedAt: Vec3;
  /** From closed to fully open. */
  readonly travel: Vec3;
  /** When closed. */
  readonly inside: Box;
}

/** Finds named things in pictures. The witnesses know no more than this, so a learned model can stand behind it. */
export interface Recogniser {
  knows(name: string): boolean;
  /** Each place in the frame that looks like the thing, likeliest first. None means not seen, never absent. */
  find(name: string, frame: Frame): Promise<readonly Blob[]>;
}
