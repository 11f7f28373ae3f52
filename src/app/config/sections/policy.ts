import { isPresetFile } from "../../../models/preset.js";
import { isApiKey, isServerUrl } from "../../../models/wire/endpoint.js";
import { number, numbers, optional, path, secret, text } from "../fields.js";

export const policy = {
  preset: text({
    doc: "A preset that comes with Pawl, or the path of a preset's YAML file. A real cell refuses a stand-in.",
    default: "stand-in",
    isPath: isPresetFile,
  }),
  url: secret(
    "The policy's server: ws, wss, http, https or tcp, as the preset's protocol needs. Without one, Pawl runs the preset's start command, or the embedded cell serves its stand-in.",
    "a URL such as ws://localhost:8000",
    isServerUrl,
  ),
  apiKey: secret(
    "Sent to the server in the Authorization header, or as GR00T's api_token, and never logged.",
    "text in ASCII without spaces",
    isApiKey,
  ),
  caFile: optional(path({ doc: "PEM certificates to trust for wss and https, in place of the usual authorities." })),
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
