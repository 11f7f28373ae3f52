import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import t from "tap";
import { LONG } from "../support/long.js";
import { audit, messagesOf, story, writeBag, writeCell } from "./bags.js";

const folder = t.testdir();
const cell = writeCell(folder);
const file = join(folder, "bag.mcap");
const COMMANDS = { "ros.gripper.topic": "/gripper" };
const WHOLE = ["held achieved", "held rolledBack", "held achieved", "in achieved"];
const { messages, live } = await messagesOf({ "embedded.disturb": "slip", "embedded.seed": 3 });
const plain = await audit(await writeBag(file, messages), cell, COMMANDS);
const [grasped, dropped, regrasped, placed] = plain.verdicts.filter(({ verdict }) => verdict !== "unknown");
const audited = async (changed, options, settings = COMMANDS, task = undefined) =>
  audit(await writeBag(file, changed, options), cell, settings, task);
const isImage = ({ type }) => type === "sensor_msgs/Image";
const without = (topic, from, to) => messages.filter((it) => !(topic.test(it.topic) && it.at > from && it.at < to));
const near = (t, found, wanted, by) => t.ok(Math.abs(found - wanted) <= by, `${found} is within ${by} of ${wanted}`);

t.test("a drop and a second try are told as the live run saw them", async (t) => {
  t.same(story(plain), WHOLE);
  t.match(plain, { outcome: "achieved", pointer: 2 });
  t.same([plain.gaps, plain.notes, plain.guard.interventions], [[], [], []]);
  const seen = live.events.filter(({ type, ruling }) => type === "verdict" && ruling.change !== "none");
  for (const [index, { at }] of [grasped, dropped, regrasped, placed].entries()) near(t, at, seen[index].at, 0.4);
  t.same(
    plain.subgoals.map(({ achievedAt }) => achievedAt),
    [regrasped.lookedAt, placed.lookedAt],
  );
});

t.test("how the bag is stored changes nothing", LONG, async (t) => {
  const byTopic = messages.toSorted((a, b) => a.topic.localeCompare(b.topic));
  t.same(await audited(messages, { chunks: "lz4", perMessage: true }), plain, "lz4, and zstd in each message");
  t.same(await audited(messages, { writer: { useChunks: false } }), plain, "no chunks and no index");
  t.same(story(await audited(byTopic, { chunks: "zstd" })), WHOLE, "zstd, written one topic after another");
});

t.test("a deed that the bag ends without has a verdict with reasons", async (t) => {
  const start = messages.filter(({ at }) => at < 2);
  const { cause, verdicts } = await audited(start, {}, COMMANDS, "push the red cube to the bin");
  t.match(cause.message, "the last verdict, on at(red cube, bin)");
  t.ok(verdicts.at(-1).claims.length > 0);
});

t.test("a damaged chunk ends its own bag, and no other", async (t) => {
  const start = messages.filter(({ at }) => at < 2);
  const whole = await audited(start, { chunks: "lz4" });
  const bytes = readFileSync(file);
  const frame = bytes.indexOf("04224d18607073", bytes.length >> 1, "hex");
  writeFileSync(file, bytes.fill(0x7f, frame + 7, frame + 11));
  t.match(await audit(file, cell), { outcome: "unverified", gaps: [{ source: "file" }] });
  t.same(await audited(start, { chunks: "lz4" }), whole);
});

t.test("time comes from the stamps, or from the log where they are of no use", LONG, async (t) => {
  const slow = await audited(messages, { stamp: ({ at }) => 1 + at, logged: ({ at }) => 1e9 + 7 * at });
  t.same([story(slow), slow.seconds, slow.gaps], [WHOLE, plain.seconds, []], "a slow simulator");
  t.same(story(await audited(messages, { stamp: () => 0 })), WHOLE, "no stamps");
  const apart = { stamp: (message) => (isImage(message) ? 500 : 100) + message.at };
  await t.rejects(audited(messages, apart), { code: "noWitness", message: /ahead of the arm.*audit\.time=log/s });
  t.same(story(await audited(messages, apart, { "audit.time": "log" })), WHOLE, "cameras on another clock");
});

