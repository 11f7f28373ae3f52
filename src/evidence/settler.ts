import type { Clock } from "../core/clock.js";
import { type Effect, isPlacement, type Subgoal } from "../core/effects.js";
import { messageOf } from "../core/errors.js";
import { distance } from "../core/geometry.js";
import type { Finder, Grounding, Located, Search } from "../core/grounding.js";
import { numbered } from "../core/names.js";
import { isSpatial } from "../perception/relations.js";
import type { Senses } from "../perception/senses.js";
import { type View, viewFrom } from "../perception/view.js";
import { learn, shows } from "./learn.js";
import { stillStands } from "./lookalikes.js";
import type { Meaning, Meanings } from "./meaning.js";
import type { PanelParts } from "./panel.js";

export interface SettlerParts extends PanelParts {
  readonly clock: Clock;
  readonly senses: Senses;
  /** Without it, only what colours cover can be judged. */
  readonly finder?: Finder | undefined;
  /** The effects for which no name is to be sought, since they are left to the verifier. */
  readonly spared?: ((effect: Effect) => boolean) | undefined;
}

/** More than a task has subgoals. */
const MAX_BOUND = 256;
/** Each costs a pass over the picture. */
const MAX_RECALLED = 32;
/** A thing that is found again within this has not moved. */
const SAME_METRES = 0.015;

/** Keeps what each name means that colours do not cover. A model is asked once, and colours follow the thing from there. */
export class Settler {
  readonly #bound = new Map<string, Meaning>();
  readonly #numbered = new Set<string>();
  #count = 0;
  /** Of the present task. */
  #settled = new Map<string, Meaning | string>();
  /** The names whose first subgoal has begun, each with its search. */
  #begun = new Map<string, Promise<void>>();

  constructor(private readonly parts: SettlerParts) {}

  forget(): void {
    this.#settled = new Map();
    this.#begun = new Map();
  }

  meaningOf(name: string): Meaning | undefined {
    const meaning = this.#bound.get(name) ?? this.#settled.get(name);
    return typeof meaning === "object" ? meaning : undefined;
  }

