// What the reflex makes of a policy's openings, and of a gripper's signals.
import t from "tap";
import { gripWitness } from "#pawl/evidence/witnesses/grip.js";
import { step } from "#pawl/record/replay/drive.js";
import { rowsOf, Tape } from "#pawl/record/tape.js";
import { Jaw } from "#pawl/robot/grippers/jaw.js";
import { NO_SIGNALS, Rig } from "../rig.js";
import { Hand, WIDE } from "./hand.js";

/** Rows from a picture: `c` closes and `o` opens. */
const rows = (text) => [...text].map((letter) => (letter === "c" ? 0 : WIDE));
const CHATTER = "cocoocococcocococoococcoco";

t.test("noise about the threshold is one goal for each transition, sent at its first row", async (t) => {
  const hand = await Hand.start(t, "gripperCommand", {}, { thing: 0.04 });
  await hand.wish(WIDE, 1);
  await hand.wish(rows(`${CHATTER}cccc`), 0.05);
  t.same(hand.asked, ["open", "close"]);
  await hand.run(3);
  t.same([hand.asked, hand.grip, hand.triggers], [["open", "close"], "holding", ["closed"]]);
  await hand.wish(rows(`oo${CHATTER}oooo`), 0.05);
  t.same(hand.asked, ["open", "close", "open"]);
  await hand.run(3);
  t.same([hand.asked.length, hand.grip, hand.triggers], [3, "open", ["closed", "release"]]);
});

t.test("a quick turn back is sent once it has lasted, but never after a hold or a stop", async (t) => {
  for (const [interrupt, asked] of [
    [() => {}, ["open", "close", "open"]],
    [(reflex) => reflex.hold(), ["open", "close"]],
    [(reflex) => reflex.raise("interrupted", "a test"), ["open", "close"]],
  ]) {
    const hand = await Hand.start(t, "gripperCommand");
    await hand.wish(WIDE, 1);
    await hand.wish(rows("ccoo"), 0.4);
    t.same(hand.asked, ["open", "close"]);
    interrupt(hand.reflex);
    await hand.run(0.2);
    t.same(hand.asked, asked);
  }
});

t.test("a stray row does not let go, wherever it falls, and a release that is meant is not delayed", async (t) => {
  const hand = await Hand.start(t, "gripperCommand", {}, { thing: 0.04 });
  const play = async (...chunks) => {
    for (const chunk of chunks)
      await (chunk === "hold" ? hand.reflex.hold() : hand.wish(rows(chunk), chunk.length / 16));
  };
  await hand.wish(0, 3);
  for (const chunks of [["ccoccc"], ["coocccc"], ["cco", "ccc"], ["c", "o", "c"], ["hold", "occc"], ["o", "hold"]]) {
    await play(...chunks);
    await hand.run(1);
    t.same([hand.asked, hand.grip], [["close"], "holding"], chunks.join(" "));
  }
  for (const [chunks, seconds] of [
    [[], 0.05],
    [["o", "o"], 0],
    [["o"], 0.4],
  ]) {
    await play(...chunks);
    await (chunks.length > 0 ? hand.run(seconds) : hand.wish(rows("oocoooo"), seconds));
    t.equal(hand.asked.at(-1), "open", `${chunks.length} lone rows`);
    await hand.run(1);
    await hand.wish(0, 3);
  }
});

const WANDER = Array.from({ length: 60 }, (_, row) => 0.04 + 0.003 * Math.sin(row / 3));

t.test("a value that wanders is one goal, and a position topic still gets every one", async (t) => {
  const [steady, streamed] = [await Hand.start(t, "gripperCommand"), await Hand.start(t, "topic")];
  for (const hand of [steady, streamed]) await hand.wish(WANDER, 3);
  t.equal(steady.asked.length, 1);
  t.same(
    streamed.asked.map((gap) => gap.toFixed(6)),
    WANDER.map((gap) => gap.toFixed(6)),
  );
  await steady.wish(0.044, 1);
  t.ok(Math.abs(steady.target - 0.044) < 1e-9, "a small change that is meant arrives exactly");
});

t.test("a ramp is followed without delay, in no more than ten goals", async (t) => {
  const hand = await Hand.start(t, "gripperCommand");
  await hand.wish(WIDE, 1);
  await hand.wish(
    Array.from({ length: 40 }, (_, row) => WIDE * (1 - (row + 1) / 40)),
    2,
  );
  t.equal(hand.target, 0);
  t.ok(hand.asked.length <= 11);
});

t.test("state at 15 Hz with no effort: late messages are not taken for still fingers", async (t) => {
  const hand = await Hand.start(t, "franka", {}, { thing: 0.02 });
  const start = hand.time;
  let ticks = 0;
  hand.publishes = () => ticks++ % 4 === 0 && !(hand.time > start + 0.2 && hand.time < start + 0.45);
  await hand.wish(0, 0.55);
  t.same([hand.grip, hand.triggers], ["moving", []]);
  await hand.run(2);
  t.same([hand.grip, hand.triggers, hand.reflex.stop()], ["holding", ["closed"], undefined]);
  hand.thing = 0;
  await hand.run(0.2);
  t.same(hand.triggers, ["closed", "slip"]);
});

