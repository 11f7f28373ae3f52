import type { Effect } from "../core/effects.js";
import type { Box } from "../core/geometry.js";
import { byName } from "../core/names.js";
import { suggest } from "../core/suggest.js";
import type { DrawnPlace, Thing } from "../core/things.js";
import type { Subject } from "./look.js";

export const DEFAULT_SIZE_METRES = 0.05;

export interface ObjectSettings {
  readonly sizeMetres: number;
  readonly heightMetres: number | undefined;
  readonly thin: boolean;
  readonly massKg: number | undefined;
}

/** A box or a drawing. Of both, the drawing counts. */
export type PlaceSettings = { readonly [K in keyof (Box & DrawnPlace)]?: (Box & DrawnPlace)[K] | undefined };

/** The cell file's objects and places, under the names that a task uses. */
export class Catalogue {
  /** @param feltAboveMetres the fingers cannot feel a thing that is no thicker. */
  constructor(
    private readonly objects: Readonly<Record<string, ObjectSettings>>,
    private readonly places: Readonly<Record<string, PlaceSettings>>,
    private readonly feltAboveMetres = 0,
  ) {}

  thing(name: string): Thing {
    const { sizeMetres = DEFAULT_SIZE_METRES, heightMetres, thin = false, massKg } = byName(this.objects, name) ?? {};
    const height = heightMetres ?? sizeMetres;
    return { name, sizeMetres, heightMetres: height, thin: thin || height <= this.feltAboveMetres, massKg };
  }

  /** A target must be in the cell file, since judging a placement takes its size. */
  subjectOf(effect: Effect): Subject {
    const thing = this.thing(effect.subject);
    if (effect.target === undefined) return { effect, thing, target: undefined };
    const { minMetres, maxMetres, camera, region } = byName(this.places, effect.target) ?? {};
    if (camera !== undefined && region) return { effect, thing, target: undefined, drawn: { camera, region } };
    const place = minMetres && maxMetres && { minMetres, maxMetres };
    return {
      effect,
      thing,
      target: place ? { place } : byName(this.objects, effect.target) && { thing: this.thing(effect.target) },
    };
  }

  adviceFor(name: string): string {
    const names = [...Object.keys(this.objects), ...Object.keys(this.places)];
    const known = byName(this.objects, name) ? "Another object may look the same." : suggest(name, names);
    return `In the cell file, give ${JSON.stringify(name)} a size and a colour or picture of its own under objects, or a region under places. ${known}`.trim();
  }
}
