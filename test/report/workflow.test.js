import { join } from "node:path";
import t from "tap";
import { writeDiff } from "#pawl/record/report/diff.js";
import { writeReport } from "#pawl/record/report/report.js";
import { scratch } from "../support/recorded.js";
import { forge, made } from "./forge.js";
import { graph, through } from "./graph.js";
import { countIn, wordsOf } from "./page.js";

const out = scratch(t);
const pageOf = async (entries) => (await writeReport(await forge(join(out, "run.mcap"), entries), out)).report;

t.test("a report draws the graph and the path taken", async (t) => {
  const page = await pageOf(through(["missed", "missed", "fault"]));
  t.equal(countIn(page, /class="edge taken"/g), 5);
  t.equal(countIn(page, /<path class="edge"/g), 1, "the way to done was not taken");
  t.equal(countIn(page, /class="node unvisited"/g), 1);
  t.equal(countIn(page, /class="node failed"/g), 2, "the node that threw, and the end whose status is failure");
  t.equal(countIn(page, /class="visits"[^>]*>×3</g), 2);
  t.match(wordsOf(page), /What went off plan .* pick\.look failed the camera is covered .*try, visit 3/);
});

t.test("a graph's names stay text, and one that is too large is named and not drawn", async (t) => {
  t.equal(countIn(await pageOf([graph(0, '"><script>')]), /<script/g), 0);
  t.equal(countIn(await pageOf([graph(0, "__proto__")]), /<rect class="node/g), 7);
  const large = graph(0);
  large.scopes[1].nodes = Array.from({ length: 500 }, (_, i) => ({ name: `n${i}`, type: "noop", detail: "" }));
  t.match(wordsOf(await pageOf([large])), "Subgraph pick It is too large to draw.");
});

t.test("a planned task after a workflow shows no graph", async (t) => {
  const page = await pageOf([...through(["held"]), made.order(9, "task"), made.task(9)]);
  t.equal(countIn(page, /id="workflow"/g), 0);
});

t.test("a diff aligns two runs by node", async (t) => {
  const whole = (name, entries) => forge(join(out, name), [...entries, made.end(99)]);
  const diffOf = async (a, b) => writeDiff(await whole("a.mcap", a), await whole("b.mcap", b), out, 0.01);
  t.ok((await diffOf(through(["held"]), through(["held"], 3))).result.identical, "times and figures part nothing");
  const { result, text } = await diffOf(through(["held"]), through(["missed", "held"]));
  t.hasStrict(result.parting, { a: { text: "try: held" }, b: { text: "try: missed" }, node: "pick.look" });
  t.equal(result.rows.map(({ relation }) => relation[0]).join(""), "ssaaass", "they meet again after the loop");
  t.match(text, "The last node that both began is pick.look.");
  t.equal(countIn(result.report, /class="workflow panel"/g), 2);
});
