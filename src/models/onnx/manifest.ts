// pawl-model.json: what an exported model is, where it came from, and the checksum of each file.

import { createHash } from "node:crypto";
import { createReadStream, statSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { Refusal } from "../../core/errors.js";
import { readJson, requireVersion } from "../json-file.js";
import { FAMILIES, type Family } from "./families.js";

export const MANIFEST = "pawl-model.json";
export const MANIFEST_VERSION = 1;

const whole = (min: number, max: number) => v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max));
const finite = v.pipe(v.number(), v.finite());
const positive = v.pipe(finite, v.gtValue(0));
const side = whole(1, 4096);
const text = { tokens: whole(1, 4096), padId: whole(0, 2 ** 31) };
const colours = v.object({
  mean: v.strictTuple([finite, finite, finite]),
  std: v.strictTuple([positive, positive, positive]),
});

const files = v.record(
  v.pipe(v.string(), v.regex(/^\w[\w.-]*$/, "Invalid name: a file must lie in the folder itself")),
  v.object({ bytes: whole(0, 2 ** 40), sha256: v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/)) }),
);

/** Without `repo`, the weights came from a folder. */
export const origin = v.object({ repo: v.optional(v.string()), revision: v.optional(v.string()), files });

const of = <F extends Family, E extends v.ObjectEntries>(family: F, settings: E) =>
  v.object({
    family: v.literal(family),
    version: v.literal(MANIFEST_VERSION),
    settings: v.object({ ...colours.entries, ...settings }),
    files,
    origin,
    exportedWith: v.record(v.string(), v.string()),
  });

export const manifestSchema = v.variant("family", [
  of("dinov2", { sidePixels: side }),
  of("siglip", { sidePixels: side, ...text, logitScale: positive, logitBias: finite }),
  of("detr", { shortSidePixels: side, longSidePixels: side, labels: v.array(v.string()) }),
  of("grounding-dino", { widthPixels: side, heightPixels: side, ...text }),
  of("sam", { sidePixels: side }),
]);

export type Manifest = v.InferOutput<typeof manifestSchema>;
export type Settings<F extends Family> = Extract<Manifest, { family: F }>["settings"];
export type Colours = v.InferOutput<typeof colours>;
export type Files = v.InferOutput<typeof files>;
export type Origin = v.InferOutput<typeof origin>;

export function readManifest(folder: string): Manifest {
  const [file, step] = [join(folder, MANIFEST), "Make the model again with pawl models export."];
  requireVersion(file, MANIFEST_VERSION, step);
  const manifest = readJson(file, manifestSchema, step);
  const unlisted = FAMILIES[manifest.family].writes.find((name) => !Object.hasOwn(manifest.files, name));
  if (unlisted) throw new Refusal("badModel", `${file} has no checksum for ${unlisted}. ${step}`);
  return manifest;
}

export async function fingerprint(file: string): Promise<Files[string]> {
  const hash = createHash("sha256");
  for await (const part of createReadStream(file, { highWaterMark: 2 ** 20 })) hash.update(part);
  return { bytes: statSync(file).size, sha256: hash.digest("hex") };
}

export async function fingerprints(folder: string, names: readonly string[]): Promise<Files> {
  return Object.fromEntries(
    await Promise.all(names.map(async (name) => [name, await fingerprint(join(folder, name))])),
  );
}

/** A sentence for each file that is absent or of the wrong size. It reads none of them. */
export function gapsIn(folder: string, expected: Files): string[] {
  return Object.entries(expected).flatMap(([name, { bytes }]) => {
    const file = join(folder, name);
    const found = statSync(file, { throwIfNoEntry: false });
    if (!found?.isFile()) return [`${file} is missing.`];
    return found.size === bytes ? [] : [`${file} has ${found.size} bytes, and should have ${bytes}.`];
  });
}

/** As `gapsIn`, and then by checksum. */
export async function damageIn(folder: string, expected: Files): Promise<string[]> {
  const gaps = gapsIn(folder, expected);
  if (gaps.length > 0) return gaps;
  const found = await fingerprints(folder, Object.keys(expected));
  return Object.keys(expected)
    .filter((name) => found[name]?.sha256 !== expected[name]?.sha256)
    .map((name) => `${join(folder, name)} does not match its checksum.`);
}
