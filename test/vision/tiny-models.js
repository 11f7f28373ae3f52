// Stand-ins for real models: ONNX graphs of a few nodes, written field by field as onnx.proto numbers them.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fingerprints, MANIFEST } from "#pawl/models/onnx/manifest.js";

const [FLOAT, INT64, BOOL] = [1, 7, 9];

const varint = (n) => (n < 128 ? [n] : [(n % 128) + 128, ...varint(Math.floor(n / 128))]);

/** From pairs of a field's number and its value: a whole number, a text or bytes. */
function message(...fields) {
  const parts = fields.map(([field, value]) => {
    if (typeof value === "number") return [...varint(8 * field), ...varint(value)];
    const bytes = Buffer.from(value);
    return [...varint(8 * field + 2), ...varint(bytes.length), ...bytes];
  });
  return Buffer.from(parts.flat());
}

const each = (field, values) => values.map((value) => [field, value]);
const typed = (name) => message([1, name], [2, message([1, message([1, FLOAT])])]);
const scalar = (name, type) => message([1, name], [2, message([1, message([1, type], [2, ""])])]);
const attribute = ([name, value]) =>
  typeof value === "number" ? message([1, name], [3, value], [20, 2]) : message([1, name], [6, value], [20, 5]);
const node = (operator, inputs, output, attributes = {}) =>
  message(...each(1, inputs), [2, output], [4, operator], ...each(5, Object.entries(attributes).map(attribute)));

function constant(name, dims, values, type = FLOAT) {
  const { buffer } = type === FLOAT ? Float32Array.from(values) : BigInt64Array.from(values, BigInt);
  return message(...each(1, dims), [2, type], [8, name], [9, buffer]);
}

const graph = (inputs, outputs, nodes, constants = []) =>
  message(...each(1, nodes), [2, "tiny"], ...each(5, constants), ...each(11, inputs), ...each(12, outputs));
const model = (...parts) => message([1, 8], [7, graph(...parts)], [8, message([2, 18])]);

/** Gives the same outputs whatever it is shown. */
const fixed = (inputs, outputs) =>
  model(
    inputs.map((name) => typed(name)),
    Object.keys(outputs).map((name) => typed(name)),
    Object.keys(outputs).map((name) => node("Identity", [`${name}.value`], name)),
    Object.entries(outputs).map(([name, [dims, values]]) => constant(`${name}.value`, dims, values)),
  );

const idleStep = graph(
  [scalar("step", INT64), scalar("go", BOOL), typed("before")],
  [scalar("again", BOOL), typed("after")],
  [node("Identity", ["go"], "again"), node("Identity", ["before"], "after")],
);

/** Embeds a picture as its mean colour. For a white one, it first loops for days. */
const meanColour = model(
  [typed("pixels")],
  [typed("tokens")],
  [
    node("ReduceMin", ["pixels"], "least", { keepdims: 0 }),
    node("Mul", ["least", "many"], "share"),
    node("Cast", ["share"], "steps", { to: INT64 }),
    node("GlobalAveragePool", ["pixels"], "mean"),
    node("Floor", ["least"], "isWhite"),
    node("Cast", ["isWhite"], "go", { to: BOOL }),
    node("Loop", ["steps", "go", "mean"], "waited", { body: idleStep }),
    node("Reshape", ["waited", "shape"], "token"),
    node("Concat", ["token", "token"], "tokens", { axis: 1 }),
  ],
  [constant("many", [], [1e12]), constant("shape", [3], [1, 1, 3], INT64)],
);

const detr = (logits) => ({
  family: "detr",
  settings: { shortSidePixels: 8, longSidePixels: 16, labels: ["cup", "bowl"] },
  graphs: {
    "detector.onnx": fixed(["pixels"], {
      logits: [[1, 3, 3], logits],
      boxes: [
        [1, 3, 4],
        [0.25, 0.25, 0.5, 0.5, 0.5, 0.5, 1, 1, 1, 0.75, 0.5, 0.5],
      ],
    }),
  },
});

export const TINY = {
  colour: { family: "dinov2", settings: { sidePixels: 4 }, graphs: { "image.onnx": meanColour } },
  words: {
    family: "siglip",
    settings: { sidePixels: 4, tokens: 16, padId: 0, logitScale: 1, logitBias: 0 },
    graphs: {
      "image.onnx": fixed(["pixels"], {
        vector: [
          [1, 2],
          [1, 0],
        ],
      }),
      "text.onnx": model(
        [message([1, "ids"], [2, message([1, message([1, INT64])])])],
        [typed("vector")],
        [node("Cast", ["ids"], "vector", { to: FLOAT })],
      ),
      "tokenizer.json": JSON.stringify({
        added_tokens: [],
        normalizer: null,
        pre_tokenizer: { type: "BertPreTokenizer" },
        post_processor: null,
        decoder: null,
        model: {
          type: "WordPiece",
          unk_token: "?",
          continuing_subword_prefix: "##",
          vocab: { pad: 0, "?": 1, red: 2 },
        },
      }),
      "tokenizer_config.json": "{}",
    },
  },
  boxes: detr([1, 0, 0, 0, 0, 9, 0, 9, 0]),
  nan: detr(Array(9).fill(Number.NaN)),
  // Two masks over a square canvas: its left half, and its top half.
  halves: {
    family: "sam",
    settings: { sidePixels: 8 },
    graphs: {
      "encoder.onnx": fixed(["pixels"], { encoding: [[1], [0]] }),
      "decoder.onnx": fixed(["encoding", "box"], {
        masks: [
          [1, 1, 2, 2, 2],
          [1, -1, 1, -1, 1, 1, -1, -1],
        ],
        scores: [
          [1, 1, 2],
          [0.5, 1.25],
        ],
      }),
    },
  },
};

/** A head that reads the same of every look. */
export const fixedHead = ({ score, sceneLikeness, nameLikeness }) =>
  fixed(["pictures", "names", "kind"], {
    score: [[1], [score]],
    sceneLikeness: [[sceneLikeness.length], sceneLikeness],
    nameLikeness: [[1], [nameLikeness]],
  });

export const COLOURS = { mean: [0, 0, 0], std: [1, 1, 1] };

/** As `pawl models export` leaves it. */
export async function writeModel(folder, { family, settings, graphs, weights }) {
  mkdirSync(folder, { recursive: true });
  for (const [name, bytes] of Object.entries(graphs)) writeFileSync(join(folder, name), bytes);
  const files = await fingerprints(folder, Object.keys(graphs));
  const manifest = { version: 1, family, settings: { ...COLOURS, ...settings }, files };
  writeFileSync(
    join(folder, MANIFEST),
    JSON.stringify({ ...manifest, origin: { files: weights ?? {} }, exportedWith: {} }),
  );
  return folder;
}
