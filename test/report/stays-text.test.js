import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import t from "tap";
import { writeDiff } from "#pawl/record/report/diff.js";
import { html } from "#pawl/record/report/html.js";
import { writeReport } from "#pawl/record/report/report.js";
import { CHROMIUM, launch } from "../console/daemon.js";
import { recorded, scratch } from "../support/recorded.js";
import { forge, frame, HEADER, made } from "./forge.js";
import { countIn, wordsOf } from "./page.js";

const out = scratch(t);
const NAME = "<script>window.ran=1</script><img src=x onerror=window.ran=1>tasse à café 杯";
const BREAKOUT = `"'></title></style></svg>${NAME}\u001b[2J\u202e`;

/** Copies of the value, each with one field, at any depth, replaced. */
function* spoiled(value, wrong) {
  if (typeof value !== "object") return;
  for (const [key, inner] of Object.entries(value)) {
    for (const other of [wrong, ...spoiled(inner, wrong)])
      yield Object.assign(structuredClone(value), { [key]: other });
  }
}

function isClean(t, file) {
  const found = /.{0,80}(<script|<img|[^\P{Cc}\n]|\u202e|NaN|Infinity|undefined|\[object)/u;
  t.equal(found.exec(readFileSync(file, "utf8").replace(/base64,[^"]*/g, ""))?.[0], undefined, file);
}

t.test("the template escapes all but its own markup, and takes no value outside quotes", async (t) => {
  t.equal(String(html`<a title="${'"'}">${["<", html`<b>`, false, 0]}</a>`), '<a title="&#34;">&#60;<b>0</a>');
  t.equal(String(html`${{ toString: () => "<b>" }}`), "&#60;b&#62;");
  t.throws(() => html`<a title=${1}>`, SyntaxError);
  t.throws(() => html`<a title="x" ${1}>`, SyntaxError);
});

t.test("no field of an entry can break a page or put markup in it", async (t) => {
  const entries = [
    ...[made.task, made.subgoal, made.trigger, made.signals].map((make) => make(1)),
    ...[made.request(1, 1), made.reply(1, 1), made.recovery(1, "retry"), made.order(1, "stop")],
    ...[made.fault(1, "forceLimit", "stop"), made.verdict(1, "failed")],
    { ...made.result(1, "stopped"), cause: { code: "c", message: "m" } },
    { type: "note", at: 1, text: "t" },
    { type: "named", at: 1, thing: { kind: "place", name: "n" } },
    { type: "gap", at: 1, until: 2, kind: "dropped", message: "m" },
    { type: "preview", at: 1, camera: "scene", format: "png", data: [] },
  ];
  for (const wrong of [BREAKOUT, "constructor", null, 1e308, -1e11, { toString: 1, valueOf: 1 }, [[]]]) {
    const all = entries.flatMap((entry) => [...spoiled(entry, wrong)]);
    const file = await forge(join(out, "spoiled.mcap"), [frame(0), frame(1), ...all, made.end(2)]);
    const { report, missing } = await writeReport(file, out);
    t.match(missing.join(), "cannot be read: its field");
    t.notMatch(missing.join(), "the rest of the file");
    isClean(t, report);
    const { result, text } = await writeDiff(file, await forge(join(out, "sound.mcap"), entries), out, 0.01);
    isClean(t, result.report);
    t.notMatch(text, /[^\P{Cc}\n]|\u202e/u);
  }
});

t.test("nor can the header", async (t) => {
  const entries = [made.task(1), made.end(2)];
  const config = { [BREAKOUT]: [{ a: BREAKOUT }], deep: JSON.parse(`${"[".repeat(99)}${"]".repeat(99)}`) };
  const header = { ...HEADER, release: BREAKOUT, policy: BREAKOUT, config };
  const { report } = await writeReport(await forge(join(out, "<img>.mcap"), entries, header), out);
  isClean(t, report);
  t.match(wordsOf(report), "over 8 deep, are left out");
  for (const wrong of [null, 5, { ...HEADER, startedAt: NAME }, { ...HEADER, origin: NAME }, { ...HEADER, config: 1 }])
    await t.rejects(writeReport(await forge(join(out, "header.mcap"), entries, wrong), out), { name: "Refusal" });
});

t.test("nor can a picture", async (t) => {
  const svg = Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>');
  const preview = (camera, data) => ({ role: "preview", at: 1, camera, message: { format: BREAKOUT, data } });
  const file = await forge(join(out, "pictures.mcap"), [
    ...[preview(BREAKOUT, svg), preview("torn", Buffer.from("ffd8ffe000", "hex")), made.fault(1, "forceLimit", "stop")],
    ...[frame(0, { encoding: BREAKOUT }), frame(1, { height: 4000 }), made.verdict(1, "failed"), made.end(1)],
  ]);
  const { report } = await writeReport(file, out);
  isClean(t, report);
  t.equal(countIn(report, /<image /g), 0);
  t.equal(countIn(report, /This picture is damaged/g), 5);
});

const skip = CHROMIUM === undefined && "there is no chromium on PATH";

t.test("in Chromium, names stay text, nothing is fetched and nothing overflows", { skip }, async (t) => {
  const unverified = await recorded(out, { "task.allowUnverified": true, "task.maxSeconds": 1 }, { instruction: NAME });
  const object = await recorded(
    out,
    {
      objects: { [NAME]: { colour: "red", sizeMetres: 0.04 }, "red cube": { colour: "purple" } },
      "policy.prompt": "pick up the red cube",
    },
    { instruction: `pick up the ${NAME}` },
  );
  t.equal(object.outcome, "achieved");
  const pages = [
    [(await writeReport(unverified.file, out)).report, "h1", NAME],
    [(await writeReport(object.file, out)).report, ".card h3", `held(${NAME}): achieved`],
    [(await writeDiff(unverified.file, object.file, out, 0.01)).result.report, ".card h3", NAME],
  ];
  const browser = await launch();
  t.teardown(() => browser.close());
  for (const [file, selector, text] of pages) {
    const page = await browser.newPage();
    const url = pathToFileURL(file).href;
    const heard = [];
    page.on(
      "request",
      (request) => request.url() === url || request.url().startsWith("data:") || heard.push(request.url()),
    );
    page.on("console", (message) => heard.push(message.text()));
    await page.goto(url);
    t.equal(await page.locator(selector).first().textContent(), text);
    t.equal(await page.locator("script, img, [onerror]").count(), 0);
    t.strictSame(heard, [], "no request, and nothing that the page's own policy had to refuse");
    const found = await page.evaluate(async () => {
      const script = Object.assign(document.createElement("script"), { textContent: "window.ran = 1" });
      document.body.append(script);
      const decoded = [...document.querySelectorAll("image")].map((image) => image.decode());
      const links = [...document.querySelectorAll("a")].map((link) => link.getAttribute("href"));
      return {
        ran: "ran" in window,
        styled: getComputedStyle(document.querySelector("main")).maxWidth !== "none",
        pictures: (await Promise.all(decoded)).length > 0,
        brokenLinks: links.filter((href) => !document.getElementById(href.slice(1))),
      };
    });
    t.strictSame(
      found,
      { ran: false, styled: true, pictures: true, brokenLinks: [] },
      "even an added script is refused",
    );
    for (const width of [1280, 768, 390]) {
      await page.setViewportSize({ width, height: 900 });
      t.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    }
  }
});
