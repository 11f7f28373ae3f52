import type { PlainFrame } from "../../core/frames.js";
import type { Box, Pose, Vec3 } from "../../core/geometry.js";
import type { Chooser, Grounding, OrientedBox } from "../../core/grounding.js";
import type { Appearance, Pixels } from "../../core/pixels.js";
import type { BoxOptions, DepthView } from "../../core/solids.js";
import type { DrawnPlace } from "../../core/things.js";
import type { Detector, Segmenter } from "../../core/vision.js";
import type { RelationSettings } from "../relations.js";
import type { View } from "../view.js";

export type Failure = Extract<Grounding, { answer: "error" }>;

/** Ends a search, from any depth, with an error for its answer. */
export class SearchError extends Error {
  constructor(
    readonly code: Failure["code"],
    why: string,
  ) {
    super(why);
  }
}

/** A frame with depth, and where the camera and the arm were. */
export interface Shown extends Pick<View<PlainFrame>, "frame" | "intrinsics" | "pose"> {
  readonly tool?: Pose | undefined;
  /** Points along the middle of the arm, from its base to its last joint. */
  readonly arm?: readonly Vec3[] | undefined;
}

/** Each takes the place of one of Pawl's own. Points are x, y, z triples in the base frame. */
export interface Stages {
  /** Proposes, in place of depth clusters. */
  readonly detector?: Detector | undefined;
  readonly chooser?: Chooser | undefined;
  /** Masks what was chosen, in place of depth. */
  readonly segmenter?: Segmenter | undefined;
  /** Turns the masked pixels into points. */
  readonly points?: ((view: DepthView, mask: Uint8Array) => Float32Array | Promise<Float32Array>) | undefined;
  /** Removes outliers. */
  readonly inliers?: ((points: Float32Array) => Float32Array | Promise<Float32Array>) | undefined;
  readonly box?: ((points: Float32Array, options: BoxOptions) => OrientedBox | Promise<OrientedBox>) | undefined;
}

/** The keys of `perception` and `workspace`, and the hand's width. */
export interface FindingSettings {
  readonly minMetres: Vec3 | undefined;
  readonly maxMetres: Vec3 | undefined;
  readonly marginMetres: number;
  readonly query: string;
  readonly boxThreshold: number;
  readonly textThreshold: number;
  readonly maxProposals: number;
  readonly names: boolean;
  readonly flattestMetres: number;
  readonly smallestMetres: number;
  readonly largestMetres: number;
  readonly gapMetres: number;
  readonly thingsHide: boolean;
  readonly armRadiusMetres: number;
  readonly maxOpeningMetres: number;
  readonly workspace: Box & { readonly tableHeightMetres: number; readonly keepOut: Readonly<Record<string, Box>> };
  readonly relations: RelationSettings;
}

export interface StatedObject {
  readonly aliases?: readonly string[] | undefined;
  readonly sizeMetres: number;
  readonly heightMetres: number | undefined;
}

type Place = Box & DrawnPlace & { handle: string; handleMetres: Vec3; travelMetres: Vec3 };

export type StatedPlace = { readonly [K in keyof Place]?: Place[K] | undefined };

/** They are read at each search, since an operator may name more. */
export interface StatedThings {
  readonly objects: Readonly<Record<string, StatedObject>>;
  readonly places: Readonly<Record<string, StatedPlace>>;
  readonly appearances: Readonly<Record<string, Appearance>>;
}

export interface FindingParts {
  readonly pixels: Pixels;
  readonly stages: Stages & { readonly chooser: Chooser };
  readonly things: StatedThings;
  readonly settings: FindingSettings;
}
