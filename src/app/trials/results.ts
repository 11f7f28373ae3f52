// An episode's result, as its file holds it and as a suite's command writes it.
import * as v from "valibot";
import type { EpisodeResult } from "../../trials/episode.js";

const count = v.pipe(v.number(), v.integer(), v.minValue(0));

export const outcome = v.picklist(["achieved", "needs_person", "unverified", "stopped"]);
/** It becomes a link, so it must stay a name within the row's folder. */
export const pageName = v.optional(v.pipe(v.string(), v.regex(/^\d[\w.-]*\.html$/)));

export const episodeResult: v.GenericSchema<unknown, EpisodeResult> = v.lazy((stated) =>
  "error" in Object(stated)
    ? v.object({ error: v.string(), report: pageName })
    : v.object({
        outcome,
        seconds: v.number(),
        count: v.optional(count),
        why: v.optional(v.string()),
        assisted: v.optional(v.boolean()),
        score: v.object({
          success: v.nullable(v.boolean()),
          disturbed: v.boolean(),
          advances: count,
          falseAdvances: count,
          falseHolds: count,
          limitViolations: count,
          firstViolation: v.optional(v.string()),
          placed: v.optional(count),
          unnoticedSlips: v.optional(count),
          goalSeconds: v.optional(v.number()),
          slipLatencySeconds: v.optional(v.number()),
        }),
        report: pageName,
      }),
);
