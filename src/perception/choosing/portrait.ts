import { setImmediate } from "node:timers/promises";
import type { Embedder } from "../../core/vision.js";
import { Cutout, middleOf } from "./cutout.js";
import { type Palette, paletteLikeness, palettesOf } from "./palette.js";
import { type Pattern, patternLikeness, patternOf } from "./pattern.js";
import type { ReferencePicture } from "./reference-file.js";

/** How much dimmer or brighter than in its reference picture a thing may be. */
const GAINS = [1, 0.8, 1.25, 0.6, 1.6];
/** People leave a margin when they crop, so the middle of a reference picture is tried too. */
const ZOOMS = [1, 0.8, 0.65];
/** Palettes of unlike things still have much in common. */
const COLOUR_POWER = 3;

/** How one view of a thing looks. The embedder is asked at most once, and only when the colours leave it open. */
export class Portrait {
  readonly #palettes: readonly Palette[];
  readonly #scores = new WeakMap<Portrait, number>();
  #pattern: Pattern | undefined;

  /** What a reference picture may be taken to show. It lets the reflex run between them, so it belongs in a clock job. */
  static async allIn({ image, mask }: ReferencePicture, embedder: Embedder): Promise<Portrait[]> {
    const portraits: Portrait[] = [];
    for (const zoom of ZOOMS) {
      await setImmediate();
      portraits.push(new Portrait(new Cutout(image, { box: middleOf(image, zoom), mask }), embedder, GAINS));
    }
    return portraits;
  }

  constructor(
    private readonly cutout: Cutout,
    private readonly embedder: Embedder,
    gains: readonly number[] = [1],
  ) {
    this.#palettes = palettesOf(cutout, gains);
  }

  async pattern(): Promise<Pattern> {
    this.#pattern ??= patternOf(await this.embedder.embed(this.cutout.image), this.cutout);
    return this.#pattern;
  }

  /** The most that `likeness` can be. */
  colourLikeness(references: readonly Portrait[]): number {
    const own = this.#palettes[0] as Palette;
    return Math.max(...references.map((reference) => paletteLikeness(own, reference.#palettes))) ** COLOUR_POWER;
  }

  /** From 0 to 1, for the likest of the references. A likeness below `floor` may be given as 0. */
  async likeness(references: readonly Portrait[], floor: number): Promise<number> {
    let best = 0;
    for (const reference of references) {
      const colour = this.colourLikeness([reference]);
      if (colour < Math.max(floor, best)) continue;
      const score =
        this.#scores.get(reference) ?? colour * patternLikeness(await this.pattern(), await reference.pattern());
      this.#scores.set(reference, score);
      best = Math.max(best, score);
    }
    return best;
  }
}
