import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { stringify } from "yaml";
import { loadPreset } from "../../app/config/presets.js";
import type { Config } from "../../app/config/schema.js";
import { shippedPath } from "../../app/install/files.js";
import { messageOf, Refusal } from "../../core/errors.js";
import type { Format } from "../format.js";
import { cutDemonstrations } from "./cut.js";
import { leRobotPreset } from "./layout.js";

const EXPORTER = shippedPath("python/lerobot_export.py");
const KEPT_CHARACTERS = 2000;

/** Gives the last line that the exporter printed. It says in its own last line why it failed. */
async function exporter(python: string, words: readonly string[], input = ""): Promise<string> {
  const child = spawn(python, [EXPORTER, ...words]);
  let said = "";
  child.stderr.setEncoding("utf8").on("data", (more) => {
    said = (said + more).slice(-KEPT_CHARACTERS);
  });
  // One that ends early has its reason on standard error.
  child.stdin.on("error", () => {}).end(input);
  const [[status, signal], printed] = await Promise.all([once(child, "close"), text(child.stdout)]).catch((error) => {
    const next = "Name the Python that has LeRobot with --python or serving.python.";
    throw new Refusal("noLeRobot", `Cannot run ${python}: ${messageOf(error)}. ${next}`);
  });
  const lastLine = (all: string): string => all.trim().split("\n").at(-1) ?? "";
  if (status === 0) return lastLine(printed);
  const why = lastLine(said) || `${python} ended with ${signal ?? status}.`;
  throw new Refusal(words[0] === "--check" ? "noLeRobot" : "exportFailed", why);
}

/** Gate-verified demonstrations as a LeRobot data set, laid out by the config's preset. Throws a `Refusal`. */
export function lerobotFormat({
  config,
  python = config.serving.python,
}: {
  config: Config;
  python?: string | undefined;
}): Format {
  const stated = loadPreset(config.policy.preset);
  const preset = leRobotPreset({ ...stated, startJointsRad: config.policy.startJointsRad ?? stated.startJointsRad });
  return {
    needs: { "recording.previewHz": Math.max(config.recording.previewHz, preset.actions.rateHz) },
    check: async () => void (await exporter(python, ["--check"])),
    cut: (recording, folder, episode) => cutDemonstrations(recording, folder, episode, preset),
    async assemble(out, folders) {
      const [dataSet, draft] = [join(out, "lerobot"), join(out, "lerobot.partial")];
      await mkdir(out, { recursive: true });
      await rm(draft, { recursive: true, force: true });
      const { counts, preset: used } = JSON.parse(await exporter(python, ["--out", draft], JSON.stringify(folders)));
      const heading = "# Serves a policy that was trained on this data set. Give it to --policy.\n";
      await writeFile(join(draft, "preset.yaml"), heading + stringify(used));
      await rm(dataSet, { recursive: true, force: true });
      await rename(draft, dataSet);
      return { dataSet, counts };
    },
  };
}
