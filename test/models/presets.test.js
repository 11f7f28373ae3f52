import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { loadPreset, presetNames } from "#pawl/app/config/presets.js";

const text = readFileSync(new URL("../../config/presets/stand-in.yaml", import.meta.url), "utf8");
const file = join(t.testdir(), "mine.yaml");

function load(content) {
  writeFileSync(file, content);
  return loadPreset(file);
}

t.test("the shipped presets load, and the stand-ins say what they are", async (t) => {
  for (const name of presetNames()) t.equal(loadPreset(name).standIn, name.startsWith("stand-in"));
  t.same([loadPreset("stand-in").prompting, loadPreset("stand-in-retrying").prompting], ["subgoal", "task"]);
  t.throws(() => loadPreset("standin"), { code: "unknownPreset", message: /Did you mean "stand-in"/ });
});

t.test("a file with a BOM and CRLF reads like a clean one", async (t) => {
  t.same(load(`\uFEFF${text.replaceAll("\n", "\r\n\r\n")}`), { ...loadPreset("stand-in"), name: "mine" });
});

t.test("a mistake is refused by its key", async (t) => {
  for (const [from, to, message] of [
    [/^gripper.*$/m, "", /gripper.open is missing/],
    ["threshold: 0", "threshold: 1", /gripper.threshold must lie between/],
    ["rateHz", "rate", /actions.rate is not a known key. Did you mean "rateHz"/],
    ["toolPosition", "position", /parts must be a list drawn from/],
    ["observation/state", "prompt", /prompt names two things/],
    ["stepsPerChunk: 8", "stepsPerChunk: 0", /stepsPerChunk must be/],
    ["actions:", "actions: [", /not valid YAML/],
  ]) {
    t.throws(() => load(text.replace(from, to)), { code: "badPreset", message });
  }
  t.throws(() => loadPreset(`${file}.yaml`), { code: "unreadableFile" });
});
