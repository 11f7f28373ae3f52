import type { Effect } from "../core/effects.js";
import type { Box, Vec3 } from "../core/geometry.js";
import { byName, namesFitting, resolveName } from "../core/names.js";
import { suggest } from "../core/suggest.js";
import type { Drawer, DrawnPlace, Thing } from "../core/things.js";
import type { Subject } from "./look.js";

export const DEFAULT_SIZE_METRES = 0.05;

export interface ObjectSettings {
  readonly aliases?: readonly string[] | undefined;
  readonly sizeMetres: number;
  readonly heightMetres: number | undefined;
  readonly thin: boolean;
  readonly massKg: number | undefined;
}

type Stated = Box & DrawnPlace & { handle: string; handleMetres: Vec3; travelMetres: Vec3 };

/** A box, a drawing or a drawer. Of a box and a drawing, the drawing counts. */
export type PlaceSettings = { readonly [K in keyof Stated]?: Stated[K] | undefined };

/** The cell file's objects and places, under the names that a task uses. */
export class Catalogue {
  /** @param feltAboveMetres the fingers cannot feel a thing that is no thicker. */
  constructor(
    private readonly objects: Readonly<Record<string, ObjectSettings>>,
    private readonly places: Readonly<Record<string, PlaceSettings>>,
    private readonly feltAboveMetres = 0,
  ) {}

  thing(word: string): Thing {
    const name = this.#resolve(word);
    const { sizeMetres = DEFAULT_SIZE_METRES, heightMetres, thin = false, massKg } = byName(this.objects, name) ?? {};
    const height = heightMetres ?? sizeMetres;
    return { name, sizeMetres, heightMetres: height, thin: thin || height <= this.feltAboveMetres, massKg };
  }

  /** A target must be in the cell file, since judging a placement takes its size. */
  subjectOf(effect: Effect): Subject {
    const thing = this.thing(effect.subject);
    const alone = { effect, thing, target: undefined };
    if (effect.kind === "open" || effect.kind === "closed") return { ...alone, drawer: this.#drawer(effect.subject) };
    if (effect.target === undefined) return alone;
    const drawer = this.#drawer(effect.target);
    if (drawer) return effect.kind === "in" ? { ...alone, drawer } : alone;
    const name = this.#resolve(effect.target);
    const { minMetres, maxMetres, camera, region } = byName(this.places, name) ?? {};
    if (camera !== undefined && region) return { ...alone, drawn: { camera, region } };
    const place = minMetres && maxMetres && { minMetres, maxMetres };
    return { ...alone, target: place ? { place } : byName(this.objects, name) && { thing: this.thing(name) } };
  }

  isDrawer(word: string): boolean {
    return this.#drawer(word) !== undefined;
  }

  /** What to say of a word that fits several names. */
  ambiguity(word: string): string | undefined {
    const names = namesFitting(this.#names, word, this.objects);
    return names.length > 1 ? `${JSON.stringify(word)} could be any of: ${names.join(", ")}. Say which.` : undefined;
  }

  adviceFor(word: string): string {
    const name = this.#resolve(word);
    const known = byName(this.objects, name) ? "Another object may look the same." : suggest(name, this.#names);
    return (
      this.ambiguity(word) ??
      `In the cell file, give ${JSON.stringify(name)} a size and a colour or picture of its own under objects, or a region under places. ${known}`.trim()
    );
  }

  get #names(): string[] {
    return [...Object.keys(this.objects), ...Object.keys(this.places)];
  }

  /** The word itself, unless it is short for just one name. */
  #resolve(word: string): string {
    return (byName(this.objects, word) ?? byName(this.places, word))
      ? word
      : (resolveName(this.#names, word, this.objects) ?? word);
  }

  #drawer(word: string): Drawer | undefined {
    const { minMetres, maxMetres, handle, handleMetres, travelMetres } = byName(this.places, this.#resolve(word)) ?? {};
    if (!(minMetres && maxMetres && handle !== undefined && handleMetres && travelMetres)) return undefined;
    return {
      handle: this.thing(handle),
      closedAt: handleMetres,
      travel: travelMetres,
      inside: { minMetres, maxMetres },
    };
  }
}
