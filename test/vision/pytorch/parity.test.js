// Each exported model beside PyTorch: its graphs on the same tensors, and then from the picture to the answer, each
// side with its own preprocessing. VISION_PYTHON names the Python, and VISION_PICTURE a picture of your own.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import t from "tap";

const { VISION_PYTHON: python, VISION_PICTURE: ownPicture } = process.env;
if (python === undefined) {
  t.plan(0, "set VISION_PYTHON to the Python that pawl models uses");
  process.exit();
}

const { default: sharp } = await import("sharp");
const { InferenceSession, Tensor } = await import("onnxruntime-node");
const { Store } = await import("#pawl/models/onnx/store.js");
const { pawl } = await import("../../support/cli.js");
const { visionWith } = await import("../rig.js");

const SCENE = `<svg xmlns="http://www.w3.org/2000/svg" width="640" height="480">
  <filter id="grain"><feTurbulence baseFrequency="0.02 0.3" numOctaves="3"/></filter>
  <radialGradient id="ball" cx="0.3" cy="0.3"><stop stop-color="#fc6"/><stop offset="1" stop-color="#d60"/></radialGradient>
  <rect width="640" height="480" fill="#b98"/><rect width="640" height="480" filter="url(#grain)" opacity="0.3"/>
  <rect width="640" height="130" fill="#dde"/><circle cx="490" cy="320" r="70" fill="url(#ball)"/>
  <path d="M170 230h100v110h-100z" fill="#c11"/><path d="M170 230l40-35h100l-40 35z" fill="#e44"/>
  <path d="M270 230l40-35v110l-40 35z" fill="#800"/></svg>`;
const TEXTS = ["a red cube and an orange ball", "A Photo of the BBQ-sauce, on a table!", "a café's 2 cups", "a dog"];
const OPTIONS = { query: "red cube. a blue bin.", boxThreshold: 0, textThreshold: 0.5 };
const PATIENCE_SECONDS = 3000;

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const scratch = t.testdir();
const picture = join(scratch, "picture.png");
const source = sharp(ownPicture ?? Buffer.from(SCENE)).removeAlpha();
await source.clone().toFile(picture);
const { data, info } = await source.raw().toBuffer({ resolveWithObject: true });
const image = { width: info.width, height: info.height, encoding: "rgb8", stride: 3 * info.width, data };
const edges = [0.25, 0.4, 0.5, 0.72].map((share, index) => Math.round(share * (index % 2 ? info.height : info.width)));

const valuesOf = ({ file, whole }) =>
  new (whole ? BigInt64Array : Float32Array)(new Uint8Array(readFileSync(file)).buffer);
const largestGap = (a, b) =>
  a.length === b.length ? a.reduce((most, x, i) => Math.max(most, Math.abs(x - b[i])), 0) : NaN;
const atMost = (t, what, found, most) => t.ok(found <= most, `${what}: ${found.toPrecision(2)}, at most ${most}`);
const run = (script, ...args) => execFileSync(python, [here(script), ...args], { encoding: "utf8", stdio: "pipe" });
const open = async (t, role, key, value) =>
  (await visionWith(t, { [`${role}.${key}`]: value, [`${role}.deadlineSeconds`]: PATIENCE_SECONDS, niceness: 0 }))[
    role
  ];

async function compareGraphs(t, { folder, weights }) {
  const question = JSON.stringify({ texts: TEXTS, query: OPTIONS.query, edges });
  const reference = JSON.parse(run("reference.py", weights, picture, question, scratch));
  for (const { name, inputs, outputs } of reference.graphs) {
    const session = await InferenceSession.create(join(folder, name), {
      intraOpNumThreads: 1,
      enableCpuMemArena: false,
    });
    const feeds = Object.entries(inputs).map(([key, saved]) => [key, new Tensor(valuesOf(saved), saved.dims)]);
    const found = await session.run(Object.fromEntries(feeds));
    for (const [key, saved] of Object.entries(outputs))
      atMost(t, `${name}, the largest error in ${key}`, largestGap(found[key].data, valuesOf(saved)), 0.005);
    await session.release();
  }
  return reference;
}

/** PyTorch's answer comes through Pawl's own server, so this tries the wire too. */
async function served(t, role, weights, ask) {
  const args = [here("../../../python/vision_server.py"), weights, "--port", "0"];
  const server = spawn(python, args, { stdio: ["ignore", "pipe", "ignore"] });
  try {
    const ended = once(server, "close").then(() => ["the server ended"]);
    const [url] = await Promise.race([once(createInterface(server.stdout), "line"), ended]);
    return await ask(await open(t, role, "url", url));
  } finally {
    server.kill();
  }
}