t.test("a hinged jaw's gap is the distance between its tips", async (t) => {
  const tip = (angle) => [0.08 * Math.cos(angle), 0.08 * Math.sin(angle)];
  const chord = (angle) => Math.hypot(tip(angle)[0] - 0.08, tip(angle)[1]);
  // From the knuckle to the pad, in the 2F-85's description.
  const pad = (angle) => 0.0371575 * Math.cos(angle) - 0.0434217 * Math.sin(angle);
  for (const [jaw, gapAt] of [
    ["hinged", (share) => chord(1.92 * share)],
    ["robotiq2f85", (share) => 2 * (pad(0.7929 * (1 - share)) - pad(0.7929))],
  ]) {
    const shape = new Jaw({ jaw, swingRadians: 1.92, maxOpeningMetres: gapAt(1) });
    for (const share of [0, 0.03, 0.3, 0.5, 0.9, 1]) {
      t.ok(Math.abs(shape.openingAt(share) - gapAt(share)) < 1e-5, `${jaw} at ${share}`);
      t.ok(Math.abs(shape.shareFor(gapAt(share)) - share) < 1e-4);
    }
  }

  // The stand-in's `gap` is its motor's travel here. A 4.4 mm thing would pass for none on a straight scale.
  const grips = [];
  for (const jaw of ["linear", "hinged"]) {
    const hand = await Hand.start(t, "topic", { "gripper.jaw": jaw }, { thing: 0.0038 });
    await hand.wish(0, 2);
    grips.push(hand.grip);
  }
  t.same(grips, ["empty", "holding"]);
});

const stanceOn = async ({ reflex }, thin = false) => {
  const look = { at: 0, body: () => reflex.body(), effect: { kind: "held" }, thing: { name: "card", thin } };
  return (await gripWitness.testify(look)).stance;
};

t.test("a thing too thin for the gap: the grip cannot tell, where anything says that it is there", async (t) => {
  const card = { thing: 0.002, effort: 20 };
  const unfelt = await Hand.start(t, "franka", {}, card);
  const stalled = await Hand.start(t, "gripperCommand", {}, card);
  const loaded = await Hand.start(t, "topic", { "ros.gripper.maxEffort": 40, "gripper.holdingEffort": 0.3 }, card);
  const unheeded = await Hand.start(t, "gripperCommand", { "gripper.detects": false }, card);
  const hands = [unfelt, stalled, loaded, unheeded];
  for (const hand of hands) await hand.wish(0, 3);
  t.same(
    hands.map(({ grip }) => grip),
    ["empty", "unknown", "unknown", "empty"],
  );
  t.same(await Promise.all(hands.map((hand) => stanceOn(hand))), ["refutes", "cannotTell", "cannotTell", "refutes"]);
  t.equal(await stanceOn(unfelt, true), "cannotTell", "or where it is marked thin");
  for (const hand of [stalled, loaded]) {
    hand.thing = 0;
    await hand.run(0.5);
    t.same([hand.grip, hand.triggers], ["empty", ["closed", "slip"]], "and its loss is a slip");
  }
  t.notOk(loaded.reflex.canConfirm("held", [{ witness: "grip" }, { witness: "identity" }]));
});

t.test("a gap that the gripper says is empty is not believed either", async (t) => {
  const rig = new Rig({ hertz: 50, output: { signals: { ...NO_SIGNALS, opening: true } } });
  rig.sense = (sample) => {
    sample.openingMetres = 0.006;
    sample.grip[1] = 0;
  };
  rig.engage().grip(0);
  rig.run(1);
  t.same([rig.reflex.body().grip, await stanceOn(rig)], ["unknown", "cannotTell"]);
});

t.test("the tape keeps the gripper's signals, and costs nothing without them", async (t) => {
  const [live, replayed] = [new Rig(), new Rig()];
  const tape = new Tape();
  const grips = [
    [0.5, 1, 0.06],
    [Number.NaN, Number.NaN, Number.NaN],
    [Number.NaN, 0, Number.NaN],
  ];
  for (const grip of grips) {
    live.reflex.sample.grip.set(grip);
    tape.turn(live.now, live.reflex.sample, live.reflex.command);
  }
  const numbers = tape.cut();
  t.equal(numbers.length, 3 * (7 + 2 * 7) + 2 * 5);
  const heard = Array.from(rowsOf(numbers, 7), (row) => {
    step(replayed.reflex, row);
    return [...replayed.reflex.sample.grip].map(String);
  });
  t.same(
    heard,
    grips.map((grip) => grip.map(String)),
  );
});
