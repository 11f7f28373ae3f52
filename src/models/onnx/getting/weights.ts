// A folder of weights, as the hub has it.

import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { Refusal } from "../../../core/errors.js";
import { readJson } from "../../json-file.js";
import { FAMILIES, type Family, isFamily } from "../families.js";

/** Beside fetched weights: where they came from, and their checksums. */
export const ORIGIN = "pawl-origin.json";
export const ORIGIN_VERSION = 1;

/** Throws a `Refusal`. */
export function familyIn(folder: string): Family {
  const file = join(folder, "config.json");
  const step = "Name a folder that transformers saved, with config.json and model.safetensors.";
  if (!existsSync(file)) throw new Refusal("badModel", `There is no ${file}. ${step}`);
  const { model_type: family } = readJson(file, v.object({ model_type: v.string() }), step);
  if (isFamily(family)) return family;
  const known = Object.keys(FAMILIES).join(", ");
  throw new Refusal("badModel", `The model is a ${JSON.stringify(family.slice(0, 50))}. Pawl can run: ${known}.`);
}