async function compareDetector(t, place) {
  await compareGraphs(t, place);
  const ask = (detector) => detector.detect(image, OPTIONS);
  const theirs = await served(t, "detector", place.weights, ask);
  const ours = await ask(await open(t, "detector", "model", place.folder));
  t.equal(ours.length, theirs.length, `${ours.length} boxes on each side`);
  // Boxes of nearly equal score may change places.
  const pairs = theirs.slice(0, 10).map((their) => {
    const gap = (our) => largestGap(Object.values(our.box), Object.values(their.box));
    const cost = (our) => gap(our) + Math.abs(our.score - their.score);
    const our = ours.reduce((best, other) => (cost(other) < cost(best) ? other : best));
    return { pixels: gap(our), score: Math.abs(our.score - their.score), same: our.label === their.label };
  });
  atMost(t, "the ten likeliest boxes, in pixels", Math.max(...pairs.map(({ pixels }) => pixels)), 2);
  atMost(t, "their scores", Math.max(...pairs.map(({ score }) => score)), 0.02);
  t.equal(pairs.filter(({ same }) => same).length, 10, "their labels");
}

function withModel(name, body) {
  const place = new Store(undefined).place(name);
  const skip = !(existsSync(place.folder) && existsSync(place.weights)) && `run pawl models fetch ${name}`;
  return t.test(name, { skip }, (t) => body(t, place));
}

withModel("dinov2-small", async (t, place) => {
  const tokens = valuesOf((await compareGraphs(t, place)).graphs[0].outputs.tokens);
  const { whole, patches, side } = await (await open(t, "embedder", "model", place.name)).embed(image);
  const row = (values, index) => values.subarray(index * whole.length, (index + 1) * whole.length);
  const apart = (ours, theirs) => 1 - ours.reduce((sum, x, i) => sum + x * theirs[i], 0) / Math.hypot(...theirs);
  atMost(t, "one less the cosine, for the whole", apart(whole, row(tokens, 0)), 0.001);
  const gaps = Array.from({ length: side * side }, (_, index) => apart(row(patches, index), row(tokens, index + 1)));
  atMost(t, "and for the worst patch", Math.max(...gaps), 0.01);
});

withModel("siglip-base-patch16-224", async (t, place) => {
  const { logits } = await compareGraphs(t, place);
  const scores = await (await open(t, "textMatcher", "model", place.name)).match(image, TEXTS);
  const ours = scores.map((score) => Math.log(score / (1 - score)));
  atMost(t, `the logits ${ours.map((logit) => logit.toFixed(1))}`, largestGap(ours, logits), 0.05);
});

withModel("detr-resnet-50", compareDetector);

t.test("a Grounding DINO with random weights", async (t) => {
  const place = { weights: join(scratch, "untrained"), folder: join(scratch, "exported") };
  run("untrained.py", place.weights);
  const { status, stderr } = await pawl([
    "models",
    "export",
    place.folder,
    "--from",
    place.weights,
    "--python",
    python,
  ]);
  t.equal(status, 0, "it is exported", { stderr });
  // Any other shape is padded on one side only.
  if (3 * image.width === 4 * image.height) await compareDetector(t, place);
  else await compareGraphs(t, place);
});

withModel("sam-vit-base", async (t, place) => {
  await compareGraphs(t, place);
  const ask = (sam) => sam.segment(image, { left: edges[0], top: edges[1], right: edges[2] - 1, bottom: edges[3] - 1 });
  const theirs = await served(t, "segmenter", place.weights, ask);
  const ours = await ask(await open(t, "segmenter", "model", place.name));
  const scores = (segments) => segments.map(({ score }) => score);
  atMost(t, "the three masks' scores", largestGap(scores(ours), scores(theirs)), 0.01);
  const count = (mask, other, counts) => mask.reduce((sum, inside, i) => sum + counts(inside, other[i]), 0);
  const apart = (a, b) => count(a, b, (x, y) => x ^ y) / count(a, b, (x, y) => x | y);
  const gaps = ours.map(({ mask }) => Math.min(...theirs.map((their) => apart(mask, their.mask))));
  atMost(t, "one less the overlap, for the worst mask", Math.max(...gaps), 0.01);
});
