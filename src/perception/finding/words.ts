import type { Chooser } from "../../core/grounding.js";
import { byName, namesFitting, resolveName } from "../../core/names.js";
import { suggest } from "../../core/suggest.js";
import { nounsIn, type Phrase, parseName } from "../relations.js";
import type { FindingSettings, StatedObject, StatedPlace, StatedThings } from "./parts.js";

const MAX_NAME_LENGTH = 200;
const ANYTHING = /^(?:object|item|(?:any|some)?thing)$/i;

/** What the words of a search mean in this cell. */
export class Words {
  constructor(
    private readonly things: StatedThings,
    private readonly chooser: Chooser,
    private readonly settings: FindingSettings,
  ) {}

  parse(name: string): Phrase {
    return parseName(name, (word) => this.#isStated(word));
  }

  /** Of the cell file's objects, those that a noun may mean. */
  objects(noun: string): string[] {
    return namesFitting(Object.keys(this.things.objects), noun, this.things.objects);
  }

  /** The names to ask a chooser for. "The left cube" is one of all the cubes, even if "the cube" is one's alias. */
  kind(noun: string): string[] {
    const all = namesFitting(Object.keys(this.things.objects), noun);
    const aliased = this.objects(noun);
    return [noun, ...all.filter((name) => !aliased.includes(name) && this.chooser.knows(name))];
  }

  place(name: string): StatedPlace | undefined {
    const { objects, places } = this.things;
    const { noun, side, where } = this.parse(name);
    if (side ?? where) return undefined;
    const short = resolveName([...Object.keys(objects), ...Object.keys(places)], noun, objects);
    return byName(places, noun) ?? (short === undefined ? undefined : byName(places, short));
  }

  isAnything(noun: string): boolean {
    return ANYTHING.test(noun) && !this.#isStated(noun);
  }

  /** The shortest side that the thing may have. */
  smallest(noun: string | undefined): number {
    const sides = this.#stated(noun ?? "").map(({ sizeMetres, heightMetres = sizeMetres }) =>
      Math.min(sizeMetres, heightMetres),
    );
    return sides.length > 0 ? Math.min(...sides) : this.settings.smallestMetres;
  }

  /** Why no picture could settle the name, with the next step. */
  lacks(name: string): string | undefined {
    if (name.trim() === "" || name.length > MAX_NAME_LENGTH)
      return `Give a name of 1 to ${MAX_NAME_LENGTH} characters.`;
    return nounsIn(name, (word) => this.#isStated(word))
      .map((noun) => this.#lacks(noun))
      .find((why) => why !== undefined);
  }

  #lacks(noun: string): string | undefined {
    if (this.place(noun) || this.isAnything(noun)) return undefined;
    const { objects, places } = this.things;
    const { flattestMetres, largestMetres } = this.settings;
    const quoted = JSON.stringify(noun);
    if (!this.chooser.knows(noun)) {
      const advice = this.#isStated(noun)
        ? "Another object may look the same."
        : suggest(noun, Object.keys({ ...objects, ...places }));
      return `Nothing says how ${quoted} looks. Give it a colour or a picture of its own under objects. ${advice}`.trim();
    }
    const handles = Object.values(places).flatMap(({ handle }) => (handle === undefined ? [] : this.objects(handle)));
    if (this.objects(noun).some((name) => handles.includes(name)))
      return `${quoted} is part of a drawer, which a search leaves out. Name the drawer.`;
    if (this.smallest(noun) <= flattestMetres)
      return `${quoted} is too flat for depth to tell from the table. If the camera can, lower perception.flattestMetres.`;
    return this.#stated(noun).some(({ sizeMetres }) => sizeMetres > largestMetres)
      ? `${quoted} is larger than perception.largestMetres. Raise that.`
      : undefined;
  }

  #stated(noun: string): StatedObject[] {
    return this.objects(noun).flatMap((name) => this.things.objects[name] ?? []);
  }

  #isStated(word: string): boolean {
    return this.objects(word).length > 0 || byName(this.things.places, word) !== undefined;
  }
}
