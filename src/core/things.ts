import type { Frame, Region } from "./frames.js";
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

/** Finds named things in pictures. The witnesses know no more than this, so a learned model can stand behind it. */
export interface Recogniser {
  knows(name: string): boolean;
  /** Each place in the frame that looks like the thing, likeliest first. None means not seen, never absent. */
  find(name: string, frame: Frame): Promise<readonly Blob[]>;
}
