import { EFFECT_KINDS } from "../../../core/effects.js";
import { number, optional, path } from "../fields.js";
import { kinds } from "./verifier.js";
import { modelName } from "./vision.js";

export const head = {
  model: optional(path({ doc: "The folder of a [head](learning.md) that `pawl train head` wrote." })),
  imageEncoder: modelName("The DINOv2 that it reads pictures with.", "dinov2-small"),
  textEncoder: modelName("The SigLIP that it reads names with.", "siglip-base-patch16-224"),
  confirms: kinds("The effects that it may confirm, if its card allows. Others it may only veto.", EFFECT_KINDS),
  deadlineSeconds: number({ doc: "How long a look waits for it.", default: 1.2, min: 0.05, max: 1.4 }),
};
