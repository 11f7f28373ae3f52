import { type Effect, ORIGIN } from "../core/effects.js";
import { type Box, scale, type Vec3 } from "../core/geometry.js";
import { byName, namesFitting, resolveName } from "../core/names.js";
import { suggest } from "../core/suggest.js";
import type { Drawer, DrawnPlace } from "../core/things.js";
import { type Phrase, parseName, parsePlace, type Where } from "../perception/relations.js";
import type { MeantThing, Subject, Target } from "./look.js";
import type { Meanings } from "./meaning.js";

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
    private readonly meanings: Meanings = [],
  ) {}

  /** These names go before the cell file's. */
  with(meanings: Meanings): Catalogue {
    return new Catalogue(this.objects, this.places, this.feltAboveMetres, meanings);
  }

  thing(word: string): MeantThing {
    const meaning = this.#meant(word);
    if (typeof meaning === "string") return { ...this.#stated(word), name: word };
    if (meaning === undefined) return this.#stated(word);
    const [, length, height] = scale(meaning.box.halfMetres, 2);
    const { thin = false, massKg } = byName(this.objects, this.#resolve(meaning.noun ?? word)) ?? {};
    const body = { sizeMetres: Math.max(length, height), heightMetres: height, massKg };
    return { name: word, ...body, thin: thin || height <= this.feltAboveMetres, meaning };
  }

  #stated(word: string): MeantThing {
    const name = this.#resolve(word);
    const { sizeMetres = DEFAULT_SIZE_METRES, heightMetres, thin = false, massKg } = byName(this.objects, name) ?? {};
    const height = heightMetres ?? sizeMetres;
    return { name, sizeMetres, heightMetres: height, thin: thin || height <= this.feltAboveMetres, massKg };
  }

  /** A target must be in the cell file or have a meaning, since judging a placement takes its size. */
  subjectOf(effect: Effect): Subject {
    const thing = this.thing(effect.subject);
    const alone = { effect, thing, target: undefined };
    if (effect.kind === "open" || effect.kind === "closed") return { ...alone, drawer: this.#drawer(effect.subject) };
    if (effect.target === undefined) return alone;
    const drawer = this.#drawer(effect.target);
    if (drawer) return effect.kind === "in" ? { ...alone, drawer } : alone;
    const { camera, region } = byName(this.places, this.#resolve(effect.target)) ?? {};
    if (camera !== undefined && region) return { ...alone, drawn: { camera, region } };
    const where = this.whereOf(effect);
    if (where === undefined) return { ...alone, target: this.#target(effect.target) };
    const anchors = where.anchors.flatMap((anchor) => this.#target(anchor) ?? []);
    return anchors.length === where.anchors.length
      ? { ...alone, beside: { relation: where.relation, anchors } }
      : alone;
  }

  /** The names of the things that must be seen to judge the effect. Those that are `sized` must be measured too. */
  namesIn(effect: Effect): { name: string; sized: boolean }[] {
    const { kind, subject, target } = effect;
    if (!["held", "in", "on", "at"].includes(kind)) return [];
    const targets = this.whereOf(effect)?.anchors ?? (target === undefined || target === ORIGIN ? [] : [target]);
    const things = targets.filter((name) => byName(this.places, this.#resolve(name)) === undefined);
    return [{ name: subject, sized: false }, ...things.map((name) => ({ name, sized: true }))];
  }

  /** For a target such as "next to the plate". */
  whereOf({ kind, target }: Effect): Where | undefined {
    return kind === "at" && target !== undefined ? parsePlace(target, (name) => this.#has(name)) : undefined;
  }

  phraseOf(word: string): Phrase {
    return parseName(word, (name) => this.#has(name));
  }

  isObject(word: string): boolean {
    return byName(this.objects, this.#resolve(word)) !== undefined;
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

  #has(word: string): boolean {
    return namesFitting(this.#names, word, this.objects).length > 0;
  }

  #meant(word: string): Meanings[number][1] | undefined {
    return this.meanings.find(([name]) => name === word)?.[1];
  }

  /** A drawer moves and a drawing has no size, so neither is one. */
  #target(word: string): Target | undefined {
    if (this.#meant(word) !== undefined) return { thing: this.thing(word) };
    const { minMetres, maxMetres } = byName(this.places, this.#resolve(word)) ?? {};
    if (minMetres && maxMetres && !this.isDrawer(word)) return { place: { minMetres, maxMetres } };
    return this.isObject(word) ? { thing: this.thing(word) } : undefined;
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
