import { Refusal } from "../../core/errors.js";
import type { Outcome } from "../../core/progress.js";
import { albumOf } from "./album.js";
import { Digest, type Span, WHOLE } from "./digest.js";
import { seconds } from "./lines.js";
import { lacksOf, savePage, stemOf } from "./page.js";
import { leftOutOf, reportPage } from "./report-page.js";
import { select } from "./selection.js";
import { openSource } from "./source.js";

export interface Summary {
  readonly recording: string;
  /** Null where the recording has none. */
  readonly task: string | null;
  readonly outcome: Outcome | null;
  readonly cause: { readonly code: string; readonly message: string } | null;
  readonly seconds: number;
  /** What the recording lacks, in sentences. */
  readonly missing: readonly string[];
}

export interface ReportResult extends Summary {
  /** The page's path. */
  readonly report: string;
  /** What the page lacks of the recording, in sentences. */
  readonly leftOut: readonly string[];
}

export function summaryOf(digest: Digest): Summary {
  return {
    recording: digest.source.file,
    task: digest.task?.instruction ?? null,
    outcome: digest.result?.outcome ?? null,
    cause: digest.result?.cause ?? null,
    seconds: +digest.seconds.toFixed(3),
    missing: lacksOf(digest),
  };
}

/** Draws a recording as a new page in the folder. Throws a `Refusal`. */
export async function writeReport(file: string, folder: string, span: Span = WHOLE): Promise<ReportResult> {
  if (!(span.from >= 0 && span.from < span.until))
    throw new Refusal("badUsage", "--from must be at least 0, and less than --until. Both are in seconds.");
  const source = await openSource(file);
  const digest = await Digest.read(source, span);
  if (span.from > digest.seconds)
    throw new Refusal("badUsage", `${file} lasts ${seconds(digest.seconds)}. Give a smaller --from.`);
  const selection = select(digest);
  const album = await albumOf(source, [...selection.pictured, ...digest.calls.sample, ...digest.requests.kept]);
  return {
    report: await savePage(folder, stemOf(file), reportPage(digest, selection, album)),
    ...summaryOf(digest),
    leftOut: leftOutOf(digest, selection),
  };
}
