import { PROVIDERS } from "../../../models/vision/protocol.js";
import { isApiKey, isServerUrl } from "../../../models/wire/endpoint.js";
import { choice, integer, number, optional, path, secret, text } from "../fields.js";

const isPath = (value: string): boolean => /^\.{0,2}\//.test(value);

export const modelName = (doc: string, name: string) =>
  text({ doc: `${doc} A name or a folder.`, default: name, isPath });

const role = (example: string, deadlineSeconds: number) => ({
  model: optional(
    text({
      doc: `A [model](vision-models.md) by name, such as \`${example}\`, or its folder, starting with \`./\` or \`/\`.`,
      isPath,
    }),
  ),
  deadlineSeconds: number({
    doc: "The longest that one call takes by the wall clock, once its turn has come.",
    default: deadlineSeconds,
    min: 0.05,
    max: 3600,
  }),
});

const server = {
  url: secret(
    "A [server](vision-models.md#a-remote-detector-or-segmenter) in place of `model`.",
    "a URL such as http://localhost:8000/detect",
    (url) => isServerUrl(url, ["http", "https"]),
  ),
  apiKey: secret("Sent to that server as a bearer token, and never logged.", "text in ASCII without spaces", isApiKey),
  caFile: optional(path({ doc: "Certificates that are trusted for that server, in place of the usual authorities." })),
};

export const visionSection = {
  folder: optional(
    path({ doc: "Where `pawl models` keeps models. Without this, `$PAWL_MODELS` or `~/.local/share/pawl/models`." }),
  ),
  provider: choice({
    doc: "What runs the models. One that is absent is refused; Pawl never falls back to the CPU.",
    of: PROVIDERS,
    default: "cpu",
  }),
  device: integer({ doc: "Which GPU.", default: 0, min: 0, max: 63 }),
  threads: integer({ doc: "CPU threads for each model. Leave a core for the reflex.", default: 1, min: 1, max: 256 }),
  niceness: integer({
    doc: "How far the models give way to other work, as with `nice`. At 10 they get a tenth of a busy core.",
    default: 10,
    min: 0,
    max: 19,
  }),
  loadSeconds: number({ doc: "The longest wait for a model to load.", default: 300, min: 0.05, max: 86_400 }),
  embedder: role("dinov2-small", 20),
  textMatcher: role("siglip-base-patch16-224", 60),
  detector: { ...role("detr-resnet-50", 60), ...server },
  segmenter: { ...role("sam-vit-base", 300), ...server },
};
