import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import t from "tap";
import { LookSet } from "#pawl/learn/looks/set.js";
import { Desk } from "../operator/desk.js";
import { chatServer } from "../support/chat.js";
import { pawl, start } from "../support/cli.js";
import { recorded, scratch } from "../support/recorded.js";

const STORED = join(import.meta.dirname, "../record/stored");
const collect = (out, ...args) => pawl(["collect", "--json", "--jobs", "1", "--out", out, ...args]);
const linesOf = (file) =>
  readFileSync(file, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

t.test("a killed collection loses only the episode in progress, and the simulator labels the rest", async (t) => {
  const out = scratch(t);
  const args = ["--episodes", "2", "--first-seed", "2", "--disturb", "none,wrong-object"];
  const child = start(["collect", "--jobs", "1", "--out", out, ...args]);
  await once(child.stderr, "data");
  const names = () => readdirSync(join(out, "episodes"));
  while (names().length < 2) await setTimeout(20);
  child.kill("SIGKILL");
  await once(child, "close");
  const first = join(out, "episodes/2-sort-any-none-policy");
  const { mtimeMs } = statSync(first);

  const { status, json } = await collect(out, ...args);
  t.match({ status, ...json }, { status: 0, episodes: 2, added: 1, resumed: 1, counts: { unlabelled: 0, gate: 0 } });
  t.equal(statSync(first).mtimeMs, mtimeMs);
  t.same(names(), ["2-sort-any-none-policy", "3-sort-any-wrong-object-policy"]);

  const { looks } = new LookSet(out);
  const brief = ({ moment, text, label, hardNegative }) => [moment, text, label.isSo, hardNegative].join(" ").trim();
  t.match(looks.filter(({ group }) => group === "sort-2").map(brief), [
    "underway pick up the red cube false",
    "look pick up the red cube true",
    /^look pick up the (green|blue|yellow) cube false otherText/,
    "underway place the red cube in the bin false",
    "look place the red cube in the bin true",
    /^look place the (green|blue|yellow) cube in the bin false otherText/,
  ]);
  const wrong = looks.find(({ hardNegative }) => hardNegative === "wrongObject");
  t.match(wrong, { effect: { subject: "red cube" }, verdict: "failed", body: { after: { openingMetres: Number } } });
  t.match(
    looks.find(({ of }) => of === wrong.id),
    { text: /^pick up the (?!red)/, label: { isSo: true } },
  );
  t.match(wrong.views, [
    { camera: "scene", box: { left: Number } },
    { camera: "wrist", box: undefined },
  ]);
  t.ok(
    looks.flatMap(({ views }) => views).every(({ before, after }) => before !== after && existsSync(join(out, before))),
  );
});

t.test("a recording's conversations have the very prompt that the verifier sent in it", async (t) => {
  const folder = scratch(t);
  const server = await chatServer(t, () => ({ seen: "", answer: "continue", crop: null }));
  const { file } = await recorded(folder, { "models.verifier.url": server.url });
  const out = join(folder, "set");
  const { json } = await collect(out, "--format", "chat", file);
  t.match(json.counts, { simulator: 0, unlabelled: 0 });
  const all = () => ["chat.jsonl", "chat-held-out.jsonl"].flatMap((name) => linesOf(join(out, name)));
  const skeleton = (messages) =>
    JSON.stringify(messages)
      .replace(/base64,[^"]+/g, "")
      .replace(/0\.[23]0 s/g, "a stride");
  const sent = new Set(server.requests.map(({ body }) => skeleton(body.messages)));
  const replies = (lines) => lines.map(({ messages }) => JSON.parse(messages.at(-1).content).answer);
  t.same(
    all().map(({ messages }) => sent.has(skeleton(messages.slice(0, -1)))),
    [true, true, false, true, true, true],
    "but for the one about another cube, which it was never asked",
  );
  t.same(replies(all()), ["continue", "complete", "continue", "continue", "complete", "continue"]);

  const other = await collect(out, "--format", "chat", "--set", "verifier.pairs=4");
  t.match(other, { status: 2, stderr: /windows of 2 pairs .* gets 4 pairs/ });

  const set = new LookSet(out);
  set.answer(set.looks[1].id, "no");
  t.match((await collect(out, "--format", "chat")).json.counts, { operator: 1, unlabelled: 1 });
  t.same(replies(all()), ["continue", "continue", "continue", "complete", "continue"], "what followed from it is gone");
});

t.test("a question that only a person judged gives looks too, with their answer as a label", async (t) => {
  const folder = scratch(t);
  const desk = await Desk.open({}, { start: false });
  const recorder = await desk.session.record(folder);
  await desk.operator.start();
  await desk.give("task", { task: "pick up the red cube", until: "Is a cube in the air?" });
  await desk.until(({ state }) => state === "needs_person");
  // Long enough for the previews to slow down.
  await desk.wait(12);
  await desk.answer("confirm");
  await desk.until(({ state }) => state === "idle");
  await recorder.close();
  await desk.close();
  await collect(join(folder, "set"), folder);
  const { looks } = new LookSet(join(folder, "set"));
  t.match(looks[0], { moment: "underway", deed: true, label: undefined, effect: { kind: "until" } });
  const answered = { moment: "answer", label: { isSo: true, source: "operator" }, views: { length: 2 } };
  t.match(
    looks.filter(({ label }) => label),
    { length: 1, 0: answered },
  );
});

t.test("recordings of every version are read, each once, and a broken one costs only itself", async (t) => {
  const folder = scratch(t);
  const runs = join(folder, "runs");
  mkdirSync(runs);
  copyFileSync(join(STORED, "version-3.mcap"), join(runs, "copy.mcap"));
  writeFileSync(join(runs, "half.mcap"), readFileSync(join(STORED, "version-1.mcap")).subarray(0, -100));
  writeFileSync(join(runs, "other.mcap"), "not a recording");
  writeFileSync(join(runs, "copy.truth.json"), '{"version": 1, "effects": [{"effect": "cube", "spans": []}]}');
  const first = await collect(join(folder, "set"), STORED, runs);
  t.match(first, {
    status: 1,
    stderr: /half.mcap is cut short.*\n.*Passed over: .*other.mcap/,
    json: { episodes: 2, errors: [{ message: /like in\(cube/ }] },
  });
  writeFileSync(join(runs, "copy.truth.json"), '\ufeff{\r\n"version": 1, "effects": []\r\n}\r\n');
  const { json } = await collect(join(folder, "set"), STORED, runs);
  t.match(json, { episodes: 3, added: 1, resumed: 2 });
  t.equal(new Set(new LookSet(join(folder, "set")).looks.map(({ episode }) => episode)).size, 3);
});

t.test("bad input is refused before anything is played", async (t) => {
  const out = scratch(t);
  const refusal = async (...args) => (await collect(out, ...args)).json.error;
  t.match(await refusal("--episodes", "1", "--disturb", "handle-slip"), { message: /--scene drawer/ });
  t.match(await refusal("--episodes", "1", STORED), { message: /not both/ });
  t.match(await refusal(out), { code: "noRecordings" });
  t.same(readdirSync(out), []);
  mkdirSync(join(out, "episodes"));
  t.match(await refusal("--episodes", "1"), { code: "folderInUse" });
});
