import type { Grounding, Search } from "../../core/grounding.js";
import { speakersFor } from "../consultant.js";
import type { SupervisorParts } from "../run.js";
import type { Graph } from "./graph.js";

/** What a graph's searches have found, under names that the witnesses can judge. */
export class Sightings {
  /** Names that two things have had at once. */
  readonly #twins = new Set<string>();
  /** By search for what is still to be moved: each thing that it has found, and whether it did the last time. */
  readonly #left = new Map<string, Map<string, boolean>>();
  /** By such a search, how many things it has found at most, and the last time. */
  readonly #numbers = new Map<string, { readonly most: number; readonly last: number }>();
  /** By search, the name that its last find was given. */
  readonly #bound = new Map<string, string>();

  /** @param follows told when a search gives a new name, with the one that it gave before. */
  constructor(
    private readonly parts: SupervisorParts,
    private readonly graph: Graph,
    private readonly follows: (before: string, now: string) => void,
  ) {}

  async saw({ name: asked, outside = [] }: Search, grounding: Grounding): Promise<string | undefined> {
    if (grounding.answer === "error") return undefined;
    const search = JSON.stringify([asked, outside]);
    const things = grounding.answer === "found" ? [grounding.thing, ...grounding.others] : [];
    const names = things.map(({ name }) => name && this.graph.nameOf(name));
    for (const [i, name] of names.entries()) if (name && names.indexOf(name) !== i) this.#twins.add(name);
    const usable = names.map((name) => (name && this.#tellsApart(name) ? name : undefined));
    if (outside.length > 0) this.#note(search, usable);

    const [thing] = things;
    if (thing === undefined || usable[0] !== undefined) return usable[0];
    const name = await this.parts.evidence.bind?.(thing);
    if (name === undefined) return undefined;
    const before = this.#bound.get(search);
    this.#bound.set(search, name);
    if (before !== undefined) this.follows(before, name);
    return name;
  }

  /** Those that were still to be moved, and are no longer found. */
  gone(): string[] {
    return [...this.#left.values()].flatMap((things) => [...things].flatMap(([name, left]) => (left ? [] : [name])));
  }

  /** How many have gone from a search whose things cannot all be asked after by name. */
  get goneByNumber(): number {
    return Math.max(
      0,
      ...[...this.#numbers].map(([search, { most, last }]) => (this.#bound.has(search) ? most - last : 0)),
    );
  }

  #note(search: string, names: readonly (string | undefined)[]): void {
    const things = new Map([...(this.#left.get(search)?.keys() ?? [])].map((name) => [name, false]));
    for (const name of names) if (name !== undefined) things.set(name, true);
    this.#left.set(search, things);
    const last = names.length;
    this.#numbers.set(search, { most: Math.max(last, this.#numbers.get(search)?.most ?? 0), last });
  }

  #tellsApart(name: string): boolean {
    const speakers = speakersFor(this.parts, { kind: "held", subject: name });
    return !this.#twins.has(name) && this.parts.reflex.canConfirm("held", speakers);
  }
}
