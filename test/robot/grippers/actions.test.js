import t from "tap";
import { inspectConfig } from "#pawl/app/config/load.js";
import { CELL, Hand, keysOf, WIDE } from "./hand.js";

const aborted = ({ result }) => ({
  status: "aborted",
  result: { ...result, reached_goal: false, stalled: false, success: false, error: "Command aborted" },
});

for (const driver of ["gripperCommand", "parallelGripperCommand", "franka"]) {
  t.test(`${driver}: a grasp, a slip and a release`, async (t) => {
    const hand = await Hand.start(t, driver, {}, { thing: 0.04 });
    t.same(hand.asked, [], "starting sends no goal");
    await hand.wish(0, 3);
    t.same([hand.grip, hand.triggers], ["holding", ["closed"]]);
    hand.thing = 0;
    await hand.run(2);
    t.same([hand.grip, hand.triggers], ["empty", ["closed", "slip"]], "the goal's old result is not believed");
    await hand.wish(WIDE, 2);
    t.same([hand.grip, hand.asked, hand.reflex.stop()], ["open", ["close", "open"], undefined]);
  });

  for (const [how, spoil] of [
    ["never ends", () => undefined],
    ['ends "aborted" and says no more', aborted],
  ]) {
    t.test(`${driver}: a good grasp whose goal ${how} is kept, and can be let go`, async (t) => {
      const hand = await Hand.start(t, driver, {}, { thing: 0.04, spoil });
      await hand.wish(0, 7);
      t.same([hand.grip, hand.asked, hand.reflex.stop()], ["holding", ["close"], undefined]);
      await hand.wish([WIDE, WIDE], 0.2);
      t.ok(hand.gap > 0.05, "opening does not wait for the old goal");
      await hand.run(7);
      t.same([hand.grip, hand.reflex.stop()], ["open", undefined]);
    });
  }

  t.test(
    `${driver}: a goal that never ends, with fingers that never move, stops the arm at its deadline`,
    async (t) => {
      const hand = await Hand.start(
        t,
        driver,
        { "ros.gripper.timeoutSeconds": 2 },
        { speed: 0, spoil: () => undefined },
      );
      await hand.wish(0, 1.9);
      t.equal(hand.reflex.stop(), undefined);
      await hand.run(0.3);
      t.match(hand.reflex.stop(), {
        code: "gripperFault",
        message: /close and did not end the goal in 2 s.* at 80.0 mm/,
      });
      Object.assign(hand, { speed: 0.1, spoil: (ending) => ending });
      await hand.resume();
      await hand.wish(0, 3);
      t.same([hand.gap < 0.002, hand.reflex.stop()], [true, undefined]);
    },
  );

  t.test(`${driver}: after a restart, closing on what is already held neither opens nor fails`, async (t) => {
    const hand = await Hand.start(t, driver, {}, { thing: 0.04, gap: 0.04, spoil: aborted });
    await hand.wish(0, 6);
    t.same([hand.grip, hand.asked, hand.reflex.stop()], ["holding", ["close"], undefined]);
    await hand.until(hand.cell.close());
    t.same(hand.asked, ["close"], "and leaving cancels nothing");
  });
}

t.test("each goal carries the force cap, and Franka's grasp takes in every width", async (t) => {
  for (const [driver, name, goal] of [
    ["gripperCommand", "/gripper", { command: { position: 0.8, max_effort: 40 } }],
    ["parallelGripperCommand", "/gripper", { command: { name: ["finger"], position: [0.8], effort: [40] } }],
    ["franka", "/gripper/grasp", { width: 0, epsilon: { inner: WIDE, outer: WIDE }, speed: 0.1, force: 40 }],
  ]) {
    const hand = await Hand.start(t, driver);
    await hand.wish(0, 0.2);
    t.same(hand.node.goals.get(name), [goal]);
  }
});

t.test("retries are bounded, and none follows a stop", async (t) => {
  const rejecting = async () => {
    const hand = await Hand.start(t, "gripperCommand");
    hand.node.actionServers.set("/gripper", () => undefined);
    await hand.wish(0, 0.1);
    return hand;
  };
  const [spent, mended, stopped] = [await rejecting(), await rejecting(), await rejecting()];
  mended.serve();
  stopped.reflex.raise("interrupted", "a test");
  for (const hand of [spent, mended, stopped]) await hand.run(3);
  t.same(
    [spent, mended, stopped].map(({ node }) => node.goals.get("/gripper").length),
    [3, 2, 1],
  );
  t.match(spent.reflex.stop(), {
    code: "gripperFault",
    message: /\/gripper \(ros.gripper.topic\).*rejected the goal, in 3 tries/,
  });
  t.same([mended.grip, mended.reflex.stop()], ["empty", undefined]);
});

