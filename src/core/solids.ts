// What the pixel worker is given, and gives back, for work on depth. Points are x, y, z triples in the base frame.
import type { Depth, Intrinsics } from "./frames.js";
import type { Box, Pose, Vec3 } from "./geometry.js";
import type { OrientedBox } from "./grounding.js";
import type { Appearance, Blob } from "./pixels.js";

/** Depth, with all that it takes to turn it into points. */
export interface DepthView {
  readonly width: number;
  readonly height: number;
  readonly depth: Depth;
  readonly intrinsics: Intrinsics;
  /** The optical frame, in the base frame. */
  readonly pose: Pose;
}

/** As in DBSCAN: a point with `minSamples` points within `epsMetres`, itself among them, is no noise. */
export interface InlierOptions {
  readonly epsMetres: number;
  readonly minSamples: number;
}

export interface BoxOptions {
  /** What the thing stands on, which a camera seldom sees it touch. The box then reaches down to there. */
  readonly floorMetres?: number | undefined;
  /** Where the only camera was. The far side of a thing that narrows upwards is then taken to be like the near one. */
  readonly seenFrom?: Vec3 | undefined;
}

/** All points within a radius of a line's piece. */
export interface Rod {
  readonly from: Vec3;
  readonly to: Vec3;
  readonly radiusMetres: number;
}

/** What is known of the table before looking. */
export interface Surroundings {
  readonly tableHeightMetres: number;
  /** Seen from above: what must be seen before nothing can be said to be there. */
  readonly area: Box;
  /** Whether the part of that which no camera faces counts as hidden. */
  readonly wholeArea: boolean;
  /** Seen from above: where a thing's centre must be. */
  readonly bounds: Box;
  readonly arm: readonly Rod[];
  /** Their floors and walls are no things, but what lies in them is. */
  readonly places: readonly Box[];
  /** Nothing in these is a thing. */
  readonly fixtures: readonly Box[];
  /** Seen from above: parts of the area that need not be seen. */
  readonly skipped: readonly Box[];
  /** Things of one colour, which can be told apart when they touch. */
  readonly coloured: readonly { readonly appearance: Appearance; readonly sizeMetres: number }[];
  readonly flattestMetres: number;
  readonly largestMetres: number;
  readonly gapMetres: number;
  /** The side of the smallest thing that must not be overlooked. */
  readonly soughtMetres: number;
  /** Whether the room behind things counts as hidden, and that behind places and fixtures. */
  readonly thingsHide: boolean;
  readonly placesHide: boolean;
}

/** What keeps a spot of the table from being seen. */
export type Cover = "thing" | "place" | "arm" | "stranger" | "noDepth" | "outOfView";

/** A thing that stands within the bounds. */
export interface Cluster {
  readonly blob: Blob;
  readonly solid: OrientedBox;
  /** The picture's edge, the arm or a stranger hides so much of it that its box cannot be trusted. */
  readonly cut: boolean;
}

export interface Survey {
  /** Largest first. */
  readonly clusters: readonly Cluster[];
  /** Whether there were too many to list. */
  readonly crowded: boolean;
  /** One byte a pixel: 1 on the arm, a stranger, a place, and whatever else is known to be no thing. */
  readonly foreign: Uint8Array;
  /** The table's measured height at the middle of the area. */
  readonly floorMetres: number;
  /** What was seen of the area, to be passed to the survey of the next camera. */
  readonly room: Uint8Array;
  /** Room for the thing that is sought, which neither this camera nor an earlier one saw. */
  readonly hidden: { readonly by: Cover; readonly at: Vec3 } | undefined;
}

export interface Outline {
  readonly blob: Blob;
  readonly points: Float32Array;
}