t.test("JPEG images, one late calibration, and fingers on their own topic with no commands", async (t) => {
  const changed = [];
  for (const message of messages) {
    const { topic, value } = message;
    if (isImage(message)) {
      const data = await sharp(value.data, { raw: { ...value, channels: 3 } })
        .jpeg({ quality: 90 })
        .toBuffer();
      const type = "sensor_msgs/CompressedImage";
      changed.push({ ...message, topic: `${topic}/compressed`, type, value: { format: "jpeg", data } });
    } else if (topic === "/joint_states") {
      const part = (...span) => ({
        name: value.name.slice(...span).reverse(),
        position: value.position.slice(...span).reverse(),
      });
      changed.push({ ...message, topic: "/hand", value: part(-1) });
      changed.push({ ...message, value: part(3, -1) }, { ...message, value: part(0, 3) });
    } else if (message === messages.findLast((other) => other.topic === topic) && topic !== "/gripper") {
      changed.push(message);
    }
  }
  const result = await audited(changed, {}, { ...COMMANDS, "ros.gripper.stateTopic": "/hand" });
  t.same(story(result), WHOLE);
  near(t, result.subgoals[1].achievedAt, placed.lookedAt, 0.25);
  t.match(result.notes, [/inferred from the fingers/]);
});

t.test("a stop that the guard would have made hides nothing that came after", async (t) => {
  const result = await audited(
    messages,
    {},
    { "workspace.tableHeightMetres": 0, "workspace.minMetres": [-1, -1, 0.2], "limits.clampingSeconds": 0.2 },
  );
  t.ok(result.guard.interventions.some(({ response, from }) => response === "stopped" && from < placed.at));
  t.same(story(result), WHOLE);
});

t.test("gaps are reported, and earn nothing", async (t) => {
  const blind = await audited(without(/image/, regrasped.at + 0.2, Infinity));
  t.match(blind, { outcome: "unverified", pointer: 1, cause: { code: "gap" } });
  t.same(blind.gaps.map(({ source }) => source).sort(), ["camera scene", "camera wrist"]);
  near(t, blind.gaps[0].from, regrasped.at + 0.2, 0.11);

  const numb = await audited(without(/joint/, 0.3, 1.3));
  t.equal(numb.gaps.length, 1, "the cameras are not blamed for it");
  t.equal(numb.gaps[0].source, "joints");
  near(t, numb.gaps[0].to - numb.gaps[0].from, 1, 0.03);
  t.same([story(numb), numb.guard.interventions, numb.notes], [WHOLE, [], []]);

  const ended = await audited(without(/joint/, dropped.at + 0.2, Infinity));
  t.match(ended, { outcome: "unverified", pointer: 0, gaps: [{ message: /joints end before/ }] });

  const whole = readFileSync(await writeBag(file, messages));
  writeFileSync(file, whole.subarray(0, (whole.length * (regrasped.at + 0.5)) / plain.seconds));
  const torn = await audit(file, cell);
  t.match(torn, { outcome: "unverified", pointer: 1, gaps: [{ source: "file", message: /cut short/ }] });
});

t.test("what is earned is watched until the bag ends", async (t) => {
  const early = messages.filter(({ at }) => at < dropped.at + 0.3);
  const result = await audited(early, {}, COMMANDS, "pick up the red cube");
  t.same(story(result), ["held achieved", "held rolledBack"]);
  t.match(result, { outcome: "needs_person", pointer: 0 });
  t.equal(result.subgoals[0].achievedAt, undefined);
});

t.test("a task that was not the one done is not achieved", async (t) => {
  const result = await audited(messages, {}, COMMANDS, "put the green cube in the bin");
  t.match(result, { outcome: "needs_person", pointer: 0 });
  t.notOk(story(result).some((line) => line.endsWith("achieved")));
});

t.test("fingers that close on air and open again, with no lift, are a failed grasp", async (t) => {
  const start = messages.find(({ topic }) => topic === "/joint_states").value;
  const opening = (at) => Math.min(0.08, Math.max(0, 0.2 * (Math.abs(at - 1.5) - 0.3)));
  const standing = messages
    .filter(({ at, topic }) => at < 3 && topic !== "/gripper")
    .map((it) =>
      it.value.position ? { ...it, value: { ...start, position: start.position.with(-1, opening(it.at)) } } : it,
    );
  t.same(story(await audited(standing, {}, {})), ["held failed"]);
});
