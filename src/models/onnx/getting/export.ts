import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as v from "valibot";
import { Refusal } from "../../../core/errors.js";
import { readJson } from "../../json-file.js";
import { FAMILIES } from "../families.js";
import { damageIn, fingerprints, MANIFEST, MANIFEST_VERSION, type Origin, origin, readManifest } from "../manifest.js";
import type { Place } from "../store.js";
import type { Python } from "./python.js";
import { familyIn, ORIGIN, ORIGIN_VERSION } from "./weights.js";

const originFile = v.object({ version: v.literal(ORIGIN_VERSION), ...origin.entries });

/** A listed name must not come to mean other weights by a slip. */
async function originOf({ name, listed }: Place, source: string, reads: readonly string[]): Promise<Origin> {
  const record = join(source, ORIGIN);
  const fetched = existsSync(record) ? readJson(record, originFile, "Fetch the model again.") : undefined;
  const known = listed && fetched?.repo !== listed.repo ? listed : fetched;
  if (!known) return { files: await fingerprints(source, reads) };
  const [damage] = await damageIn(source, known.files);
  if (damage) throw new Refusal("badChecksum", `${damage} Fetch ${name} again, or export it under another name.`);
  return { repo: known.repo, revision: known.revision, files: known.files };
}

/** The export takes the folder's place, so it must hold nothing but an earlier one. */
export function checkReplaceable(folder: string): void {
  if (!existsSync(folder)) return;
  const ours: string[] = [MANIFEST, ...Object.values(FAMILIES).flatMap(({ writes }) => writes)];
  const entries = readdirSync(folder);
  const other = entries.includes(MANIFEST) ? entries.find((name) => !ours.includes(name)) : entries[0];
  if (other === undefined) return;
  throw new Refusal("folderInUse", `${folder} holds ${other}, which an export would delete. Name an empty folder.`);
}

/** An earlier export stays until the new one is whole. Throws a `Refusal`. */
export async function exportModel(place: Place, source: string, python: Python): Promise<void> {
  const family = familyIn(source);
  const { reads, writes } = FAMILIES[family];
  const absent = reads.filter((name) => !existsSync(join(source, name)));
  if (absent.length > 0) {
    const step = "Weights must be one safetensors file. Copy the rest from the model that these were tuned from.";
    throw new Refusal("badModel", `${source} lacks ${absent.join(" and ")}. ${step}`);
  }
  checkReplaceable(place.folder);
  const from = await originOf(place, source, reads);
  await python.require("export");
  const draft = join(dirname(place.folder), `.${basename(place.folder)}.${process.pid}.part`);
  mkdirSync(draft, { recursive: true });
  try {
    await python.run(
      "export",
      [family, source, draft],
      "docs/vision-models.md lists the versions that are known to work.",
    );
    const report = join(draft, "export.json");
    const made = JSON.parse(readFileSync(report, "utf8"));
    rmSync(report);
    const manifest = {
      version: MANIFEST_VERSION,
      family,
      ...made,
      files: await fingerprints(draft, writes),
      origin: from,
    };
    writeFileSync(join(draft, MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`);
    readManifest(draft);
    rmSync(place.folder, { recursive: true, force: true });
    renameSync(draft, place.folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
