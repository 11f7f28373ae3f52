// What lists the demonstrations in one episode's folder. Each has a folder of its own, named by its place in the list.
import { join } from "node:path";
import * as v from "valibot";
import { readVersioned, writeWhole } from "../files.js";

const VERSION = 1;
const FILE = "demonstrations.json";

const schema = v.object({
  episode: v.string(),
  layout: v.object({
    fps: v.number(),
    images: v.record(v.string(), v.array(v.number())),
    state: v.array(v.string()),
    action: v.array(v.string()),
    conventions: v.unknown(),
  }),
  /** Times are seconds from the recording's start. */
  demonstrations: v.array(v.object({ task: v.string(), frames: v.number(), from: v.number(), until: v.number() })),
});
export type Index = v.InferOutput<typeof schema>;

export function writeIndex(folder: string, index: Index): void {
  writeWhole(join(folder, FILE), [JSON.stringify({ version: VERSION, ...index })]);
}

/** Throws a `Refusal`. */
export const readIndex = (folder: string): Index =>
  readVersioned(join(folder, FILE), VERSION, schema, "Delete that folder, and collect again.");
