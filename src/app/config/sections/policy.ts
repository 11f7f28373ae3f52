import { isApiKey, isServerUrl } from "../../../models/openpi/client.js";
import { isPresetFile } from "../../../models/preset.js";
import { Leaf, number, numbers, optional, text } from "../fields.js";

export const policy = {
  preset: text({
    doc: "A preset that comes with Pawl, or the path of a preset's YAML file. A real cell refuses a stand-in.",
    default: "stand-in",
    isPath: isPresetFile,
  }),
  url: optional(
    new Leaf<string>({
      doc: "The openpi server. The embedded cell serves its own stand-in without one.",
      expects: "a URL such as ws://localhost:8000",
      accepts: (value) => typeof value === "string" && isServerUrl(value),
      sensitive: true,
    }),
  ),
  apiKey: optional(
    new Leaf<string>({
      doc: "Sent to the server in the Authorization header, and never logged.",
      expects: "text in ASCII without spaces",
      accepts: (value) => typeof value === "string" && isApiKey(value),
      sensitive: true,
    }),
  ),
  prompt: optional(text({ doc: "Sent to the policy word for word, whatever the subgoal." })),
  startJointsRad: optional(numbers({ doc: "The start pose, in place of the preset's.", min: -10, max: 10 })),
  deadlineSeconds: number({
    doc: "The longest wait for a chunk; at most `limits.chunkAgeSeconds`.",
    default: 1.5,
    min: 0.02,
    max: 120,
  }),
  warmUpSeconds: number({
    doc: "The longest wait for the first chunk, which a server may spend compiling its model.",
    default: 60,
    min: 0.02,
    max: 1800,
  }),
};
