import { printable } from "../../core/words.js";
import { albumOf } from "./album.js";
import { type Change, compare, type Side } from "./comparison.js";
import type { Pair } from "./decisions.js";
import { diffPage } from "./diff-page.js";
import { diffText } from "./diff-text.js";
import type { Moment, MomentOf } from "./digest.js";
import { lineOf } from "./lines.js";
import type { Motion } from "./motion.js";
import { savePage, stemOf } from "./page.js";
import { type Summary, summaryOf } from "./report.js";

interface Event {
  readonly at: number;
  readonly type: Moment["type"];
  readonly text: string;
  readonly detail: string | undefined;
  readonly claims: MomentOf<"verdict">["claims"] | undefined;
}

type Events = Readonly<Record<Side, Event | null>>;

export interface DiffResult extends Readonly<Record<Side, Summary>> {
  readonly identical: boolean;
  /** How many decisions the runs have in common before any parting. */
  readonly shared: number;
  readonly parting: (Events & { readonly afterGap: boolean; readonly node: string | undefined }) | null;
  readonly motion: Motion;
  readonly settings: readonly Change[];
  readonly rows: readonly (Events & Pick<Pair, "relation">)[];
  /** The page's path. */
  readonly report: string;
}

function eventOf(moment: Moment | undefined): Event | null {
  if (moment === undefined) return null;
  const { text, detail } = lineOf(moment);
  const claims = moment.type === "verdict" ? moment.claims : undefined;
  return { at: +moment.at.toFixed(3), type: moment.type, text, detail, claims };
}

/** Compares two recordings, and draws them as a new page in the folder. Throws a `Refusal`. */
export async function writeDiff(
  fileA: string,
  fileB: string,
  folder: string,
  apartMetres: number,
): Promise<{ result: DiffResult; text: string }> {
  const comparison = await compare(fileA, fileB, apartMetres);
  const { runs, identical, shared, parting, afterGap, node, motion, changes, pairs } = comparison;
  const album = (side: Side) => albumOf(runs[side].source, [parting?.[side] ?? []].flat());
  const markup = diffPage(comparison, { a: await album("a"), b: await album("b") });
  const report = await savePage(folder, `${stemOf(fileA)}-vs-${stemOf(fileB)}`, markup);
  const result = {
    identical,
    a: summaryOf(runs.a),
    b: summaryOf(runs.b),
    shared,
    parting: parting ? { a: eventOf(parting.a), b: eventOf(parting.b), afterGap, node } : null,
    motion,
    settings: changes,
    rows: pairs.map(({ relation, a, b }) => ({ relation, a: eventOf(a), b: eventOf(b) })),
    report,
  };
  return { result, text: `${diffText(comparison)}\n${printable(report)}` };
}
