import { statSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { writeDiff } from "#pawl/record/report/diff.js";
import { pawl } from "../support/cli.js";
import { LONG } from "../support/long.js";
import { recorded, scratch } from "../support/recorded.js";
import { forge, LOST, made } from "./forge.js";
import { countIn, wordsOf } from "./page.js";

const out = scratch(t);
const run = async (settings) => (await recorded(out, settings)).file;

async function diffOf(a, b, metres = 0.01) {
  const files = [await forge(join(out, "a.mcap"), a), await forge(join(out, "b.mcap"), b)];
  return (await writeDiff(...files, out, metres)).result;
}

t.test("runs on the embedded cell", LONG, async (t) => {
  const plain = await run({});
  const twin = await pawl(["diff", plain, await run({}), "--out", out, "--json", "--apart-metres", "1e-9"]);
  t.equal(twin.status, 0);
  t.hasStrict(twin.json, { identical: true, parting: null, shared: 6, motion: { parting: null } }, "one seed, twice");
  t.strictSame(twin.json.settings, []);
  t.ok(twin.json.motion.comparedSeconds > 7);

  const slow = await run({ "embedded.latency.policySeconds": 0.4, "embedded.latency.frameSeconds": 0.08 });
  const { result } = await writeDiff(plain, slow, out, 0.01);
  t.hasStrict(result, { identical: true, parting: null }, "timing alone parts no decision");
  t.not(result.a.seconds, result.b.seconds);
  t.ok(result.motion.parting.metres > 0.01, "though it parts the motion");

  const missed = await run({ "embedded.disturb": "miss" });
  const { status, json } = await pawl(["diff", plain, missed, "--out", out, "--json"]);
  t.equal(status, 1);
  t.strictSame(json.settings, [{ key: "embedded.disturb", a: "none", b: "miss" }]);
  t.hasStrict(json.parting, {
    a: { text: "held(red cube): achieved", claims: [{ witness: "grip", stance: "supports" }] },
    b: { text: "held(red cube): failed", claims: [{ witness: "grip", stance: "refutes" }] },
    afterGap: false,
  });
  t.ok(json.motion.parting.a < json.parting.a.at, "the motion parts before the verdict does");
  t.equal(json.rows.map(({ relation }) => relation[0]).join(""), "ssaaassss", "the runs meet again");
  t.equal(countIn(json.report, /<image /g), 8);
  t.equal(countIn(json.report, /class="curve/g), 10);
  t.match(wordsOf(json.report), "They part");
  const { text } = await writeDiff(plain, missed, out, 0.01);
  t.match(text, /! +[\d.]+ +verdict +held\(red cube\): failed\n.*The decisions part at.*grip refutes: the fingers/s);
});

const begin = [made.task(0), made.subgoal(0)];
const succeed = [made.verdict(8, "achieved"), made.result(9, "achieved"), made.end(9)];

t.test("early looks, late answers and a pause are no decisions", async (t) => {
  const early = [made.verdict(1, "unknown"), made.recovery(1, "lookAgain"), made.fault(2, "policyLate", "hold")];
  const pause = [made.order(3, "pause"), made.order(4, "resume"), made.task(4), made.subgoal(4)];
  const result = await diffOf([...begin, ...succeed], [...begin, ...early, ...pause, ...succeed]);
  t.equal(result.identical, true);
  t.equal(result.rows.filter(({ relation }) => relation === "passing").length, 5, "they are listed all the same");
});

t.test("a stop, a refused chunk, one more retry and a person's verdict are", async (t) => {
  const retry = made.recovery(1, "retry");
  for (const other of [
    made.fault(2, "jointsStale", "stop"),
    made.fault(2, "targetTooFar", "hold"),
    made.recovery(2, "retry"),
    made.verdict(2, "achieved", "person"),
  ]) {
    const result = await diffOf([...begin, retry, ...succeed], [...begin, retry, other, ...succeed]);
    t.hasStrict(result, { identical: false, shared: 3, parting: { a: { at: 8 }, b: { at: 2, type: other.type } } });
  }
});

t.test("a gap is never taken for agreement", async (t) => {
  const holed = await diffOf([...begin, ...succeed], [...begin, LOST, ...succeed]);
  t.hasStrict(holed, { identical: false, parting: null });
  t.match(wordsOf(holed.report), "Cannot tell");
  t.hasStrict((await diffOf([...begin, ...succeed], begin)).parting, { b: null, afterGap: true });
});

t.test("the motion is compared from each run's first subgoal, between its samples", async (t) => {
  function path(start, step, drift) {
    const times = Array.from({ length: 5 / step }, (_, i) => i * step);
    const samples = times.map((s) => made.signals(start + s, 0.5 * s + drift * Math.max(0, s - 2)));
    return [made.task(0), made.subgoal(start), ...samples, made.end(start + 5)];
  }
  t.equal((await diffOf(path(1, 0.05, 0), path(30, 0.125, 0), 1e-6)).motion.parting, null);
  t.match((await diffOf(path(1, 0.05, 0), path(30, 0.125, 0.1), 0.052)).motion.parting, { a: 3.55, b: 32.55 });
  await t.rejects(diffOf([], [], 0), { code: "badUsage" });
});

t.test("one difference among thousands of decisions is found, and the page stays small", async (t) => {
  const many = (odd) => Array.from({ length: 5000 }, (_, i) => made.verdict(i, i === odd ? "failed" : "achieved"));
  const result = await diffOf([...many(-1), made.end(5000)], [...many(3210), made.end(5000)]);
  t.hasStrict(result, { shared: 3210, parting: { b: { at: 3210 } } });
  t.ok(statSync(result.report).size < 5e5);
  t.match(wordsOf(result.report), "Only those around the parting");
});
