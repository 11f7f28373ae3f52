import { fileURLToPath } from "node:url";
import t from "tap";
import { calibrateGripper } from "#pawl/robot/grippers/calibration.js";
import { Strokes } from "#pawl/robot/grippers/strokes.js";
import { pawl } from "../../support/cli.js";
import { Hand } from "./hand.js";

const CELL = fileURLToPath(new URL("../ros/cell.yaml", import.meta.url));

const calibrate = (hand, say = () => {}) =>
  hand.until(calibrateGripper(new Strokes(hand.cell.clock, hand.reflex), hand.config, say));

t.test("a worn gripper is misjudged until it has the keys that calibration prints", async (t) => {
  // Its pads meet at 5 mm, and it opens to 68.
  const worn = { thing: 0.005, reach: 0.068, gap: 0.068, effort: 12 };
  const before = await Hand.start(t, "gripperCommand", {}, worn);
  const { keys, emptyClose } = await calibrate(before);
  t.ok(Math.abs(emptyClose.openingMetres - 0.005) < 1e-6 && Math.abs(emptyClose.seconds - 0.62) < 0.05);
  t.has(keys, { "ros.gripper.openPosition": 0.12, "gripper.holdingEffort": 0.45, "gripper.detects": false });
  t.equal(before.grip, "open");
  before.epoch = undefined;
  await before.wish(0, 3);
  t.equal(before.grip, "holding");

  const after = await Hand.start(t, "gripperCommand", keys, worn);
  t.ok(after.reflex.body().openingMetres > 0.079);
  await after.wish(0, 3);
  t.equal(after.grip, "empty");
  await after.wish(0.08, 3);
  after.thing = 0.01;
  await after.wish(0, 3);
  t.equal(after.grip, "holding");
});

t.test("a hand that holds something is never opened", async (t) => {
  const hand = await Hand.start(t, "franka", {}, { thing: 0.03, gap: 0.03 });
  await t.rejects(calibrate(hand), { code: "handNotEmpty", message: /stopped at 30.0 mm/ });
  t.same(hand.asked, ["close"]);
});

t.test("a stop ends it, and nothing more is sent", async (t) => {
  const hand = await Hand.start(t, "gripperCommand");
  const stopping = (text) => text === "opening" && hand.reflex.raise("interrupted", "a test");
  await t.rejects(calibrate(hand, stopping), { code: "interrupted" });
  t.same(hand.asked, ["close"]);
});

t.test("the command measures the embedded gripper, and wants a person's word on a real one", async (t) => {
  const { status, json } = await pawl(["calibrate", "gripper", "--json"]);
  t.equal(status, 0);
  t.ok(json.open.openingMetres > 0.076 && json.keys["gripper.emptyBelowMetres"] < 0.005);
  t.match(await pawl(["calibrate", "gripper", "--config", CELL, "--json"]), {
    status: 2,
    json: { error: { code: "handNotEmpty", message: /--empty/ } },
  });
});
