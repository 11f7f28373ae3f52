import type { NamedThing } from "../core/news.js";
import type { Appearance, Pixels } from "../core/pixels.js";
import { Catalogue } from "../evidence/catalogue.js";
import type { PanelParts } from "../evidence/panel.js";
import { ColourRecogniser } from "../perception/colour-recogniser.js";
import type { Config } from "./config/schema.js";

type Open<T> = { -readonly [K in keyof T]: T[K] };

/** The cell file's objects and places, and those that an operator has named since. */
export class Things {
  readonly objects: Open<Config["objects"]>;
  readonly places: Open<Config["places"]>;
  readonly appearances: Record<string, Appearance>;

  constructor(
    private readonly config: Config,
    appearances: Readonly<Record<string, Appearance>>,
  ) {
    this.objects = { ...config.objects };
    this.places = { ...config.places };
    this.appearances = { ...appearances };
  }

  /** It replaces whatever had the very same name. */
  add(thing: NamedThing): void {
    const { name } = thing;
    for (const table of [this.objects, this.places, this.appearances]) delete table[name];
    if (thing.kind === "place") {
      const neither = { minMetres: undefined, maxMetres: undefined, camera: undefined, region: undefined };
      const fixed = { handle: undefined, handleMetres: undefined, travelMetres: undefined };
      this.places[name] = { ...neither, ...fixed, ...("box" in thing ? thing.box : thing.drawn) };
      return;
    }
    const { sizeMetres, heightMetres, picture } = thing;
    const unstated = {
      aliases: undefined,
      colour: undefined,
      otherPictures: undefined,
      thin: false,
      massKg: undefined,
    };
    this.objects[name] = { sizeMetres, heightMetres, picture, ...unstated };
    this.appearances[name] = thing.appearance;
  }

  /** The witnesses' view of these things, which follows every `add`. */
  panelParts(pixels: Pixels): PanelParts {
    return {
      pixels,
      recogniser: new ColourRecogniser(pixels, this.appearances),
      catalogue: new Catalogue(this.objects, this.places, this.config.gripper.emptyBelowMetres),
      tableHeightMetres: this.config.workspace.tableHeightMetres,
      settings: this.config.evidence,
    };
  }
}
