import type { PlainFrame } from "./frames.js";
import type { Vec3 } from "./geometry.js";
import type { Blob } from "./pixels.js";
import type { PixelBox } from "./vision.js";

/** Upright, and turned by `yaw` about the base's z axis. Its own x side is the shorter of the two level ones. */
export interface OrientedBox {
  readonly centre: Vec3;
  readonly yaw: number;
  readonly halfMetres: Vec3;
}

/** A part of a picture that may be a thing. */
export interface Proposal {
  readonly box: PixelBox;
  /** From a proposer that knows the outline: one byte a pixel of the whole frame, 1 inside. */
  readonly mask?: Uint8Array | undefined;
  /** From a proposer that has depth. */
  readonly solid?: OrientedBox | undefined;
}

export interface Match {
  /** Among the proposals. */
  readonly index: number;
  readonly score: number;
}

/** Says which proposals are a named thing. */
export interface Chooser {
  readonly label: string;
  /** The name is a plain one: words such as "left" are settled by geometry. */
  knows(name: string): boolean;
  /** Those that are the thing, likeliest first. None means that it looked and none is; if it cannot say, it rejects. */
  choose(name: string, frame: PlainFrame, proposals: readonly Proposal[]): Promise<readonly Match[]>;
}

export interface Located {
  /** What was asked for. In a search for anything: the cell's name for it, if it has one. */
  readonly name: string | undefined;
  readonly box: OrientedBox;
  readonly frame: PlainFrame;
  readonly blob: Blob;
}

export interface Search {
  /** In plain words, such as "the cube left of the bin". Without it, any thing that stands on the table. */
  readonly name?: string | undefined;
  /** Things in or on these, by name, do not count. */
  readonly outside?: readonly string[] | undefined;
  /** An alias does not narrow the name, just as it never does one with spatial words: "cube" is every cube. */
  readonly wholeKind?: boolean | undefined;
  /** Only pictures at least this new are used. */
  readonly notBefore: number;
}

/** `none` needs a clear view from a live camera. Whatever else keeps a thing from being found is an `error`. */
export type Grounding =
  | {
      readonly answer: "found";
      readonly observedAt: number;
      readonly thing: Located;
      /** The others that fit the search, in a fixed order. */
      readonly others: readonly Located[];
    }
  | { readonly answer: "none"; readonly observedAt: number; readonly why: string }
  | {
      readonly answer: "error";
      /** `hidden` may pass once the arm is out of the way. */
      readonly code: "blind" | "hidden" | "unknownName" | "ambiguous" | "modelFailed";
      readonly why: string;
    };

export interface Finder {
  /** Why this cell could never find it, with the next step. It is asked before the arm moves. */
  lacks(name?: string): string | undefined;
  /** Moves nothing, and never rejects. */
  find(search: Search, signal?: AbortSignal): Promise<Grounding>;
  /** A place of the cell file as it is stated; anything else as `find` finds it. */
  target(
    name: string,
    notBefore: number,
    signal?: AbortSignal,
  ): Promise<OrientedBox | Exclude<Grounding, { answer: "found" }>>;
}

export const topOf = ({ centre, halfMetres }: OrientedBox): number => centre[2] + halfMetres[2];