t.test("an open from before a stop is not tried again once the stop is cleared", async (t) => {
  const hand = await Hand.start(t, "gripperCommand", {}, { gap: 0.02, thing: 0.02, reach: 0.02 });
  await hand.wish(WIDE, 0.1);
  hand.reflex.raise("interrupted", "a test");
  await hand.resume();
  await hand.run(6);
  t.same([hand.asked, hand.reflex.stop()], [["open"], undefined]);
});

t.test("fingers that stall without opening are a fault, and those that a bin's wall stops are none", async (t) => {
  for (const [reach, stop] of [
    [0.02, /open and stalled, in 3 tries; the fingers are at 20.0 mm/],
    [0.035, /^$/],
  ]) {
    const hand = await Hand.start(t, "gripperCommand", {}, { gap: 0.02, reach });
    await hand.wish(WIDE, 6);
    t.match(hand.reflex.stop()?.message ?? "", stop);
  }
});

t.test("a goal that another client cancels is not fought over", async (t) => {
  const hand = await Hand.start(t, "gripperCommand");
  hand.node.actionServers.set("/gripper", () => ({ status: "cancelled", result: {} }));
  await hand.wish(0, 2);
  t.match(hand.reflex.stop(), { message: /something else commands it/ });
  t.equal(hand.node.goals.get("/gripper").length, 1);
});

t.test("a server that is away is waited for, and one that is lost under a grasp stops the arm", async (t) => {
  const hand = await Hand.start(t, "gripperCommand", {}, { thing: 0.04 });
  hand.node.actionServers.clear();
  await hand.wish(0, 1);
  t.equal(hand.grip, "moving", "fingers that wait wide open hold nothing");
  hand.serve();
  await hand.run(3);
  t.same([hand.grip, hand.triggers, hand.reflex.stop()], ["holding", ["closed"], undefined]);
  hand.node.actionServers.clear();
  await hand.run(0.5);
  t.match(hand.reflex.stop(), { code: "gripperFault", message: /lost its action server/ });
  await t.rejects(hand.resume(), { message: /\/gripper \(ros.gripper.topic\) has no action server/ });
  hand.serve();
  await hand.resume();
  t.same(hand.asked, ["close"], "its return moves nothing");
  await hand.wish(0, 3);
  t.same([hand.grip, hand.asked, hand.reflex.stop()], ["holding", ["close", "close"], undefined]);
});

t.test("Franka does not grasp twice, unless someone has opened it meanwhile", async (t) => {
  const hand = await Hand.start(t, "franka", {}, { thing: 0.04 });
  await hand.wish(0, 2);
  hand.reflex.raise("interrupted", "a test");
  await hand.resume();
  await hand.wish(0, 2);
  t.same(hand.asked, ["close"]);
  Object.assign(hand, { leased: false });
  await hand.run(1);
  hand.target = WIDE;
  await hand.run(1);
  hand.leased = true;
  await hand.wish(0, 2);
  t.same([hand.asked, hand.grip], [["close", "close"], "holding"]);
});

t.test("with no joint to read, a goal's result tells a miss from what may be a grasp", async (t) => {
  const blind = { "ros.gripper.joint": null, "ros.gripper.stateTopic": null };
  for (const [thing, grip] of [
    [0, "empty"],
    [0.04, "unknown"],
  ]) {
    const hand = await Hand.start(t, "gripperCommand", blind, { thing });
    await hand.wish(0, 7);
    t.same([hand.grip, hand.triggers, hand.reflex.stop()], [grip, ["closed"], undefined]);
  }
});

t.test("each driver names the keys that it needs", async (t) => {
  for (const [keys, where] of [
    [{ driver: "gripperCommand" }, ["maxEffort"]],
    [{ driver: "armJoint", joint: null, topic: null }, ["joint"]],
    [{ driver: "franka", maxEffort: 100, squeezeMetres: 0.01 }, ["squeezeMetres", "maxEffort"]],
    [{ joint: null, squeezeMetres: 0.01 }, ["joint"]],
  ]) {
    const { problems } = inspectConfig(CELL, keysOf(keys));
    t.same(
      problems.map((problem) => problem.where.replace("ros.gripper.", "")),
      where,
    );
  }
});
