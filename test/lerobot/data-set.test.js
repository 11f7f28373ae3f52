// `pawl collect --format lerobot` with real LeRobot. LEROBOT_PYTHON names the Python that has it.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import t from "tap";
import { loadPreset } from "#pawl/app/config/presets.js";
import { pawl } from "../support/cli.js";
import { scratch } from "../support/recorded.js";

const { LEROBOT_PYTHON: python } = process.env;
const skip = python === undefined && "set LEROBOT_PYTHON to a Python with lerobot[dataset]";
const here = (name) => fileURLToPath(new URL(name, import.meta.url));

function load(dataSet) {
  const printed = execFileSync(python, [here("read_data_set.py"), dataSet], { encoding: "utf8" });
  return JSON.parse(printed.trim().split("\n").at(-1));
}

t.test("LeRobot's loader opens what is collected", { skip }, async (t) => {
  const folder = scratch(t);
  const collect = async (out, ...flags) => {
    const words = ["collect", "--format", "lerobot", "--python", python, "--jobs", "1", "--json", ...flags];
    const { status, json } = await pawl([...words, "--out", join(folder, out)]);
    t.equal(status, 0, JSON.stringify(json));
    return json;
  };

  const played = await collect("played", "--episodes", "1", "--disturb", "miss", "--keep-recordings");
  const videos = load(played.dataSet);
  t.same([videos.fps, videos.frames], [20, played.counts.frames]);
  const told = videos.episodes.map(([first, last]) => [first.task, first.action.at(-1), last.action.at(-1)]);
  t.same(told, [
    ["pick up the red cube", -1, 1],
    ["place the red cube in the bin", 1, -1],
  ]);
  const [source] = readFileSync(join(played.dataSet, "sources.jsonl"), "utf8").trim().split("\n").map(JSON.parse);
  t.ok(source.from > 3, "the missed grasp is left out");
  const { pictures } = videos.episodes[1][1];
  t.same(Object.keys(pictures), Object.keys(loadPreset(join(played.dataSet, "preset.yaml")).images));
  for (const { shape, spread } of Object.values(pictures)) t.same([shape, spread > 0.02], [[3, 224, 224], true]);

  const small = ["--policy", here("../../examples/learned-policy/small-act.yaml")];
  const read = await collect("read", ...small, join(folder, "played", "recordings"));
  const stills = load(read.dataSet);
  t.match(stills, { fps: 10, frames: read.counts.frames, episodes: { length: 1 } });
  const wrist = { "observation.images.wrist": { shape: [3, 32, 32] } };
  t.match(stills.episodes[0][0], { task: "put the red cube in the bin", state: { length: 5 }, pictures: wrist });
});
