import type { Role } from "../vision/protocol.js";

const WEIGHTS = ["config.json", "preprocessor_config.json", "model.safetensors"];
const TOKENIZER = ["tokenizer.json", "tokenizer_config.json"];

interface Shape {
  readonly role: Role;
  /** What the export reads, and what it writes. */
  readonly reads: readonly string[];
  readonly writes: readonly string[];
}

/** The architectures that Pawl can run, by the `model_type` in their config.json. */
export const FAMILIES = {
  dinov2: { role: "embedder", reads: WEIGHTS, writes: ["image.onnx"] },
  siglip: {
    role: "textMatcher",
    reads: [...WEIGHTS, ...TOKENIZER, "spiece.model"],
    writes: ["image.onnx", "text.onnx", ...TOKENIZER],
  },
  detr: { role: "detector", reads: WEIGHTS, writes: ["detector.onnx"] },
  "grounding-dino": { role: "detector", reads: [...WEIGHTS, ...TOKENIZER], writes: ["detector.onnx", ...TOKENIZER] },
  sam: { role: "segmenter", reads: WEIGHTS, writes: ["encoder.onnx", "decoder.onnx"] },
} as const satisfies Record<string, Shape>;

export type Family = keyof typeof FAMILIES;

export const isFamily = (name: unknown): name is Family => typeof name === "string" && Object.hasOwn(FAMILIES, name);
