import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { stringify } from "yaml";
import { endingOf, lastLine } from "../../core/child.js";
import { messageOf, Refusal } from "../../core/errors.js";
import type { Preset } from "../../models/preset.js";
import { Recording } from "../../record/recording.js";
import type { Format } from "../format.js";
import { cutDemonstrations, type RecordedCell } from "./cut.js";
import { type Index, readIndex } from "./index-file.js";
import { conventionsOf, leRobotPreset, statedPreset } from "./layout.js";

export interface LeRobotSettings {
  /** It lays out the pictures, the state and the actions, and says whether a demonstration is a subgoal or a task. */
  readonly preset: Preset;
  /** The one that has LeRobot. */
  readonly python: string;
  /** What the config would record at. */
  readonly previewHz: number;
  /** Throws a `Refusal` for a recording that the preset does not fit. */
  cellOf(recording: Recording, preset: Preset): RecordedCell;
}

const EXPORTER = fileURLToPath(new URL("../../../python/lerobot_export.py", import.meta.url));
const MAX_PREVIEW_HZ = 120;

/** Gives the last line that the exporter printed. It says in its own last line why it failed. */
async function exporter(python: string, words: readonly string[], input = ""): Promise<string> {
  const child = spawn(python, [EXPORTER, ...words]);
  // One that ends early has its reason on standard error.
  child.stdin.on("error", () => {}).end(input);
  const { status, signal, printed, lastWords } = await endingOf(child).catch((error) => {
    const next = "Name the Python that has LeRobot with --python or serving.python.";
    throw new Refusal("noLeRobot", `Cannot run ${python}: ${messageOf(error)}. ${next}`);
  });
  if (status === 0) return lastLine(printed);
  const why = lastWords || `${python} ended with ${signal ?? status}.`;
  throw new Refusal(words[0] === "--check" ? "noLeRobot" : "exportFailed", why);
}

/** The one layout of all the folders that hold anything. */
function commonLayout(folders: readonly string[], preset: Preset): Index["layout"] {
  let common: Index["layout"] | undefined;
  for (const folder of folders) {
    const { layout, demonstrations } = readIndex(folder);
    if (demonstrations.length === 0) continue;
    common ??= layout;
    const refuse = (what: string) =>
      new Refusal("mixedLayouts", `${folder} was cut for another ${what}. Give each its own --out.`);
    if (!isDeepStrictEqual(layout.conventions, conventionsOf(preset)))
      throw refuse(`preset than ${preset.name} is now`);
    if (!isDeepStrictEqual(layout, common)) throw refuse("arm than the episodes before it");
  }
  if (common) return common;
  const what = preset.prompting === "task" ? "whole task" : "subgoal";
  throw new Refusal("noDemonstrations", `The gate verified no ${what} that was done without a failure. Collect more.`);
}

/** Gate-verified demonstrations as a LeRobot data set. Throws a `Refusal`. */
export function lerobotFormat({ python, previewHz, cellOf, ...settings }: LeRobotSettings): Format {
  const preset = leRobotPreset(settings.preset);
  return {
    needs: { "recording.previewHz": Math.max(previewHz, Math.min(preset.actions.rateHz, MAX_PREVIEW_HZ)) },
    check: async () => void (await exporter(python, ["--check"])),
    async cut(file, folder, episode) {
      const recording = await Recording.open(file);
      return cutDemonstrations(recording, { folder, episode }, preset, cellOf(recording, preset));
    },
    async assemble(out, folders) {
      const layout = commonLayout(folders, preset);
      const [dataSet, draft] = [join(out, "lerobot"), join(out, "lerobot.part")];
      if (existsSync(dataSet) && !existsSync(join(dataSet, "sources.jsonl")))
        throw new Refusal("folderInUse", `${dataSet} was not made by pawl collect. Move it, or give another --out.`);
      await rm(draft, { recursive: true, force: true });
      const counts = JSON.parse(await exporter(python, ["--out", draft], JSON.stringify({ layout, folders })));
      const heading = "# Serves a policy that was trained on this data set. Give it to --policy.\n";
      await writeFile(join(draft, "preset.yaml"), heading + stringify(statedPreset(preset)));
      await rm(dataSet, { recursive: true, force: true });
      await rename(draft, dataSet);
      return { dataSet, counts };
    },
  };
}
