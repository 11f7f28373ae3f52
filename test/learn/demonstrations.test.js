// Cutting demonstrations. test/lerobot/data-set.test.js has what needs LeRobot.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import t from "tap";
import { stringify } from "yaml";
import { loadConfig } from "#pawl/app/config/load.js";
import { loadPreset, presetNames } from "#pawl/app/config/presets.js";
import { lerobotSettings } from "#pawl/app/demonstrations.js";
import { add, distance, fromAxisAngle, multiply, norm, turnBetween } from "#pawl/core/geometry.js";
import { actionRow } from "#pawl/learn/demonstrations/action-row.js";
import { leRobotPreset, statedPreset } from "#pawl/learn/demonstrations/layout.js";
import { lerobotFormat } from "#pawl/learn/demonstrations/lerobot.js";
import { withoutIdling } from "#pawl/learn/demonstrations/moments.js";
import { verifiedStretches } from "#pawl/learn/demonstrations/stretches.js";
import { actionsOf } from "#pawl/models/actions.js";
import { itemsOf, recorded, scratch } from "../support/recorded.js";

const TEXTS = ["pick", "place"];
const verdict = (index, said, change, pointer) => ({
  type: "verdict",
  subgoal: { text: TEXTS[index] },
  ruling: { subgoal: index, verdict: said, change, pointer },
});
const EVENTS = {
  task: { type: "task", instruction: "all" },
  routine: { type: "task", routine: true },
  graph: { type: "graph" },
  begin: { type: "subgoal" },
  held: verdict(0, "achieved", "advanced", 1),
  placed: verdict(1, "achieved", "advanced", 2),
  unknown: verdict(0, "unknown", "none", 0),
  missed: verdict(0, "failed", "none", 0),
  dropped: verdict(0, "failed", "rolledBack", 0),
  lookAgain: { type: "recovery", rung: "lookAgain" },
  better: { type: "recovery", rung: "betterLook" },
  retry: { type: "recovery", rung: "retry" },
  ask: { type: "recovery", rung: "askPerson" },
  pause: { type: "order", order: { order: "pause" } },
  fault: { type: "fault" },
  gap: { type: "gap" },
  done: { type: "result", outcome: "achieved" },
  undone: { type: "result", outcome: "needs_person" },
};

t.test("only what the gate verified without a failure is kept", async (t) => {
  // Each event comes a second after the one before. Then the subgoals that are kept, and the whole tasks.
  const cases = [
    ["task begin held begin placed done", "pick 1-2, place 2-4 last", "all 1-4 last"],
    ["task begin unknown lookAgain held begin placed done", "pick 1-4, place 4-6 last", "all 1-6 last"],
    ["task begin missed held begin placed done", "place 3-5 last", ""],
    ["task begin missed retry begin held begin placed done", "pick 4-5, place 5-7 last", "all 4-7 last"],
    ["task begin held begin dropped begin held begin placed done", "place 6-8 last", ""],
    ["task begin held dropped retry begin held placed done", "pick 5-6, place 6-7 last", "all 5-7 last"],
    ["task begin held begin retry begin placed done", "pick 1-2, place 5-6 last", ""],
    ["task begin held begin ask placed done", "pick 1-2", ""],
    ["task begin held begin undone", "pick 1-2", ""],
    ["task begin held begin placed dropped undone", "", ""],
    ["task begin held begin placed", "pick 1-2, place 2-4", ""],
    ...["pause", "fault", "gap"].map((word) => [`task begin held ${word} placed done`, "pick 1-2", ""]),
    ["task graph routine begin held routine begin placed done", "pick 1-4, place 4-7 last", "all 1-7 last"],
    ["task graph begin better held placed done", "pick 1-4, place 4-5 last", "all 1-5 last"],
    ["task begin better held placed done", "place 3-4 last", ""],
    ["task graph begin missed begin held begin placed done", "place 5-7 last", ""],
    ["task begin undone task begin held placed done", "pick 4-5, place 5-6 last", "all 4-6 last"],
  ];
  for (const [story, ...wanted] of cases) {
    const items = story.split(" ").map((word, at) => ({ ...EVENTS[word], at }));
    const told = async (prompting) =>
      (await verifiedStretches(items, prompting))
        .map(({ text, from, until, last }) => `${text} ${from}-${until}${last ? " last" : ""}`)
        .join(", ");
    t.same([await told("subgoal"), await told("task")], wanted, story);
  }
});

t.test("waiting is left out, but not a slow move or the wait for the fingers", async (t) => {
  const stretch = {};
  const angles = [0, 0, 0, 0.0006, 0.0012, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1];
  const moments = angles.map((angle, i) => ({ stretch, at: i / 2, joints: [angle], closed: i >= 6 }));
  const kept = [];
  for await (const { at } of withoutIdling(moments)) kept.push(2 * at);
  t.same(kept, [0, 4, 5, 6, 7, 8]);
});

