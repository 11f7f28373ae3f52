import { messageOf } from "../../core/errors.js";
import type { Vec3 } from "../../core/geometry.js";
import type { Grounding, Located, OrientedBox, Proposal, Search } from "../../core/grounding.js";
import type { Cover } from "../../core/solids.js";
import { counted } from "../../core/words.js";
import { boxOfPlace, isSpatial, type Phrase, pick } from "../relations.js";
import { isOver, isOverSolid } from "./footprints.js";
import { type Failure, type FindingParts, SearchError, type Shown } from "./parts.js";
import { type Candidate, Sighting } from "./sighting.js";
import { boxOf, surroundingsOf } from "./surroundings.js";
import { MAX_CLUSTERS } from "./survey.js";
import { Words } from "./words.js";

type Query = Omit<Search, "notBefore">;
export type OnSight = (sighting: Sighting) => void;
type Seen = Pick<Located, "box" | "blob"> & { readonly candidate: Candidate };

const MAX_NAMED_OBJECTS = 32;
/** Things whose bottoms are within this of each other stand at one level. */
const LEVEL_METRES = 0.02;

const COVER_WORDS: Record<Cover, string> = {
  arm: "The arm hides room for a thing near %. Move it out of the camera's way",
  stranger: "Something large, in the air or at the picture's edge hides room for a thing near %. Take it away",
  thing: "Another thing hides room for a thing near %. Add a camera on the other side",
  place: "A place or a fixture hides room for a thing near %. Add a camera on the other side",
  noDepth: "There is no depth near %, where a thing could be. Look for glass, glare or a cover on the lens",
  outOfView: "No camera faces the table near %. Aim one there",
};

const spot = ([x, y]: Vec3): string => `x ${x.toFixed(2)}, y ${y.toFixed(2)}`;

/** A survey counts what earlier cameras saw too. */
function hiddenIn({ survey: { hidden } }: Sighting): SearchError | undefined {
  const advice = "or leave that out of the search area: perception.minMetres and maxMetres.";
  return hidden && new SearchError("hidden", `${COVER_WORDS[hidden.by].replace("%", spot(hidden.at))}, ${advice}`);
}

export const failure = (error: unknown): Failure => ({
  answer: "error",
  code: error instanceof SearchError ? error.code : "blind",
  why: messageOf(error),
});

/** The top of a stack first, and then the nearest to the base. */
function inTurn({ box: a }: Seen, { box: b }: Seen, floor: number): number {
  const level = ({ centre, halfMetres }: OrientedBox): number =>
    Math.round((centre[2] - halfMetres[2] - floor) / LEVEL_METRES);
  return level(b) - level(a) || Math.hypot(a.centre[0], a.centre[1]) - Math.hypot(b.centre[0], b.centre[1]);
}

/** Answers a search from frames that are at hand. Whether they are new, and from live cameras, is the caller's care. */
export class Grounder {
  readonly words: Words;

  constructor(readonly parts: FindingParts) {
    this.words = new Words(parts.things, parts.stages.chooser, parts.settings);
  }

  /** What the chooser would be given. */
  async proposals(view: Shown): Promise<readonly Proposal[]> {
    return (await this.#sight(view, {})).candidates;
  }

  /** The first view that shows the thing answers. For `none`, the views must show the area between them. Never rejects. */
  async ground(shown: Shown | readonly Shown[], query: Query, onSight?: OnSight): Promise<Grounding> {
    const { name, outside = [] } = query;
    const lack = [name ?? [], outside]
      .flat()
      .map((each) => this.words.lacks(each))
      .find(Boolean);
    if (lack) return { answer: "error", code: "unknownName", why: lack };
    if (name !== undefined && this.words.place(name))
      return {
        answer: "error",
        code: "unknownName",
        why: `${JSON.stringify(name)} is a place, which is stated and not found.`,
      };
    const sightings: Sighting[] = [];
    let failed: Failure | undefined;
    for (const view of [shown].flat()) {
      try {
        const sighting = await this.#sight(view, query, sightings.at(-1));
        onSight?.(sighting);
        const [thing, ...others] = await this.#locate(sighting, query);
        if (thing) return { answer: "found", observedAt: view.frame.observedAt, thing, others };
        sightings.push(sighting);
      } catch (error) {
        failed ??= failure(error);
      }
    }
    return failed ?? this.#nothing(sightings, query);
  }

  #sight(view: Shown, { name, outside = [] }: Query, earlier?: Sighting): Promise<Sighting> {
    const { parts, words } = this;
    const { tableHeightMetres } = parts.settings.workspace;
    const skipped = outside.flatMap((each) => boxOf(words.place(each) ?? {}, view, tableHeightMetres) ?? []);
    const noun = name && words.parse(name).noun;
    // "None left" ends a job, so a tall bin must not hide the last thing.
    const placesHide = parts.settings.thingsHide || noun === undefined || words.isAnything(noun);
    const around = surroundingsOf(parts, view, { skipped, soughtMetres: words.smallest(noun), placesHide });
    return Sighting.of(parts, view, around, earlier?.survey.room);
  }

  async #locate(sighting: Sighting, { name, outside = [], wholeKind }: Query): Promise<Located[]> {
    const holders: OrientedBox[] = [];
    for (const each of outside) holders.push(await this.#anchor(sighting, each));
    const counts = ({ centre }: OrientedBox): boolean => !holders.some((holder) => isOverSolid(holder, centre));
    const phrase = this.words.parse(name ?? "anything");
    const anything = name === undefined || this.words.isAnything(phrase.noun);
    const seen = await this.#fitting(sighting, phrase, anything, counts, wholeKind);
    const names = anything && seen.length > 0 ? await this.#names(sighting) : undefined;
    const { frame } = sighting.view;
    return seen.map(({ box, blob, candidate }) => ({ name: names ? names.get(candidate) : name, box, frame, blob }));
  }

