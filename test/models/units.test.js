// What a preset's numbers mean, in the state and in the actions.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { checkFit, loadPreset } from "#pawl/app/config/presets.js";
import { fromAxisAngle, multiply, norm, turnBetween } from "#pawl/core/geometry.js";
import { actionsOf } from "#pawl/models/actions.js";
import { requestOf } from "#pawl/models/observation.js";
import { rotationOf, toEuler } from "#pawl/models/rotations.js";
import { stateOf } from "#pawl/models/state.js";
import { openPixels } from "../pixels/fixture.js";
import { draw } from "../pixels/scenes.js";

const QUARTER = Math.PI / 2;
const file = join(t.testdir(), "mine.json");
const body = {
  joints: [QUARTER, 0, -1, 0.5, 0],
  tool: { position: [0.5, 0, 0.25], rotation: fromAxisAngle([0, 0, QUARTER]) },
  openingMetres: 0.02,
};

function preset(stated, actions = {}) {
  const usual = { space: "cartesian", mode: "relative", rateHz: 10, stepsPerChunk: 2 };
  const gripper = { open: 1, closed: 0, threshold: 0.5 };
  writeFileSync(file, JSON.stringify({ prompting: "task", gripper, ...stated, actions: { ...usual, ...actions } }));
  return loadPreset(file);
}

const rounded = (values) => values.map((value) => Math.round(value * 1e6) / 1e6 + 0);
const rows = (which, ...given) =>
  actionsOf(given, which, body, 0.08).rows.map((row) => rounded([...row.values, row.openingMetres]));
const state = (which, ...parts) => rounded(stateOf(body, { parts }, which, 0.08));

t.test(
  "a LIBERO step is what the simulated hand really did, with each policy's own sense of the gripper",
  async (t) => {
    const closing = { pi05: 1, "vla-eval": 1, openvla: 0, oft: 0, gr00t: 0 };
    for (const [name, closed] of Object.entries(closing)) {
      const libero = loadPreset(`${name}-libero`);
      const [shut, open] = rows(libero, [1, -3, 0, 0, 0, 1, closed], [0, 0, 0, 0, 0, 0, closed ? -1 : 1]);
      t.same([shut, open.at(-1)], [[0.012, -0.012, 0, 0, 0, 0.12, 0], 0.08], name);
      t.ok(
        Object.values(libero.images).every(({ mirror, rotate180 }) => mirror && !rotate180),
        "it learned from mirrored pictures",
      );
      t.throws(
        () => rows(libero, [Number.POSITIVE_INFINITY, 0, 0, 0, 0, 0, 0]),
        /not finite/,
        "clipping hides nothing",
      );
    }
  },
);

t.test("DROID's velocity is 0.2 rad a step, and its gripper 1 when closed", async (t) => {
  const droid = loadPreset("pi05-droid");
  t.same(rows(droid, [1, -0.5, 2, 0, 0, 0.9]), [[0.2, -0.1, 0.2, 0, 0, 0]]);
  t.same(state(droid, "joints", "gripper"), rounded([...body.joints, 0.75]));
});

t.test("joints in degrees, or each on its own range", async (t) => {
  const so101 = loadPreset("so101");
  t.same(state(so101, "joints", "gripper").map(Math.round), [90, 0, -57, 29, 0, 25]);
  t.same(rows(so101, [90, -45, 0, 0, 0, 2]), [rounded([QUARTER, -QUARTER / 2, 0, 0, 0, 0])]);
  const joints = { radiansPerUnit: [0.02, 0.01, -0.01, 0.01, 0.01], zeroRadians: [0, 1, 0, 0, 0] };
  const ranged = preset({ joints }, { space: "joint", mode: "absolute" });
  const sent = stateOf(body, { parts: ["joints"] }, ranged, 0.08);
  t.same(rounded(sent.slice(1)), [-100, 100, 50, 0]);
  t.same(rows(ranged, [...sent, 1]), [rounded([...body.joints, 0.08])], "an echo of the state stands still");
  t.same(rows(preset({ joints }, { space: "joint" }), [0, 10, 0, 0, 0, 1])[0][1], 0.1, "a step has no zero");
  const sevenJoints = { cameras: [], jointNames: [..."abcdefg"] };
  t.throws(() => checkFit(ranged, { policy: {} }, sevenJoints), /joints.radiansPerUnit is not for an arm of 7/);
});

t.test("steps along the tool's axes follow the hand as it turns", async (t) => {
  const steps = rows(preset({}, { frame: "tool" }), [1, 0, 0, 0, 0, QUARTER, 1], [1, 0, 0, 0.5, 0, 0, 1]);
  t.same(steps, [rounded([0, 1, 0, 0, 0, QUARTER, 0.08]), [-1, 0, 0, -0.5, 0, 0, 0.08]]);
});

