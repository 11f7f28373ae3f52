import { Refusal } from "../../core/errors.js";
import type { Calls, Hardware, Role } from "../vision/protocol.js";
import { TRIAL } from "../vision/trial.js";
import { detr } from "./detr.js";
import { dinov2 } from "./dinov2.js";
import { FAMILIES } from "./families.js";
import { groundingDino } from "./grounding-dino.js";
import { damageIn, type Manifest, readManifest } from "./manifest.js";
import { sam } from "./sam.js";
import { siglip } from "./siglip.js";

function open(folder: string, manifest: Manifest, on: Hardware): Promise<Calls[Role]> {
  switch (manifest.family) {
    case "dinov2":
      return dinov2(folder, manifest.settings, on);
    case "siglip":
      return siglip(folder, manifest.settings, on);
    case "detr":
      return detr(folder, manifest.settings, on);
    case "grounding-dino":
      return groundingDino(folder, manifest.settings, on);
    case "sam":
      return sam(folder, manifest.settings, on);
  }
}

/** Once every file has matched its checksum. Throws a `Refusal`. */
export async function soundManifest(folder: string): Promise<Manifest> {
  const manifest = readManifest(folder);
  const [damage] = await damageIn(folder, manifest.files);
  if (damage) throw new Refusal("badModel", `${damage} Copy the folder again, or run pawl models export.`);
  return manifest;
}

/** Blocks its thread, as does what it gives. Throws a `Refusal`. */
export async function loadModel(folder: string, on: Hardware): Promise<Calls[Role]> {
  const manifest = await soundManifest(folder);
  const call = await open(folder, manifest, on);
  // A GPU's first call builds its kernels, which can take minutes.
  if (on.provider !== "cpu") await Reflect.apply(call, null, TRIAL[FAMILIES[manifest.family].role]);
  return call;
}