t.test("a row asks for the motion that it was made from, under every convention", async (t) => {
  const rotation = fromAxisAngle([0.3, 2.9, -0.2]);
  const from = { joints: [0.1, -0.4], tool: { position: [0.4, 0.1, 0.2], rotation } };
  const tool = { position: [0.41, 0.08, 0.23], rotation: multiply(fromAxisAngle([0.05, -0.1, 0.2]), rotation) };
  const to = { joints: [0.15, -0.3], tool };
  const units = { metresPerUnit: 0.05, radiansPerUnit: 0.5, frame: "base", rotation: "axisAngle", rateHz: 10 };
  const rest = {
    joints: { radiansPerUnit: [0.02, -1], zeroRadians: 0.3 },
    frames: { baseMetres: [1, 2, 3], toolRotation: fromAxisAngle([0.2, 0, 1.5]) },
    gripper: { open: -1, closed: 1, threshold: 0 },
  };
  const asked = (actions) => {
    const preset = { ...rest, actions: { ...units, ...actions } };
    const [row] = actionsOf([actionRow(from, to, true, preset)], preset, from, 0.08).rows;
    t.equal(row.openingMetres, 0);
    return row.values;
  };
  for (const mode of ["absolute", "relative"]) {
    const angles = asked({ space: "joint", mode }).map(
      (value, i) => value + (mode === "relative" ? from.joints[i] : 0),
    );
    t.ok(angles.every((angle, i) => Math.abs(angle - to.joints[i]) < 1e-9));
  }
  for (const form of ["axisAngle", "euler", "quaternionXyzw"]) {
    for (const [mode, frame] of [
      ["absolute", "base"],
      ["relative", "base"],
      ["relative", "tool"],
    ]) {
      const [x, y, z, ...turn] = asked({ space: "cartesian", mode, frame, rotation: form });
      const [position, reached] =
        mode === "absolute"
          ? [[x, y, z], { w: turn[0], x: turn[1], y: turn[2], z: turn[3] }]
          : [add(from.tool.position, [x, y, z]), multiply(fromAxisAngle(turn), rotation)];
      const off = distance(position, tool.position) + norm(turnBetween(reached, tool.rotation));
      t.ok(off < 1e-9, `${mode} ${frame} ${form}`);
    }
  }
});

t.test("every preset gives one for LeRobot that loads", async (t) => {
  const file = join(scratch(t), "preset.yaml");
  for (const name of presetNames()) {
    writeFileSync(file, stringify(statedPreset(leRobotPreset(loadPreset(name)))));
    const { images, state } = loadPreset(file);
    t.match(
      [...Object.keys(images), ...Object.keys(state)].join(" "),
      /^(observation\.images\.\w+ )+observation\.state$/,
    );
  }
  const preset = loadPreset("so101");
  t.throws(() => leRobotPreset({ ...preset, actions: { ...preset.actions, rateHz: 7.5 } }), { code: "badPreset" });
  const [image] = Object.values(preset.images);
  t.throws(() => leRobotPreset({ ...preset, images: { a: image, b: image } }), { message: /one camera/ });
});

t.test("a recording", async (t) => {
  const out = scratch(t);
  const { file } = await recorded(out, { "embedded.hangSeconds": 120 });
  const settings = lerobotSettings(loadConfig(undefined), join(out, "no-python"));
  const images = { wrist: { ...settings.preset.images["observation/wrist_image"], sizePixels: 16 } };
  const formatWith = (more) => lerobotFormat({ ...settings, preset: { ...settings.preset, images, ...more } });
  const format = formatWith();
  const folder = join(out, "cut");
  mkdirSync(folder);
  t.equal(await format.cut(file, folder, "one"), 2);

  const { demonstrations } = JSON.parse(readFileSync(join(folder, "demonstrations.json"), "utf8"));
  t.match(demonstrations, [{ task: "pick up the red cube" }, { task: "place the red cube in the bin" }]);
  const [pick, place] = ["0", "1"].map((name) =>
    readFileSync(join(folder, name, "rows.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map(JSON.parse),
  );
  const grips = (rows) => [rows[0], rows.at(-1)].map(({ action }) => action.at(-1));
  t.same([...grips(pick), ...grips(place)], [-1, 1, 1, -1], "it closes and opens, in the preset's values");
  t.ok(Math.hypot(...place.at(-1).action.slice(0, 6)) < 1e-9, "and ends at rest");
  const steps = pick.slice(0, -1).map(({ action }) => action.slice(0, 3).map((unit) => 0.05 * unit));
  t.ok(distance(steps.reduce(add, pick[0].state), pick.at(-1).state) < 1e-9, "the steps add up to the path");
  const sent = (await itemsOf(file)).find(({ type }) => type === "policyRequest").state["observation/state"];
  t.ok(Math.hypot(...sent.map((value, i) => value - pick[0].state[i])) < 0.002, "the state is what a policy is sent");
  t.match(await sharp(join(folder, "0", "observation.images.wrist-0.png")).metadata(), { width: 16, channels: 3 });

  await t.rejects(format.check(), { code: "noLeRobot", message: /no-python.*--python/ });
  await t.rejects(format.assemble(out, []), { code: "noDemonstrations" });
  await t.rejects(format.assemble(out, [out]), { message: /demonstrations.json/ });
  await t.rejects(formatWith({ prompting: "task" }).assemble(out, [folder]), { code: "mixedLayouts" });
  const paced = formatWith({ actions: { ...settings.preset.actions, stepsPerChunk: 2 } });
  await t.rejects(paced.assemble(out, [folder]), { code: "noLeRobot" }, "how it is served does not change the layout");
  const top = { top: { ...images.wrist, camera: "top" } };
  await t.rejects(formatWith({ images: top }).cut(file, folder, "one"), { code: "cameraMissing" });
  await t.rejects(format.cut(join(folder, "demonstrations.json"), folder, "one"), { code: "notARecording" });
  mkdirSync(join(out, "lerobot"));
  await t.rejects(format.assemble(out, [folder]), { code: "folderInUse" });
  t.ok(existsSync(join(out, "lerobot")), "someone else's folder stays");
});
