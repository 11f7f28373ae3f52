import type { Vec3 } from "../core/geometry.js";
import type { OrientedBox } from "../core/grounding.js";
import type { Appearance, Pixels } from "../core/pixels.js";
import type { Recogniser } from "../core/things.js";

/** Where something of a thing's colours was seen to stand. */
export interface Stand {
  readonly position: Vec3;
  /** The side of a square of the area that showed. */
  readonly widthMetres: number;
}

/** What a name was found to mean. It is all that the witnesses take from a model, and each look records it. */
export interface Meaning {
  readonly box: OrientedBox;
  readonly appearance: Appearance;
  /** The thing's own first, and then those of any others that the name fits as well. */
  readonly stands: readonly Stand[];
  /** Of what has its colours, and is not meant. */
  readonly lookalikes: readonly Stand[];
  /** No other thing of its colours was seen, or touched it. */
  readonly alone: boolean;
  /** The plain name under which the cell file may give its mass. */
  readonly noun?: string | undefined;
}

/** By name, as the effect spells it. Text in place of a meaning says why there is none yet. */
export type Meanings = readonly (readonly [name: string, meaning: Meaning | string])[];

/** Knows the meant names too. A search for one that is not settled rejects with the reason. */
export function recogniserWith(recogniser: Recogniser, pixels: Pixels, meanings: Meanings): Recogniser {
  const meant = new Map(meanings);
  return {
    knows: (name) => meant.has(name) || recogniser.knows(name),
    find: (name, frame) => {
      const meaning = meant.get(name);
      if (typeof meaning === "string") return Promise.reject(new Error(meaning));
      return meaning ? pixels.segment(frame, meaning.appearance) : recogniser.find(name, frame);
    },
  };
}
