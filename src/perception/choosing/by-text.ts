import type { PlainFrame } from "../../core/frames.js";
import type { Chooser, Match, Proposal } from "../../core/grounding.js";
import { byName, plain } from "../../core/names.js";
import type { TextMatcher } from "../../core/vision.js";
import { Cutout } from "./cutout.js";
import { matchesOf, type Thresholds } from "./matches.js";

/** Chooses the proposals that fit a name's words. It needs no picture, and is the weakest of the choosers. */
export class TextChooser implements Chooser {
  readonly label = "text";

  /** @param objects are read at each search, since an operator may name more. */
  constructor(
    private readonly matcher: TextMatcher,
    private readonly objects: Readonly<Record<string, object>>,
    private readonly thresholds: Thresholds,
  ) {}

  knows(): boolean {
    return true;
  }

  async choose(name: string, frame: PlainFrame, proposals: readonly Proposal[]): Promise<readonly Match[]> {
    const { found, doubt } = this.thresholds;
    // Two of the cell's objects are never one thing, but a "bottle" may well be its "ketchup".
    const rivals = byName(this.objects, name) ? Object.keys(this.objects) : [];
    const texts = [...new Set([name, ...rivals].map(plain))];
    const scores: number[] = [];
    for (const proposal of proposals) {
      const fits = await this.matcher.match(new Cutout(frame, proposal).onWhite(), texts);
      if (fits.length !== texts.length || !fits.every((fit) => fit >= 0 && fit <= 1))
        throw new Error("The text matcher gave no score from 0 to 1 for a text. Run pawl models verify.");
      scores.push(fits[0] === Math.max(...fits) ? fits[0] : 0);
    }
    const matches = matchesOf(scores, found);
    const best = Math.max(...scores);
    if (matches.length > 0 || best < doubt) return matches;
    throw new Error(
      `Something may be ${JSON.stringify(name)}: its score is ${best.toPrecision(2)}, and choice.text.found is ${found}. ` +
        "Say more plainly what it looks like, or give its picture.",
    );
  }
}
