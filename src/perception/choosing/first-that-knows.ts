import type { PlainFrame } from "../../core/frames.js";
import type { Chooser, Match, Proposal } from "../../core/grounding.js";

/** Puts each name to the first chooser that knows it. A failure is never passed on to the next, which sees less. */
export class FirstThatKnows implements Chooser {
  readonly label: string;

  /** @param meanings the cell's names that a word may stand for, such as each cube for "cube". */
  constructor(
    private readonly choosers: readonly Chooser[],
    private readonly meanings: (word: string) => readonly string[],
  ) {
    this.label = choosers.map(({ label }) => label).join(", ");
  }

  knows(word: string): boolean {
    return this.#namesOf(word).every((name) => this.#chooserOf(name) !== undefined);
  }

  async choose(word: string, frame: PlainFrame, proposals: readonly Proposal[]): Promise<readonly Match[]> {
    const matches: Match[] = [];
    for (const name of this.#namesOf(word)) {
      const chooser = this.#chooserOf(name);
      if (chooser === undefined) {
        throw new Error(
          `Nothing says how ${JSON.stringify(name)} looks. Give it a colour or a picture of its own under objects.`,
        );
      }
      if (proposals.length > 0) matches.push(...(await chooser.choose(name, frame, proposals)));
    }
    return matches
      .sort((a, b) => b.score - a.score)
      .filter(({ index }, place) => matches.findIndex((match) => match.index === index) === place);
  }

  #namesOf(word: string): readonly string[] {
    const names = this.meanings(word);
    return names.length > 0 ? names : [word];
  }

  #chooserOf(name: string): Chooser | undefined {
    return this.choosers.find((chooser) => chooser.knows(name));
  }
}