  /** Undefined if the cell file says all that there is to say of the effect's names. */
  meaningsFor(effect: Effect): Meanings | undefined {
    const meanings = this.parts.catalogue.namesIn(effect).flatMap(({ name }): Meanings => {
      const bound = this.#bound.get(name);
      if (bound) return [[name, bound]];
      if (!this.#sought(effect).includes(name)) return [];
      return [[name, this.#settled.get(name) ?? `the ${name} has not been found yet`]];
    });
    return meanings.length > 0 ? meanings : undefined;
  }

  /** Why the finder could not find a name of the effect that has spatial words. */
  lacks(effect: Effect): string | undefined {
    const { catalogue, finder } = this.parts;
    const spatial = this.#uncovered(effect).filter((name) => isSpatial(catalogue.phraseOf(name)));
    return spatial.map((name) => finder?.lacks(name)).find((why) => why !== undefined);
  }

  /** See `Evidence.settle`. */
  async settle(subgoals: readonly Subgoal[], index: number): Promise<string | undefined> {
    const [settled, begun] = [this.#settled, this.#begun];
    const seek = async (name: string, at: number): Promise<void> => {
      const meaning = await this.#find(name, this.#outside(name, subgoals, at));
      if (typeof meaning === "object" || typeof settled.get(name) !== "object") settled.set(name, meaning);
    };
    const now = this.#namesAt(subgoals, index);
    for (const name of now) {
      const anew = !begun.has(name) && isSpatial(this.parts.catalogue.phraseOf(name));
      const due = (): boolean => anew || typeof settled.get(name) !== "object";
      // One search at a time, since a model is slow.
      const search = Promise.all(begun.values()).then(() => (due() ? seek(name, index) : undefined));
      begun.set(name, search);
    }
    await Promise.all(begun.values());
    const why = now.map((name) => settled.get(name)).find((meaning) => typeof meaning === "string");
    if (why !== undefined) return why;
    // A policy may run ahead, and the arm may be in the way when their turn comes.
    for (let later = index + 1; later < subgoals.length; later++)
      for (const name of this.#namesAt(subgoals, later)) if (!settled.has(name)) await seek(name, later);
    return undefined;
  }

  /** See `Evidence.bind`. */
  async bind(thing: Located): Promise<string> {
    const { catalogue, recogniser } = this.parts;
    const noun = thing.name ?? "thing";
    const stated = catalogue.isObject(noun) && recogniser.knows(catalogue.thing(noun).name);
    const meaning = await this.#learn(thing, []);
    if (stated && !this.#numbered.has(noun) && (typeof meaning === "string" || meaning.alone))
      return catalogue.thing(noun).name;
    if (typeof meaning === "string") throw new Error(`The ${noun} is found, but cannot be judged. ${meaning}`);
    // A twin may have been put where an older one stood, so only the latest can be the same.
    const [last, before] = [...this.#bound].at(-1) ?? [];
    const same =
      last !== undefined && before?.noun === noun && distance(before.box.centre, thing.box.centre) < SAME_METRES;
    const name = same ? last : ((await this.#metBefore(thing, noun, meaning)) ?? numbered(noun, ++this.#count));
    this.#numbered.add(noun);
    this.#bound.delete(name);
    this.#bound.set(name, { ...meaning, noun });
    for (const old of [...this.#bound.keys()].slice(0, -MAX_BOUND)) this.#bound.delete(old);
    return name;
  }

  /** A thing that has always had its colours to itself keeps its name, wherever it has been taken. */
  async #metBefore(thing: Located, noun: string, { alone }: Meaning): Promise<string | undefined> {
    for (const [name, before] of alone ? [...this.#bound].slice(-MAX_RECALLED).reverse() : []) {
      if (before.noun !== noun) continue;
      const blobs = await this.parts.pixels.segment(thing.frame, before.appearance);
      if (blobs.some((blob) => shows(thing, blob))) return before.alone ? name : undefined;
    }
    return undefined;
  }

  /** Where "the left cube" is now, whether or not it is still on the left. Undefined for a name that has no such past. */
  follow(search: Search, signal?: AbortSignal): Promise<Grounding> | undefined {
    const { name = "" } = search;
    const { catalogue, finder } = this.parts;
    const phrase = catalogue.phraseOf(name);
    if (!(finder && this.#begun.has(name) && isSpatial(phrase))) return undefined;
    const following = async (): Promise<Grounding> => {
      await this.#begun.get(name);
      const meaning = this.meaningOf(name);
      const grounding = await finder.find(meaning ? { ...search, name: phrase.noun, wholeKind: true } : search, signal);
      if (meaning === undefined || grounding.answer !== "found") return grounding;
      const [thing, another] = await this.#mayBe(meaning, [grounding.thing, ...grounding.others]);
      if (thing && !another) return { ...grounding, thing: { ...thing, name }, others: [] };
      return thing
        ? { answer: "error", code: "ambiguous", why: `The ${name} and a lookalike have both moved.` }
        : { answer: "error", code: "hidden", why: `What was the ${name} is not in view.` };
    };
    return following().catch((error) => ({ answer: "error", code: "blind", why: messageOf(error) }));
  }

  async #mayBe({ box, appearance, lookalikes }: Meaning, things: readonly Located[]): Promise<Located[]> {
    const [first] = things;
    const view = first && this.#viewOf(first);
    if (view === undefined) return [];
    const blobs = await this.parts.pixels.segment(view.frame, appearance);
    const moved = blobs.filter((blob) => !lookalikes.some((stand) => stillStands(view, blob, stand)));
    const alike = things.filter((thing) => moved.some((blob) => shows(thing, blob)));
    const unmoved = alike.filter((thing) => distance(thing.box.centre, box.centre) < SAME_METRES);
    return unmoved.length > 0 ? unmoved : alike;
  }

  #uncovered(effect: Effect): string[] {
    const { catalogue, recogniser } = this.parts;
    return catalogue
      .namesIn(effect)
      .filter(
        ({ name, sized }) => !(recogniser.knows(catalogue.thing(name).name) && (!sized || catalogue.isObject(name))),
      )
      .map(({ name }) => name)
      .filter((name) => !this.#bound.has(name) && catalogue.ambiguity(name) === undefined);
  }

  #sought(effect: Effect): string[] {
    const { finder, spared } = this.parts;
    if (finder === undefined || spared?.(effect)) return [];
    return this.#uncovered(effect).filter((name) => finder.lacks(name) === undefined);
  }

  /** A grasp brings those of its placement. A thing that is in the hand cannot be sought. */
  #namesAt(subgoals: readonly Subgoal[], index: number): string[] {
    const effects = subgoals
      .slice(index, index + (isPlacement(subgoals, index + 1) ? 2 : 1))
      .map(({ effect }) => effect);
    const carried = isPlacement(subgoals, index) ? effects[0]?.subject : undefined;
    return [...new Set(effects.flatMap((effect) => this.#sought(effect)))].filter((name) => name !== carried);
  }

  /** What is in its place already is not meant, nor is "the left cube" one that the task has put away. */
  #outside(name: string, subgoals: readonly Subgoal[], index: number): string[] {
    const { catalogue } = this.parts;
    const { side, where } = catalogue.phraseOf(name);
    if (where || subgoals[index]?.effect.subject !== name) return [];
    return subgoals
      .slice(side ? 0 : index, index + (isPlacement(subgoals, index + 1) ? 2 : 1))
      .flatMap(({ effect }) => {
        const { target } = catalogue.subjectOf(effect);
        return target && "place" in target ? (effect.target ?? []) : [];
      });
  }

  async #find(name: string, outside: readonly string[]): Promise<Meaning | string> {
    const { finder, clock, catalogue } = this.parts;
    const grounding = await finder?.find({ name, outside, notBefore: clock.now() });
    if (grounding?.answer !== "found") return `The ${name} is not found. ${grounding?.why}`;
    const { thing, others } = grounding;
    const meaning = await this.#learn(thing, others).catch(messageOf);
    return typeof meaning === "string"
      ? `The ${name} is found, but cannot be judged. ${meaning}`
      : { ...meaning, noun: catalogue.phraseOf(name).noun };
  }

  #viewOf({ frame }: Located): View | undefined {
    const { senses } = this.parts;
    const [feed, body] = [senses.feed(frame.camera), senses.body()];
    // A slow model outlasts the memory of where the tool was, which only a wrist camera needs.
    const tool = senses.shot(frame)?.tool ?? (feed?.camera.mount === "scene" ? body?.tool : undefined);
    return feed && tool && viewFrom(feed.camera, { frame, tool });
  }

  async #learn(thing: Located, equals: readonly Located[]): Promise<Meaning | string> {
    const view = this.#viewOf(thing);
    if (view === undefined)
      return `It is not known where camera "${thing.frame.camera}" was. Use a calibrated scene camera.`;
    const inView = equals.filter(({ frame }) => frame.camera === thing.frame.camera);
    return learn(this.parts.pixels, view, thing, inView);
  }
}
