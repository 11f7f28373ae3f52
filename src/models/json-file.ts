// The JSON files that describe a model or a head.
import * as v from "valibot";
import { Refusal } from "../core/errors.js";
import { readUserText } from "../core/files.js";
import { unusable } from "../core/json.js";

const MAX_JSON_BYTES = 2 ** 20;

/** Throws a `Refusal` that ends with `step`. */
export function readJson<S extends v.GenericSchema>(file: string, schema: S, step: string): v.InferOutput<S> {
  const text = readUserText(file, MAX_JSON_BYTES);
  try {
    return v.parse(schema, JSON.parse(text), { abortEarly: true });
  } catch (error) {
    throw unusable("badModel", file, error, step);
  }
}

/** Throws a `Refusal`, which for an older file ends with `step`. */
export function requireVersion(file: string, version: number, step: string): void {
  const found = readJson(file, v.object({ version: v.number() }), step).version;
  if (found === version) return;
  const next = found > version ? "Upgrade Pawl." : step;
  throw new Refusal("badModel", `${file} is of version ${found}, and this Pawl reads ${version}. ${next}`);
}
