// Which looks a head learns from, and how they are split.
import { join } from "node:path";
import type { Effect } from "../../core/effects.js";
import { Refusal } from "../../core/errors.js";
import type { Camera } from "../../core/frames.js";
import { Random } from "../../core/random.js";
import type { Pair } from "../../evidence/head/stills.js";
import { MAX_CAMERAS } from "../../models/head/card.js";
import { effectOf, type Label, type StoredLook } from "../looks/look.js";
import type { LookSet } from "../looks/set.js";

export const FOLDS = 5;
/** Their features take about 1 MB each on disk, and a fifth of that in memory. */
const MAX_LOOKS = 20_000;
const MIN_EACH_WAY = 10;

export type HeadCamera = Pick<Camera, "name" | "mount">;

export interface Example {
  readonly set: LookSet;
  readonly look: StoredLook;
  readonly effect: Effect;
  /** Of files. */
  readonly views: readonly Pair<string>[];
  readonly label: Label | undefined;
}

/** The gate does not look at a grasp or a placement until the fingers have moved. */
const wouldBeAsked = ({ moment, deed }: StoredLook): boolean => deed || moment !== "underway";

/** Those that were in sight in most looks. Throws a `Refusal`. */
export function camerasOf(sets: readonly LookSet[], chosen?: readonly string[]): HeadCamera[] {
  const looks = sets.flatMap((set) => set.looks);
  const seen = new Map<string, HeadCamera & { looks: number }>();
  for (const { camera: name, mount } of looks.flatMap(({ views }) => views))
    seen.set(name, { name, mount, looks: (seen.get(name)?.looks ?? 0) + 1 });
  const names = chosen ?? [...seen.values()].filter((each) => 2 * each.looks > looks.length).map(({ name }) => name);
  const cameras = names.flatMap((name) => seen.get(name) ?? []).map(({ name, mount }) => ({ name, mount }));
  if (cameras.length === names.length && names.length > 0 && names.length <= MAX_CAMERAS) return cameras;
  const known = [...seen.keys()].join(", ") || "none";
  throw new Refusal("badUsage", `Give --cameras 1 to ${MAX_CAMERAS} of the cameras in the looks: ${known}.`);
}

/** The looks that a head with these cameras would be asked about. */
export function examplesOf(sets: readonly LookSet[], cameras: readonly HeadCamera[]): Example[] {
  // An episode that two sets hold must not count twice.
  const ids = new Set<string>();
  return sets.flatMap((set) =>
    set.looks.filter(wouldBeAsked).flatMap((look) => {
      if (ids.has(look.id)) return [];
      ids.add(look.id);
      const views = cameras
        .flatMap(({ name, mount }) => look.views.find((view) => view.camera === name && view.mount === mount) ?? [])
        .map(({ mount, box, before, after }) => ({
          mount,
          box,
          before: join(set.folder, before),
          after: join(set.folder, after),
        }));
      return views.length === cameras.length
        ? [{ set, look, effect: effectOf(look), views, label: set.labelOf(look) }]
        : [];
    }),
  );
}

/** A fold for each. Looks of one episode are too much alike to test one another. Throws a `Refusal` for too few. */
export function foldsOf(examples: readonly Example[], seed: number): number[] {
  if (examples.length > MAX_LOOKS)
    throw new Refusal(
      "tooManyLooks",
      `There are ${examples.length} looks, and the limit is ${MAX_LOOKS}. Name fewer sets.`,
    );
  const labelled = examples.filter(({ label }) => label);
  const sizes = new Map<string, number>();
  for (const { look } of labelled) sizes.set(look.group, (sizes.get(look.group) ?? 0) + 1);
  const yes = labelled.filter(({ label }) => label?.isSo).length;
  if (sizes.size < FOLDS || Math.min(yes, labelled.length - yes) < MIN_EACH_WAY) {
    const found = `There are ${yes} true and ${labelled.length - yes} false looks, from ${sizes.size} episodes.`;
    const least = `A head needs ${MIN_EACH_WAY} of each from ${FOLDS} episodes, and about 500 to be of use.`;
    throw new Refusal("tooFewLooks", `${found} ${least} Add some with pawl collect, or label some with pawl label.`);
  }
  const draw = (group: string): number => new Random(seed, group).next();
  const totals = Array.from({ length: FOLDS }, () => 0);
  const folds = new Map<string, number>();
  // The largest first, each to the fold that is smallest so far.
  for (const [group, size] of [...sizes].sort(([a, m], [b, n]) => n - m || draw(a) - draw(b))) {
    const fold = totals.indexOf(Math.min(...totals));
    folds.set(group, fold);
    totals[fold] = (totals[fold] as number) + size;
  }
  return examples.map(({ look }) => folds.get(look.group) ?? 0);
}
