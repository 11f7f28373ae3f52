// Asks Pawl's finder, with real models, for each of the ten LIBERO objects in each frame that libero_frames.py rendered.
// docs/choosing.md says how to run it.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { loadConfig, parseOverride } from "#pawl/app/config/load.js";
import { openChooser } from "#pawl/app/open-chooser.js";
import { openGrounder } from "#pawl/app/open-finder.js";
import { openVision } from "#pawl/app/open-vision.js";
import { Things } from "#pawl/app/things.js";
import { ColourRecogniser } from "#pawl/perception/colour-recogniser.js";
import { cachedVision, SurveyingOnce } from "./libero/cache.js";
import { cutReference, scenesIn, viewOf } from "./libero/frames.js";
import { report, scored } from "./libero/score.js";

const MODELS = {
  picture: { "vision.embedder.model": "dinov2-small" },
  text: { "vision.textMatcher.model": "siglip-base-patch16-224" },
  colour: {},
};
/** Where the tasks put things down. The basket is within the margin, so it is one more thing that has no name. */
const AREA = { minMetres: [0.35, -0.3, 0], maxMetres: [0.8, 0.13, 0], marginMetres: 0.2 };
const clock = { now: () => 0, job: (_kind, work) => work };

const numbers = (count, most) => (text) => {
  const parts = text.split(",").map(Number);
  if (parts.length === count && parts.every((part) => part >= 0 && part <= most)) return count > 1 ? parts : parts[0];
  throw new InvalidArgumentError(`It takes ${count} from 0 to ${most}, parted by commas.`);
};

/** The cell file's `objects`. Each needs a size: all get a small one, which tells nothing and makes `none` harder. */
async function objectsFor(frames, folder, options) {
  const layouts = await scenesIn(join(frames, "reference"));
  const objects = {};
  for (const { target: name, id } of layouts) {
    const picture = join(folder, `${id}.png`);
    await cutReference(name, layouts, picture, options);
    objects[name] = { sizeMetres: 0.02, ...(options.by !== "text" && { picture }) };
  }
  return objects;
}

async function measure(frames, options, scratch, closing) {
  const scenes = await scenesIn(join(frames, options.part));
  const objects = await objectsFor(frames, scratch, options);
  const names = Object.keys(objects);
  const settings = { ...MODELS[options.by], "choice.by": options.by, perception: AREA, objects };
  const config = loadConfig(undefined, [...Object.entries(settings), ...options.set.map(parseOverride)]);
  const pixels = closing(new SurveyingOnce(clock));
  const models = closing(await openVision(config, clock));
  const vision = options.cache ? cachedVision(models, options.cache) : models;

  async function grounderKnowing(known) {
    const cell = {
      ...config,
      objects: Object.fromEntries(known.map((name) => [name, config.objects[name]])),
      places: {},
    };
    // Without a picture, "orange juice" would be taken for orange, and cut into pieces of its nominal size.
    const things = new Things(cell, options.by === "text" ? {} : await ColourRecogniser.appearances(cell.objects));
    const parts = { config: cell, clock, pixels, vision, things, tell: () => {} };
    return openGrounder(parts, openChooser(parts));
  }
  const shared = await grounderKnowing(names);
  const grounders = {};
  for (const name of names) grounders[name] = options.alone ? await grounderKnowing([name]) : shared;

  const searches = [];
  for (const scene of scenes) {
    const view = await viewOf(scene, pixels);
    for (const name of names) searches.push(scored(scene, name, await grounders[name].ground(view, { name })));
    if (process.stderr.isTTY) process.stderr.write(`${searches.length / names.length} of ${scenes.length} frames\r`);
  }
  return searches;
}

const command = new Command("node bench/libero-objects.js")
  .argument("<frames>", "the folder of one size, such as frames/512")
  .addOption(new Option("--by <chooser>").choices(Object.keys(MODELS)).default("picture"))
  .addOption(new Option("--part <frames>").choices(["report", "tune"]).default("report"))
  .option("--alone", "the cell file has only the object that is asked for, not all ten")
  .option("--margin <share>", "of the box, left on each side of a reference picture", numbers(1, 2))
  .option("--light <r,g,b>", "multiplies the reference pictures' colours", numbers(3, 10))
  .option("--cache <folder>", "keeps the models' answers")
  .option("--set <key=value>", "changes the cell file; may repeat", (text, all) => [...all, text], [])
  .option("--json", "prints every search in place of the table")
  .parse();
const options = command.opts();

const scratch = await mkdtemp(join(tmpdir(), "pawl-libero-"));
const opened = [];
try {
  const searches = await measure(command.args[0], options, scratch, (part) => opened.push(part) && part);
  console.log(options.json ? JSON.stringify({ version: 1, searches }) : report(searches));
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
} finally {
  await Promise.all([...opened.map((part) => part.close()), rm(scratch, { recursive: true })]);
}
