import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { Operator } from "#pawl/app/operator/operator.js";
import { writeReport } from "#pawl/record/report/report.js";
import { Series } from "#pawl/record/report/series.js";
import { pawl } from "../support/cli.js";
import { LONG } from "../support/long.js";
import { itemsOf, recorded, scratch } from "../support/recorded.js";
import { forge, frame, LOST, made } from "./forge.js";
import { countIn, wordsOf } from "./page.js";

const out = scratch(t);

t.test("a missed grasp", async (t) => {
  const { file } = await recorded(out, { "embedded.disturb": "miss" });
  const { status, json } = await pawl(["report", file, "--out", out, "--json"]);
  t.equal(status, 0);
  t.strictSame([json.outcome, json.missing, json.leftOut], ["achieved", [], []]);
  const words = wordsOf(json.report);
  t.match(words, /off plan [\d.]+ s verdict held\(red cube\): failed the fingers closed on nothing/, "why, at the top");
  for (const said of ["a scripted stand-in", "lift clear and retry", "Altered by the guard", "embedded.disturb miss"])
    t.match(words, said);

  const verdicts = (await itemsOf(file)).filter(({ type }) => type === "verdict");
  const cards = readFileSync(json.report, "utf8").match(/<article class="card.*?<\/article>/gs);
  t.equal(cards.length, verdicts.length);
  for (const [i, { claims, pictures }] of verdicts.entries()) {
    for (const { reason } of claims) t.match(cards[i], reason.replaceAll('"', "&#34;"));
    t.equal(cards[i].match(/<image /g).length, 2 * pictures.length, "before and after, from each camera");
    const followed = pictures.flatMap(({ tracks }) => tracks).filter(({ to }) => to);
    const trails = [...cards[i].matchAll(/class="trail" d="([^"]*)"/g)].flatMap(([, d]) => d.match(/L/g));
    t.equal(trails.length, followed.length, "a path for each point that was followed");
  }
  t.equal(countIn(json.report, /class="curve/g), 5);
  t.equal(countIn(json.report, /<article class="call.*?<image .*?<image .*?<\/article>/gs), 8);

  const first = readFileSync(json.report, "utf8");
  const again = await pawl(["report", file, "--out", out, "--until", "5"]);
  t.equal(again.stdout, `${join(out, "run.2.html")}\n`, "the path alone, of a new file");
  t.equal(readFileSync(json.report, "utf8"), first);
  t.match(wordsOf(again.stdout.trim()), "It shows 0.00 s to 5.00 s");
  t.notMatch(wordsOf(again.stdout.trim()), "held(red cube): achieved");

  const bytes = readFileSync(file);
  writeFileSync(join(out, "killed.mcap"), bytes.subarray(0, bytes.length / 2));
  const killed = await writeReport(join(out, "killed.mcap"), out);
  t.match(killed, { outcome: null, missing: [/stops before the run's end/] });
  t.match(wordsOf(killed.report), /not whole.*No result The recording ends before the task does/);

  writeFileSync(join(out, "bad.mcap"), bytes.fill(7, Math.floor(bytes.length / 2), Math.floor(bytes.length / 2) + 99));
  t.equal((await writeReport(join(out, "bad.mcap"), out)).missing.length, 1, "damage is a gap");
});

t.test("a person's answer shows as theirs, and the last result is the outcome", LONG, async (t) => {
  async function play(session, { instruction }) {
    const operator = new Operator(session, { out });
    const ended = () => new Promise((resolve) => operator.onRun(({ event }) => event === "result" && resolve()));
    await operator.start();
    await Promise.all([ended(), operator.give({ order: "task", task: instruction }, "Ada")]);
    await Promise.all([ended(), operator.give({ order: "reject" }, "Ada")]);
    return operator.retire();
  }
  const { file, outcome } = await recorded(out, { "embedded.disturb": "miss", "recovery.retries": 0 }, { play });
  const result = await writeReport(file, out);
  t.equal(result.outcome, outcome);
  t.match(wordsOf(result.report), /result needs a person \(retriesSpent\).*order reject, by Ada/);
  t.match(wordsOf(result.report), "failed, by a person's answer rejected by Ada");
});

t.test("gaps and dropped frames are said", async (t) => {
  const entries = [made.task(0), frame(0), made.trigger(1), LOST, LOST, made.verdict(4, "failed")];
  const file = await forge(join(out, "gaps.mcap"), [...entries, made.end(5, { evidence: 1, previews: 9 })]);
  const { report, missing } = await writeReport(file, out);
  t.match(missing, [/^From 1.00 s to 4.00 s, 2 entries/, /9 previews and policy pictures, 1 frame that a witness/]);
  t.equal(countIn(report, /<image /g), 1);
  t.match(wordsOf(report), "This frame was dropped from the recording. scene, after");
  t.match(wordsOf(report), "Gripper opening not measured");
  t.match(wordsOf((await writeReport(await forge(file, [made.end(0)]), out)).report), "holds no task");
});

t.test("the summary has a slip, and a contact only just before trouble", async (t) => {
  const felt = (at, trigger) => ({ ...made.trigger(at), trigger });
  const entries = [felt(1, "contact"), felt(5, "slip"), felt(7, "contact"), made.fault(8, "forceLimit", "stop")];
  const { report } = await writeReport(await forge(join(out, "felt.mcap"), [...entries, made.end(9)]), out);
  t.match(wordsOf(report), /off plan 5.00 s trigger slip: [a-z ]+ 7.00 s trigger [a-z ]+ 8.00 s fault forceLimit/);
});

t.test("an hour fits on a page, with its one spike and its one failure", LONG, async (t) => {
  function* hour() {
    yield made.task(0);
    for (let tick = 0; tick < 72_000; tick++) {
      const at = tick / 20;
      yield made.signals(at, Math.sin(at), tick === 40_001 ? 77 : 1 + Math.sin(tick));
      if (tick % 10 === 0) yield* [made.request(at, tick), made.reply(at, tick)];
      if (tick % 60 === 0) yield* [made.trigger(at), frame(at), made.verdict(at, at === 1800 ? "failed" : "achieved")];
    }
    yield* [made.result(3600, "achieved"), made.end(3600)];
  }
  const { report, leftOut } = await writeReport(await forge(join(out, "hour.mcap"), hour()), out);
  t.ok(statSync(report).size < 1.5e6, `${statSync(report).size} bytes`);
  t.match(leftOut, [/600 of 2403 events/, /pictures for 40 of 1200 verdicts/, /thinned/, /--from/]);
  t.match(wordsOf(report), "peak 77 N");
  t.match(readFileSync(report, "utf8"), /class="curve[^>]* 55.56 3.8 /, "the spike is drawn, at its time");
  t.match(readFileSync(report, "utf8"), /<article class="card panel bad"(?:(?!<\/article>).)*<image /s);
  t.match(wordsOf(report), /7200 calls.* Here are 8/);
});

t.test("a thinned series keeps its extremes, and is not drawn across a silence", async (t) => {
  const series = new Series();
  for (let i = 0; i < 100_000; i++) series.add(i / 20 + (i >= 50_000 ? 60 : 0), { 777: 9, 70001: -9 }[i] ?? 0);
  const lines = series.lines();
  t.equal(lines.length, 2);
  t.ok(lines.flat().length <= 2400);
  t.strictSame(
    lines.flat().filter(([, value]) => value !== 0),
    [
      [777 / 20, 9],
      [70_001 / 20 + 60, -9],
    ],
  );
});

t.test("bad input is refused", async (t) => {
  const file = await forge(join(out, "short.mcap"), [made.end(1)]);
  writeFileSync(join(out, "notes.mcap"), "no recording");
  t.match(await pawl(["report", join(out, "notes.mcap"), "--out", out, "--json"]), {
    status: 2,
    json: { error: { code: "notARecording" } },
  });
  await t.rejects(writeReport(join(out, "absent.mcap"), out), { code: "unreadableFile" });
  await t.rejects(writeReport(file, join(file, "under")), { code: "badOutFolder" });
  await t.rejects(writeReport(file, out, { from: 2, until: 1 }), { code: "badUsage" });
  await t.rejects(writeReport(file, out, { from: 2, until: 3 }), { message: /lasts 1.00 s/ });
});
