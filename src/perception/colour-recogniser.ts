import { isDeepStrictEqual } from "node:util";
import type { Frame } from "../core/frames.js";
import { byName } from "../core/names.js";
import type { Appearance, Blob, Pixels } from "../core/pixels.js";
import type { Recogniser } from "../core/things.js";
import { appearanceOfColour, appearanceOfPicture, colourWordIn } from "./pixels/index.js";

export interface Looks {
  readonly colour: string | undefined;
  readonly picture: string | undefined;
}

/** Knows a thing by its colour, or by the colours in a picture of it. It needs no model, and sees no shape. */
export class ColourRecogniser implements Recogniser {
  constructor(
    private readonly pixels: Pixels,
    private readonly stated: Readonly<Record<string, Appearance>>,
  ) {}

  /** Throws a `Refusal` for an unknown colour or a picture that cannot be read. */
  static async appearances(objects: Readonly<Record<string, Looks>>): Promise<Record<string, Appearance>> {
    const entries: [string, Appearance][] = [];
    for (const [name, { colour, picture }] of Object.entries(objects)) {
      const word = colour ?? colourWordIn(name);
      if (picture !== undefined) entries.push([name, await appearanceOfPicture(picture)]);
      else if (word !== undefined) entries.push([name, appearanceOfColour(word)]);
    }
    return Object.fromEntries(entries);
  }

  /** Not a thing that looks just like another in the cell file. */
  knows(name: string): boolean {
    const appearance = this.#appearanceOf(name);
    const alike = Object.values(this.stated).filter((other) => isDeepStrictEqual(other, appearance));
    return appearance !== undefined && alike.length <= (byName(this.stated, name) ? 1 : 0);
  }

  async find(name: string, frame: Frame): Promise<readonly Blob[]> {
    const appearance = this.#appearanceOf(name);
    return appearance ? this.pixels.segment(frame, appearance) : [];
  }

  #appearanceOf(name: string): Appearance | undefined {
    // Only "red ball": in "left of the red ball" the colour is some other thing's.
    const word = colourWordIn(/^(\S+) \S+$/.exec(name)?.[1] ?? "");
    return byName(this.stated, name) ?? (word === undefined ? undefined : appearanceOfColour(word));
  }
}
