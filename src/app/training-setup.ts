// Gets what `pawl train head` needs and does not find: a Python with PyTorch, and the two encoders.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { exportModel } from "../models/onnx/getting/export.js";
import { fetchWeights } from "../models/onnx/getting/fetch.js";
import { type Job, Python } from "../models/onnx/getting/python.js";
import { MANIFEST } from "../models/onnx/manifest.js";
import { Store } from "../models/onnx/store.js";
import type { Config } from "./config/schema.js";

/** A Python that the user names is never changed. Throws a `Refusal`. */
export async function setUpTraining(
  { head, vision }: Config,
  stated: string | undefined,
  show: (text: string) => void,
): Promise<Python> {
  const store = new Store(vision.folder);
  const absent = [head.imageEncoder, head.textEncoder]
    .map((name) => store.place(name))
    .flatMap(({ repo, weights, ...place }) =>
      repo && weights && !existsSync(join(place.folder, MANIFEST)) ? [{ ...place, repo, weights }] : [],
    );
  const jobs: Job[] = absent.length > 0 ? ["train", "fetch", "export"] : ["train"];
  let python = new Python(stated ?? "python3", show);
  if (stated === undefined && (await python.lacks(jobs)).length > 0)
    python = await python.environmentFor(jobs, join(store.folder, ".python"));
  await python.require(...jobs);
  for (const place of absent) {
    show(`Getting ${place.name}\n`);
    await fetchWeights(place, undefined, python);
    await exportModel(place, place.weights, python);
  }
  return python;
}
