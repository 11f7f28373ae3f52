// Searches one rendered frame for anything by each route, with real DETR and SAM, and scores the boxes against the truth.
// node bench/libero/routes.js FOLDER [--frame ID] [--out DIR] [--set key=value]…
import { parseArgs } from "node:util";
import { loadConfig, parseOverride } from "#pawl/app/config/load.js";
import { openGrounder } from "#pawl/app/open-finder.js";
import { openVision } from "#pawl/app/open-vision.js";
import { showSearch } from "#pawl/app/shown-search.js";
import { distance } from "#pawl/core/geometry.js";
import { WorkerPixels } from "#pawl/perception/pixels/index.js";
import { scenesIn, viewOf } from "./frames.js";

/** SAM keeps a picture's encoding, so only the first route that uses it pays for that. */
const ROUTES = [
  { proposals: "depth", masks: "depth" },
  { proposals: "detector", masks: "segmenter" },
  { proposals: "depth", masks: "segmenter" },
];
const CELL = {
  "vision.detector.model": "detr-resnet-50",
  "vision.segmenter.model": "sam-vit-base",
  "perception.minMetres": [0.35, -0.3, 0],
  "perception.maxMetres": [0.8, 0.13, 0],
  "perception.marginMetres": 0.2,
  "perception.smallestMetres": 0.02,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    frame: { type: "string" },
    out: { type: "string", default: "runs" },
    set: { type: "string", multiple: true, default: [] },
  },
});
if (positionals.length !== 1) throw new Error("Name one folder of frames from bench/libero_frames.py.");
const scene = (await scenesIn(positionals[0])).find(({ id }) => id === (values.frame ?? id));
if (scene === undefined) throw new Error(`${positionals[0]} has no frame ${values.frame}.`);
const config = loadConfig(undefined, [
  ...Object.entries({ ...CELL, "workspace.tableHeightMetres": scene.tableHeightMetres }),
  ...values.set.map(parseOverride),
]);

const clock = { now: () => 0, job: (_kind, work) => work };
const secondsSince = (start) => ((performance.now() - start) / 1000).toFixed(1);
const vision = await openVision(config, clock);
const pixels = new WorkerPixels(clock);
const detector = {
  async detect(...asked) {
    const start = performance.now();
    const found = await vision.detector.detect(...asked);
    const labels = found.map(({ label, score }) => `${label} ${score.toFixed(2)}`);
    console.log(`  ${vision.detector.label}, in ${secondsSince(start)} s: ${labels.join(", ")}`);
    return found;
  },
};
const nothingNamed = {
  things: { objects: {}, places: {}, appearances: {} },
  vision: { ...vision, detector },
  pixels,
};

try {
  const view = await viewOf(scene, pixels);
  const truth = Object.entries(scene.things);
  console.log(`${scene.id}, ${view.frame.width} pixels a side, shows ${truth.map(([name]) => name).join(", ")}.`);
  for (const route of ROUTES) {
    console.log(`Proposals from ${route.proposals}, masks from ${route.masks}:`);
    const perception = { ...config.perception, ...route };
    const grounder = openGrounder({ ...nothingNamed, config: { ...config, perception } }, { knows: () => false });
    const [sightings, start] = [[], performance.now()];
    const grounding = await grounder.ground(view, {}, (sighting) => sightings.push(sighting));
    console.log(`  ${grounding.answer} in ${secondsSince(start)} s. ${grounding.why ?? ""}`);
    const { things, pictures } = await showSearch({ pixels, clock }, grounding, sightings, values.out);
    for (const { letter, box } of things) {
      const errors = truth.map(([name, { centre }]) => [name, distance(centre, box.centre)]);
      const [name, metres] = errors.reduce((a, b) => (b[1] < a[1] ? b : a));
      console.log(`  ${letter} is ${(1000 * metres).toFixed(0)} mm from the centre of the ${name}`);
    }
    for (const file of pictures) console.log(`  ${file}`);
  }
} finally {
  await Promise.all([vision.close(), pixels.close()]);
}
