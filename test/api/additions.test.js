// What a program's own witness and skill are given, now that frames may come packed and cameras uncalibrated.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import t from "tap";
import { adoptSkill, adoptWitness } from "#pawl/app/additions.js";
import { NO_ROTATION } from "#pawl/core/geometry.js";
import { calibratedStrip } from "#pawl/evidence/look.js";
import { WorkerPixels } from "#pawl/perception/pixels/index.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const clock = { job: (_kind, work) => work };
const pose = { position: [0, 0, 1], rotation: NO_ROTATION };

t.test("a program that was written against the last release still compiles", async (t) => {
  // The test runner gives its loaders to every child, and they cannot start the compiler.
  const words = ["-u", "NODE_OPTIONS", here("../../node_modules/.bin/tsc"), "-p", here(".")];
  const { status, stdout, stderr } = spawnSync("env", words, { encoding: "utf8" });
  t.same([status, stdout, stderr], [0, "", ""]);
});

t.test("a skill gets plain pixels, and a damaged picture only holds the arm", async (t) => {
  const pixels = new WorkerPixels(clock);
  t.teardown(() => pixels.close());
  const senses = { feed: () => ({ calibrated: true, camera: { mount: "scene", pose } }), shot: () => undefined };
  const act = ({ views }) => ({ space: "joint", stepSeconds: 1, rows: [{ values: [...views.get("top").frame.data] }] });
  const policy = adoptSkill({ name: "mine", act }, clock, senses, pixels, 6);
  const frame = { width: 2, height: 1, stride: 4, intrinsics: {}, data: Uint8Array.of(235, 128, 16, 128) };
  const infer = (encoding) =>
    policy.infer({ body: { tool: pose }, frames: new Map([["top", { ...frame, encoding }]]) });
  t.same((await infer("yuyv")).rows[0].values, [255, 255, 255, 0, 0, 0]);
  await t.rejects(infer("jpeg"), { code: "cameraStale" });
});

t.test("a witness's claim is as old as the pictures of a camera with no calibration", async (t) => {
  const testify = ({ blind }) => ({ stance: "supports", reason: blind.map(({ camera }) => camera.pose.position) });
  const claim = await adoptWitness({ name: "mine", testify }, clock).testify({
    strips: [],
    bareStrips: [{ after: { frame: { observedAt: 1 } } }],
    blind: [{ camera: {} }, { camera: { pose } }],
    body: () => ({ observedAt: 1.4 }),
  });
  t.same(claim, { stance: "supports", observedAt: 1, reason: "0,0,1" });
});

t.test("a strip's camera has a pose, even if that comes from tf", async (t) => {
  t.same(calibratedStrip({ camera: {}, after: { pose: {}, frame: { pose } } }).camera, { pose });
});