  async #fitting(
    sighting: Sighting,
    phrase: Phrase,
    anything: boolean,
    counts: (box: OrientedBox) => boolean,
    wholeKind = false,
  ): Promise<Seen[]> {
    const nouns = wholeKind || isSpatial(phrase) ? this.words.kind(phrase.noun) : [phrase.noun];
    const chosen = new Set(anything ? sighting.candidates : []);
    for (const noun of anything ? [] : nouns)
      for (const { candidate } of await sighting.choose(noun)) chosen.add(candidate);
    const all: Seen[] = [];
    for (const candidate of chosen) {
      // What depth has placed already need not wait for a mask.
      const measured = candidate.solid && !counts(candidate.solid) ? undefined : await sighting.measure(candidate);
      if (measured && counts(measured.box)) all.push({ ...measured, candidate });
    }
    if (anything) all.sort((a, b) => inTurn(a, b, sighting.survey.floorMetres));
    const meant = isSpatial(phrase) && all.length > 0 ? await this.#settled(sighting, phrase, all) : all;
    const whole = meant.filter(({ candidate }) => !candidate.cluster?.cut);
    const [first] = meant;
    if (first && whole.length === 0) {
      const why = `Something near ${spot(first.box.centre)} is partly behind the arm, a stranger or the picture's edge, so it cannot be measured.`;
      throw new SearchError("hidden", why);
    }
    return whole;
  }

  async #settled(sighting: Sighting, phrase: Phrase, all: readonly Seen[]): Promise<Seen[]> {
    const anchors: OrientedBox[] = [];
    for (const anchor of phrase.where?.anchors ?? []) anchors.push(await this.#anchor(sighting, anchor));
    const choice = pick(
      phrase,
      all.map(({ box }) => box),
      anchors,
      this.parts.settings.relations,
    );
    if (choice.answer === "ambiguous") throw new SearchError("ambiguous", choice.why);
    // Which is the leftmost, or the nearest, depends on all of them being seen.
    const compares = phrase.side !== undefined || phrase.where?.relation === "nearest";
    // A whole workspace is never in clear view, so hidden room counts only in a stated search area.
    const doubt = this.#unasked([sighting]) ?? (sighting.around.wholeArea ? hiddenIn(sighting) : undefined);
    if (compares && doubt) throw doubt;
    return all.filter((_, index) => choice.answer === "found" && choice.index === index);
  }

  /** The one place or thing that another is named by. */
  async #anchor(sighting: Sighting, name: string): Promise<OrientedBox> {
    const quoted = JSON.stringify(name);
    const place = this.words.place(name);
    if (place) {
      const box = boxOf(place, sighting.view, this.parts.settings.workspace.tableHeightMetres);
      if (box) return boxOfPlace(box);
      throw new SearchError(
        "unknownName",
        `${quoted} is not drawn on the table of camera "${sighting.view.frame.camera}". State its corners.`,
      );
    }
    const phrase = this.words.parse(name);
    const [only, another] = await this.#fitting(sighting, phrase, this.words.isAnything(phrase.noun), () => true);
    if (only === undefined)
      throw new SearchError("hidden", `${quoted} is not in view, and the search depends on where it is.`);
    if (another) throw new SearchError("ambiguous", `More than one thing fits ${quoted}. Say which.`);
    return only.box;
  }

  /** Each thing's likeliest name in the cell file. A chooser that fails leaves it found, and nameless. */
  async #names(sighting: Sighting): Promise<Map<Candidate, string>> {
    const { things, stages, settings } = this.parts;
    const known = settings.names ? Object.keys(things.appearances).filter((name) => stages.chooser.knows(name)) : [];
    const votes = [];
    for (const name of known.slice(0, MAX_NAMED_OBJECTS))
      votes.push(...(await sighting.choose(name).catch(() => [])).map((match) => ({ ...match, name })));
    return new Map(votes.sort((a, b) => a.score - b.score).map(({ candidate, name }) => [candidate, name]));
  }

  /** Why these views show a thing that the chooser has not been asked about. */
  #unasked(sightings: readonly Sighting[], skips: (centre: Vec3) => boolean = () => false): SearchError | undefined {
    const [missed] = sightings.flatMap(({ missed }) => missed).filter(({ solid }) => !skips(solid.centre));
    if (missed) {
      const why = `The detector passed over a thing that depth shows near ${spot(missed.solid.centre)}.`;
      return new SearchError(
        "modelFailed",
        `${why} Lower perception.boxThreshold, or set perception.proposals to depth.`,
      );
    }
    const crowded = `There are more than ${MAX_CLUSTERS} things. Clear some, or make the search area smaller.`;
    return sightings.some(({ survey }) => survey.crowded) ? new SearchError("hidden", crowded) : undefined;
  }

  #nothing(sightings: readonly Sighting[], { name, outside = [] }: Query): Grounding {
    const [first] = sightings;
    if (first === undefined) return { answer: "error", code: "blind", why: "There is no frame to look at." };
    const skips = (centre: Vec3): boolean => first.around.skipped.some((box) => isOver(box, centre));
    const doubt = this.#unasked(sightings, skips) ?? hiddenIn(sightings.at(-1) ?? first);
    if (doubt) return failure(doubt);
    const what = name === undefined ? "nothing stands there" : `nothing there is ${JSON.stringify(name)}`;
    const but = outside.length > 0 ? ` outside the ${outside.join(" and the ")}` : "";
    const why = `The search area is in clear view, and ${what}${but} (${counted(first.candidates.length, "thing")} in view).`;
    return { answer: "none", observedAt: Math.min(...sightings.map(({ view }) => view.frame.observedAt)), why };
  }
}