t.test("each form of rotation, in the policy's own frames", async (t) => {
  // Rolling and then yawing by a quarter is a third of a turn about the diagonal.
  const third = (2 * Math.PI) / 3 / Math.sqrt(3);
  const [euler] = rows(preset({}, { rotation: "euler" }), [0, 0, 0, QUARTER, 0, QUARTER, 1]);
  t.same(euler.slice(3, 6), rounded([third, third, third]));
  for (const angles of [
    [0.3, -1.2, 2.9],
    [0.3, QUARTER, 1],
    [-2.5, -QUARTER, 1],
  ]) {
    const turn = rotationOf("euler", angles);
    t.ok(norm(turnBetween(turn, rotationOf("euler", toEuler(turn)))) < 1e-6, `${angles}`);
  }

  const frames = { baseMetres: [-0.5, 0, 1], toolRotation: fromAxisAngle([1, 0, 0]) };
  const { w, x, y, z } = body.tool.rotation;
  for (const [rotation, part] of [
    ["axisAngle", "toolAxisAngle"],
    ["euler", "toolEuler"],
    ["quaternionXyzw", "toolQuaternionXyzw"],
  ]) {
    const absolute = preset({ frames }, { mode: "absolute", rotation });
    const sent = stateOf(body, { parts: ["toolPosition", part] }, absolute, 0.08);
    t.same(
      rows(absolute, [...sent, 1]),
      [rounded([0.5, 0, 0.25, w, x, y, z, 0.08])],
      `an echo of ${part} stands still`,
    );
  }
  const turned = multiply(body.tool.rotation, frames.toolRotation);
  t.same(
    state(preset({ frames }), "toolPosition", "zero", "toolQuaternionXyzw"),
    rounded([0, 0, 1.25, 0, turned.x, turned.y, turned.z, turned.w]),
  );
  t.throws(() => rows(preset({}, { rotation: "quaternionXyzw" }), [0, 0, 0, 0, 0, 0, 0, 1]), { code: "policyInvalid" });
});

t.test("a channel-first picture is sent in planes, and recorded as a picture", async (t) => {
  const nested = preset({
    images: {
      cam_high: { under: "images", camera: "scene", sizePixels: 32, heightPixels: 16, fit: "crop", layout: "chw" },
    },
  });
  const frames = new Map([["scene", draw(() => [1, 2, 3], { width: 8, noise: 0 })]]);
  const { message, pictures } = await requestOf({ prompt: "go", body, frames }, nested, openPixels(t), 0.08);
  const { shape, data } = message.images.cam_high;
  t.same([shape, data[511], data[512], data[1024]], [[3, 16, 32], 1, 2, 3]);
  t.match(pictures, [{ key: "cam_high", image: { width: 32, height: 16, data: { 0: 1, 1: 2, 2: 3 } } }]);
});

t.test("extra fields are kept as written", async (t) => {
  const extra = { "a.b": "1", default: 2, flag: false };
  t.strictSame(preset({ extra }).extra, extra);
});

t.test("what cannot be meant is refused by its key", async (t) => {
  const images = { a: { camera: "scene", under: "state" } };
  for (const [stated, actions, message] of [
    [{ protocol: "grpc" }, {}, /protocol must be one of/],
    [{ serve: { command: "python serve.py --port {port}" } }, {}, /serve.command must be a list of words/],
    [{ serve: { command: ["python", "serve.py"] } }, {}, /with \{port\}/],
    [{ images, state: { state: { parts: ["joints"] } } }, {}, /state names two things/],
    [{ protocol: "openvla", extra: { instruction: "go" } }, {}, /instruction names two things/],
    [{ extra: { a: { b: 1 } } }, {}, /extra must be/],
    [{ state: { x: { parts: ["toolPosition"], take: [3] } } }, {}, /state.x.take reaches past/],
    [{ joints: { radiansPerUnit: [1, 0] } }, {}, /joints.radiansPerUnit must be/],
    [{}, { frame: "tool", mode: "absolute" }, /actions.frame can be tool only/],
    [{}, { rotation: "euler", space: "joint" }, /actions.rotation means nothing/],
  ]) {
    t.throws(() => preset(stated, actions), { code: "badPreset", message });
  }
});

t.test("the manual's preset loads", async (t) => {
  const page = readFileSync(new URL("../../docs/policies.md", import.meta.url), "utf8");
  const yaml = file.replace(/json$/, "yaml");
  writeFileSync(yaml, page.split("## Writing a preset")[1].split(/```(?:yaml)?/)[1]);
  t.equal(loadPreset(yaml).actions.space, "joint");
});
