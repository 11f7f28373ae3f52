import type { Clock } from "../../core/clock.js";
import type { PlainFrame } from "../../core/frames.js";
import type { Chooser, Match, Proposal } from "../../core/grounding.js";
import { byName } from "../../core/names.js";
import type { Embedder } from "../../core/vision.js";
import { Cutout } from "./cutout.js";
import { matchesOf, type Thresholds } from "./matches.js";
import { Portrait } from "./portrait.js";
import { type Pictured, picturesOf, readReference } from "./reference-file.js";

/** Two objects whose likenesses to one proposal are this close cannot be told apart in it. */
const TIE = 0.02;
/** Unlike things seldom agree this well in colour. */
const SAME_COLOURS = 0.9;

/** Chooses the proposals that look like an object's reference pictures, and more like those than any other's. */
export class PictureChooser implements Chooser {
  readonly label = "picture";
  readonly #references = new WeakMap<Pictured, readonly Portrait[]>();
  readonly #seen = new WeakMap<PlainFrame, WeakMap<Proposal, Portrait>>();

  /** @param objects are read at each search, since an operator may name more. */
  constructor(
    private readonly embedder: Embedder,
    private readonly objects: Readonly<Record<string, Pictured>>,
    private readonly clock: Pick<Clock, "job">,
    private readonly thresholds: Thresholds,
  ) {}

  knows(name: string): boolean {
    return byName(this.objects, name)?.picture !== undefined;
  }

  async choose(name: string, frame: PlainFrame, proposals: readonly Proposal[]): Promise<readonly Match[]> {
    const { found, doubt } = this.thresholds;
    const object = byName(this.objects, name);
    const quoted = JSON.stringify(name);
    if (object?.picture === undefined) throw new Error(`${quoted} has no picture. Give it one under objects.`);
    const own = await this.#referencesOf(object);
    const scores: number[] = [];
    let unsure: string | undefined;
    for (const proposal of proposals) {
      const seen = this.#portraitOf(frame, proposal);
      const score = await seen.likeness(own, doubt);
      // A plain thing that has turned keeps only its colours, and that is no ground for `none`.
      const near = score >= doubt || seen.colourLikeness(own) >= SAME_COLOURS;
      const rival = near ? await this.#rival(seen, object, score - TIE) : undefined;
      scores.push(rival ? 0 : score);
      if (!near || (rival && rival.score > score + TIE)) continue;
      unsure ??= rival
        ? `looks as much like ${JSON.stringify(rival.name)} as like ${quoted}. Give pictures that show how they differ`
        : `may be ${quoted}: its likeness is ${score.toFixed(2)}, and choice.picture.found is ${found}. ` +
          "If it is, add this view to its otherPictures; if not, give that thing a picture of its own";
    }
    const matches = matchesOf(scores, found);
    if (matches.length === 0 && unsure) throw new Error(`Something ${unsure}.`);
    return matches;
  }

  /** The other object that it is most like, if that likeness reaches `least`. */
  async #rival(seen: Portrait, sought: Pictured, least: number): Promise<{ name: string; score: number } | undefined> {
    let rival: { name: string; score: number } | undefined;
    for (const [name, object] of Object.entries(this.objects)) {
      if (object === sought || object.picture === undefined) continue;
      const floor = rival?.score ?? least;
      const score = await seen.likeness(await this.#referencesOf(object), floor);
      if (score >= floor) rival = { name, score };
    }
    return rival;
  }

  async #referencesOf(object: Pictured): Promise<readonly Portrait[]> {
    const known = this.#references.get(object);
    if (known) return known;
    const portraits: Portrait[] = [];
    for (const file of picturesOf(object)) {
      const read = readReference(file).then((picture) => Portrait.allIn(picture, this.embedder));
      portraits.push(...(await this.clock.job("pixels", read)));
    }
    this.#references.set(object, portraits);
    return portraits;
  }

  /** A search for anything asks for each name in turn, about the same proposals. */
  #portraitOf(frame: PlainFrame, proposal: Proposal): Portrait {
    const portraits = this.#seen.get(frame) ?? new WeakMap<Proposal, Portrait>();
    const portrait = portraits.get(proposal) ?? new Portrait(new Cutout(frame, proposal), this.embedder);
    this.#seen.set(frame, portraits.set(proposal, portrait));
    return portrait;
  }
}
