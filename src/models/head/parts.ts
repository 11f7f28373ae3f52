// What a head reads of a look. Training and the witness both go by this.
import type { Effect } from "../../core/effects.js";
import type { HeadView } from "../../core/head.js";
import type { PixelBox } from "../../core/vision.js";

export interface Part<Picture> {
  readonly picture: Picture;
  /** A deed has no one spot, and an uncalibrated camera cannot tell where the hand is: those get the middle. */
  readonly crop: PixelBox | "middle" | undefined;
}

/** In the graph's order: each view before and after, and then a scene view's crops of the two. */
export const partsOf = <Picture>(views: readonly HeadView<Picture>[]): Part<Picture>[] =>
  views.flatMap(({ mount, before, after, box }) =>
    (mount === "scene" ? [undefined, box ?? ("middle" as const)] : [undefined]).flatMap((crop) => [
      { picture: before, crop },
      { picture: after, crop },
    ]),
  );

/** The names alone, so that a planner's wording makes no difference. With no target, the subject stands twice. */
export const namesOf = ({ subject, target = subject }: Effect): string[] =>
  [subject, target].map((name) => name.toLowerCase().replaceAll("_", " "));
