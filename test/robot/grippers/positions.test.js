import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { openRosGripper } from "#pawl/robot/grippers/open.js";
import { CELL, Hand, keysOf, WIDE } from "./hand.js";

t.test("a squeeze caps how far inside a thing a position goal is, and does not creep after a stop", async (t) => {
  const hand = await Hand.start(t, "topic", { "ros.gripper.squeezeMetres": 0.006 }, { thing: 0.04 });
  await hand.wish(0, 2);
  t.equal(hand.grip, "holding");
  t.ok(Math.abs(hand.target - 0.034) < 0.001);
  hand.thing = 0.02;
  await hand.run(1);
  t.ok(Math.abs(hand.target - 0.014) < 0.001, "it follows a thing that gives way");
  hand.reflex.raise("interrupted", "a test");
  const sent = hand.asked.length;
  hand.thing = 0;
  await hand.run(1);
  t.equal(hand.asked.length, sent);
  await hand.resume();
  await hand.wish(0, 2);
  t.same([hand.gap, hand.grip], [0, "empty"]);

  hand.reflex.raise("interrupted", "a test");
  Object.assign(hand, { gap: WIDE, target: WIDE, thing: 0.06 });
  await hand.resume();
  await hand.wish(0, 2);
  t.ok(Math.abs(hand.target - 0.054) < 0.001, "nor does an old goal lift the cap, once someone has opened them");
});

t.test("a squeeze does not grow when the fingers' state falls silent", async (t) => {
  const hand = await Hand.start(t, "topic", { "ros.gripper.squeezeMetres": 0.006 }, { thing: 0.04 });
  await hand.wish(0, 2);
  const { target } = hand;
  hand.publishes = () => false;
  await hand.run(1.5);
  t.same([hand.target, hand.reflex.stop()?.code], [target, "jointsStale"]);
});

t.test("fingers on a topic that do not open are a fault only where a deadline is stated", async (t) => {
  for (const [timeout, speed, stop] of [
    [1, 0, /still at 20.0 mm, 1 s after they were told to open/],
    [1, 0.1, /^$/],
    [null, 0, /^$/],
  ]) {
    const hand = await Hand.start(t, "topic", { "ros.gripper.timeoutSeconds": timeout }, { gap: 0.02, speed });
    await hand.wish(WIDE, 6);
    t.match(hand.reflex.stop()?.message ?? "", stop);
  }
});

function armJoint(openingMetres) {
  const keys = { driver: "armJoint", topic: null, openPosition: WIDE, closedPosition: 0 };
  const settings = loadConfig(CELL, keysOf(keys));
  const reflex = { sample: { openingMetres }, command: { send: false } };
  const gripper = openRosGripper({ settings, reflex, clock: { now: () => 0 } });
  /** The position for the arm's message, after a turn with the fingers there. */
  const at = (gap, sending) => {
    reflex.sample.openingMetres = gap;
    reflex.command.send = sending;
    gripper.turn(sending);
    return Number(gripper.armJoint.position.toFixed(6));
  };
  return { gripper, at };
}

t.test("as one more joint, it keeps a grip that it did not make, and open fingers stay open", async (t) => {
  t.equal(armJoint(undefined).gripper.armJoint.position, undefined);
  t.equal(armJoint(WIDE).at(WIDE, true), WIDE);
  const { at } = armJoint(0.04);
  t.same([at(0.04, true), at(0.035, true), at(0.032, false), at(0.032, true)], [0.032, 0.032, 0.032, 0.032]);
});

t.test("as one more joint, its goal stands until someone else moves the idle fingers", async (t) => {
  const { gripper, at } = armJoint(WIDE);
  gripper.move(0);
  t.same([at(0.06, true), at(0.04, false), at(0.04, false), at(0.04, true)], [0, 0, 0, 0]);
  t.equal(at(WIDE, false), WIDE);
});
