import type { Command } from "commander";
import { openChat } from "../../app/open-chat.js";
import { PICTURE_PIXELS, Planning } from "../../app/planning.js";
import { formatEffect } from "../../core/effects.js";
import { messageOf, Refusal } from "../../core/errors.js";
import { printable } from "../../core/words.js";
import { addModelFlags, type CellFlags, cellConfigFrom, UNTIL_HELP } from "../cell-flags.js";
import { addCommand, finish } from "../command.js";

interface Flags extends CellFlags {
  readonly until?: string;
  readonly image?: string;
}

const MAX_PIXELS = 100e6;

async function readImage(file: string): Promise<Uint8Array> {
  const { default: sharp } = await import("sharp");
  return sharp(file, { autoOrient: true, limitInputPixels: MAX_PIXELS })
    .resize(PICTURE_PIXELS, PICTURE_PIXELS, { fit: "inside", withoutEnlargement: true })
    .flatten({ background: "white" })
    .jpeg()
    .toBuffer()
    .catch((error) => {
      throw new Refusal("unreadableFile", `Cannot read ${file}: ${messageOf(error)}. Name a PNG or JPEG picture.`);
    });
}

async function plan(instruction: string, flags: Flags): Promise<void> {
  const config = cellConfigFrom(flags);
  const chat = openChat("planner", config);
  if (flags.image !== undefined && !chat?.sees)
    throw new Refusal(
      "badUsage",
      "--image is for a model that sees. Give --llm-url, and leave models.planner.sees on.",
    );
  const jpeg = flags.image === undefined ? undefined : await readImage(flags.image);
  // The embedded cell's names say nothing of a picture from elsewhere.
  const { objects, places } = jpeg && flags.config === undefined ? { objects: {}, places: {} } : config;
  const names = () => ({ objects: Object.keys(objects), places: Object.keys(places) });
  const planning = new Planning({ config, chat, names, picture: async () => jpeg });
  const ready = planning.atOnce(instruction, flags.until);
  const task = ready ?? (await planning.ask(instruction));
  const subgoals = task.subgoals.map(({ text, effect }) => ({ text, effect: formatEffect(effect) }));
  const model = ready ? undefined : planning.modelLabel;
  const lines = [
    ...subgoals.map(({ text, effect }, i) => `${i + 1}. ${text}: ${effect}`),
    flags.until === undefined ? `Planned by ${model ?? "the grammar"}.` : "Not planned: --until names the effect.",
  ];
  finish(flags, { subgoals, model }, lines.map(printable).join("\n"));
}

export function addPlan(program: Command): void {
  addModelFlags(addCommand(program, "plan", "show a task's subgoals; moves nothing"))
    .argument("<task>")
    .option("--until <question>", UNTIL_HELP)
    .option("--image <file>", "a picture of the scene, for a model that sees")
    .action(plan);
}
