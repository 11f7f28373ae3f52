import { once } from "node:events";
import { createServer } from "node:http";
import t from "tap";
import { graph, node, through } from "../report/graph.js";
import { CHROMIUM, daemon, launch } from "./daemon.js";
import { http, join, rig, TOKEN } from "./rig.js";

const HOSTILE = `<script>window.ran = 1</script><img src=x onerror="window.ran = 1">`;
const GREY = { width: 100, height: 100, encoding: "mono8", stride: 100, data: new Uint8Array(1e4).fill(90) };
const slow = () => ({ timeout: 200_000 });

if (CHROMIUM === undefined) {
  t.plan(0, "The console's page is tested in Chromium, and there is none on PATH.");
  process.exit(0);
}
const browser = await launch();
t.teardown(() => browser.close());

async function open(t, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
  const troubles = [];
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (line) => /Content Security Policy/.test(line.text()) && troubles.push(line.text()));
  page.on("request", (request) => request.url().startsWith(url) || troubles.push(request.url()));
  t.teardown(() => page.close());
  await page.goto(url);
  return Object.assign(page, {
    troubles,
    button: (name) => page.getByRole("button", { name, exact: true }),
    shows: (selector, hasText) => page.locator(selector, { hasText }).first().waitFor(),
    async start(task) {
      await page.getByRole("textbox", { name: "Task" }).fill(task);
      await page.button("Start").click();
    },
  });
}

const statusOf = async (url, options) => (await http(url, "/status", options)).json.status;

/** Where the blue or the cyan pixels lie on a canvas, in shares of it. */
const boundsOn = (canvas, colour) =>
  canvas.evaluate((element, wanted) => {
    const { data, width, height } = element.getContext("2d").getImageData(0, 0, element.width, element.height);
    const [xs, ys] = [[], []];
    for (let i = 0; i < width * height; i++) {
      const [r, g, b] = data.subarray(4 * i);
      if (wanted === "blue" ? b < 2 * Math.max(r, g) + 30 : Math.min(g, b) < r + 120) continue;
      xs.push((i % width) / width);
      ys.push(Math.floor(i / width) / height);
    }
    return xs.length > 0 && { left: Math.min(...xs), top: ys[0], right: Math.max(...xs), bottom: ys.at(-1) };
  }, colour);

t.test("a task, a stop, a resume, a call for a person and a drawn box, on the real daemon", slow(), async (t) => {
  const { url } = await daemon(
    t,
    ["recovery.retries=0", "recovery.ownTries=0", "embedded.speed=2"],
    ["--disturb", "miss"],
  );
  const page = await open(t, url);
  await page.shows("#state", "Idle");

  await page.button("Name a thing").click();
  const scene = page.locator("#cameras canvas[data-at]").first();
  const [cube, { x, y, width, height }] = [await boundsOn(scene, "blue"), await scene.boundingBox()];
  await page.mouse.move(x + width * cube.right + 3, y + height * cube.bottom + 3);
  await page.mouse.down();
  await page.mouse.move(x + width * cube.left - 1, y + height * cube.top - 1, { steps: 3 });
  await page.mouse.up();
  await page.getByRole("textbox", { name: "Name" }).fill("sapphire");
  await page.button("Save name").click();
  await page.shows("#toast", "sapphire");
  t.ok((await statusOf(url)).objects.includes("sapphire"), "the box names the blue cube");

  await page.start(HOSTILE);
  await page.shows("#toast[data-tone=bad]", "<script>");
  t.equal((await statusOf(url)).state, "idle", "a refused task starts nothing");

  await page.start("put the red cube in the bin");
  await page.shows("#state", "Running");
  await page.getByRole("textbox", { name: "Task" }).pressSequentially(" and");
  await page.keyboard.press("Escape");
  await page.shows("#state", "Stopped");
  t.match((await statusOf(url)).stop, { code: "interrupted", message: /console at 127.0.0.1/ }, "Escape, while typing");
  await page.shows("#faults .next-step", /\w/);

  await page.button("Resume").click();
  await page.shows("#state", "Needs a person");
  t.equal(await page.locator("#question-text").textContent(), "Do the fingers hold the red cube?");
  await page.shows("#verdict", "failed");
  await page.shows("#claims li", /grip.*refutes/);
  t.equal(await page.locator("#prompt").textContent(), "pick up the red cube");
  await page.locator("#policy-pictures canvas[data-at]").nth(1).waitFor();

  await page.button("Retry").click();
  await page.shows("#summary", "ended: achieved");
  t.equal(await page.getByRole("img", { name: "earned" }).count(), 2);
  await page.shows("#news li", "retry, by console at 127.0.0.1");

  await page.reload();
  await page.shows("#verdict", /in\(red cube, bin\)achieved/);
  await page.locator("#looks canvas[data-at]").first().waitFor();
  await page.shows("#faults li", "interrupted");
  await page.shows("#plots figure", /Latency\d+ ms/);
  t.equal(await page.evaluate("window.ran"), undefined);
  t.same(page.troubles, [], "no error, and nothing from elsewhere");
});

t.test("a tablet signs in, a hostile task stays text, and Stop stays in reach", slow(), async (t) => {
  const served = await daemon(t, [`console.token=${TOKEN}`, "task.allowUnverified=true"]);
  const page = await open(t, served.url, { viewport: { width: 820, height: 1180 }, hasTouch: true });
  for (const token of ["not-the-token-at-all", TOKEN]) {
    await page.getByLabel("Token").fill(token);
    await page.button("Connect").tap();
    await (token === TOKEN ? page.shows("#state", "Idle") : page.shows("#token-error", "not this console's token"));
  }
  await page.start(HOSTILE);
  for (const selector of ["#instruction", "#prompt", "#news li"]) await page.shows(selector, HOSTILE);
  t.same(await page.evaluate("[window.ran, document.querySelectorAll('main script, main img').length]"), [null, 0]);

  for (const [width, height] of [
    [820, 1180],
    [1180, 820],
    [1024, 768],
    [768, 1024],
  ]) {
    await page.setViewportSize({ width, height });
    const seen = await page.evaluate(() => {
      scrollTo(0, 1e6);
      const { x, y, width, height } = document.getElementById("stop").getBoundingClientRect();
      const onTop = document.elementFromPoint(x + width / 2, y + height / 2)?.closest("#stop") != null;
      return { onTop, large: width >= 160 && height >= 56, fits: document.documentElement.scrollWidth <= innerWidth };
    });
    t.same(seen, { onTop: true, large: true, fits: true }, `Stop is in reach at ${width} by ${height}`);
  }
  await page.locator("#stop").tap();
  await page.shows("#state", "Stopped");
  t.notMatch(served.printed() + page.url(), TOKEN);
  t.same(page.troubles, []);
});

t.test("a page on another port of this computer can neither give an order nor frame the console", slow(), async (t) => {
  const { url } = await daemon(t);
  const other = createServer((_request, response) => response.setHeader("Content-Type", "text/html").end("<p>Hello"));
  await once(other.listen(0, "127.0.0.1"), "listening");
  t.teardown(() => other.close().closeAllConnections());
  const page = await open(t, `http://127.0.0.1:${other.address().port}/`);
  const opened = await page.evaluate(async (target) => {
    await fetch(`${target}stop`, { method: "POST", mode: "no-cors" }).catch(() => {});
    const frame = Object.assign(document.createElement("iframe"), { src: target });
    await new Promise((onload) => document.body.append(Object.assign(frame, { onload })));
    const socket = new WebSocket(`${target.replace("http", "ws")}ws`);
    return new Promise((resolve) =>
      Object.assign(socket, { onopen: () => resolve(true), onerror: () => resolve(false) }),
    );
  }, url);
  t.equal(opened, false);
  t.equal(await page.frames()[1].locator("#stop").count(), 0);
  t.match((await http(url, "/metrics")).body, 'pawl_console_denied_total{code="foreignOrigin"} 2');
  t.equal((await statusOf(url)).stop, undefined);
  await t.rejects(join(url, { headers: { Host: "other.example" } }), /403/);
});

t.test("a workflow is drawn with its path, for one who watches and one who joins", slow(), async (t) => {
  const cell = await rig(t);
  const page = await open(t, cell.url);
  await page.shows("#state", "Idle");
  const news = through(["missed", "fault"]);
  for (const one of news.slice(0, 3)) cell.tell(one);
  await page.locator("#workflow .node.started").nth(1).waitFor();
  for (const one of news.slice(3)) cell.tell(one);
  await page.shows("#news", "pick.look: the camera is covered");
  for (const one of [page, await open(t, cell.url)]) {
    await one.getByRole("img", { name: "The workflow: try ×2, finished; halt ×1, finished" }).waitFor();
    t.equal(await one.locator("#workflow .edge.taken").count(), 5);
    await one.shows("#news .when", "ago");
    t.ok((await one.locator("#workflow .when").allTextContents()).includes("missed"), "edges keep their labels");
  }
  cell.tell(graph(9, HOSTILE));
  cell.tell(node(9, "nowhere/nothing", "started"));
  await page.shows("#workflow text", "<script>");
  cell.tell({ type: "order", at: 10, order: { order: "task", task: "pick up the cup" }, by: "Ada" });
  await page.locator("#workflow-panel").waitFor({ state: "hidden" });
  t.strictSame([page.troubles, cell.warnings, await page.evaluate("window.ran")], [[], [], undefined]);
});

t.test("no stray key gives an order, an answer names its question, and a finger draws", slow(), async (t) => {
  const cell = await rig(t);
  const allowed = ["task", "resume", "stop", "confirm", "name"];
  cell.become({ state: "needs_person", allowed, question: { id: 41, why: HOSTILE, text: "Is it?" } });
  const page = await open(t, cell.url, { hasTouch: true });
  const strays = async () => {
    for (const key of ["Enter", "Space", "r", "y", "ArrowDown", "Control+Enter"]) await page.keyboard.press(key);
  };
  await page.getByRole("textbox", { name: "Task" }).fill("pick up the cup");
  await page.shows("#question-why", HOSTILE);
  await strays();
  await page.button("Resume").click();
  await strays();
  await page.button("Confirm").click();
  await page.shows("#toast", "Took confirm.");
  t.match(cell.orders, [{ order: "resume" }, { order: "confirm", question: 41 }]);
  t.equal(cell.orders.length, 2);
  t.ok(await page.button("Retry").isDisabled(), "what is not allowed is not offered");

  // A picture that is not live cannot be drawn on.
  let frames = 0;
  const live = setInterval(() => cell.show({ ...GREY, data: GREY.data.with(0, ++frames % 256) }), 100);
  t.teardown(() => clearInterval(live));
  await page.locator("#cameras canvas[data-at]").waitFor();
  await page.locator("#cameras .stale").waitFor({ state: "hidden" });
  await page.button("Name a thing").tap();
  const { x, y, width, height } = await page.locator("#cameras canvas").boundingBox();
  const touch = await page.context().newCDPSession(page);
  for (const [type, across, down] of [
    ["touchStart", 0.25, 0.5],
    ["touchMove", 0.4, 0.7],
    ["touchMove", 0.5, 1.2],
  ])
    await touch.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: [{ x: x + across * width, y: y + down * height }],
    });
  // A finger that lifts in mid-stroke is a fling, and Chromium makes no click of the tap that ends one.
  await page.waitForTimeout(300);
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await page.getByLabel("Kind").selectOption("place");
  await page.getByRole("textbox", { name: "Name" }).fill("tray");
  await page.button("Save name").tap();
  await page.shows("#toast", "Took name.");
  t.match(cell.orders.at(-1), { kind: "place", name: "tray", camera: "scene" });
  t.same(cell.orders.at(-1).box, { left: 0.25, top: 0.5, right: 0.5, bottom: 1 });
});

t.test("tracks are drawn, a stale camera and a lost link are shown, and nothing is sent later", slow(), async (t) => {
  const cell = await rig(t);
  const page = await open(t, cell.url);
  const frame = { ...GREY, camera: "scene", observedAt: 0 };
  const pictures = [{ before: frame, after: frame, tracks: [{ from: [20, 30], to: [60, 80] }] }];
  const subgoal = { text: "", effect: { kind: "held", subject: "cup" } };
  cell.tell({ type: "verdict", at: 0, lookedAt: 0, subgoal, claims: [], ruling: { verdict: "failed" }, pictures });
  const drawn = await boundsOn(page.locator("#looks canvas[data-at]").nth(1), "cyan");
  t.same(
    Object.values(drawn).map((share) => Math.round(10 * share)),
    [2, 3, 6, 8],
  );

  cell.show(frame);
  cell.now = 7;
  await page.shows("#cameras .stale", "NOT LIVE");
  await page.shows("#alarm", "camera scene");

  await page.getByRole("textbox", { name: "Task" }).fill("pick up the cup");
  await cell.close();
  await page.shows("#state", "No connection");
  t.ok(await page.button("Start").isDisabled());
  await page.keyboard.press("Escape");
  await page.shows("#toast", "NOT confirmed");

  const next = await rig(t, { port: Number(new URL(cell.url).port) });
  await page.shows("#state", "Idle");
  t.equal(await page.locator("#verdict").textContent(), "", "the old daemon's verdict is gone");
  t.same(next.orders, []);
});

t.test("a daemon that hangs is shown as silent, and a page with no seat can still stop", slow(), async (t) => {
  const { url, child } = await daemon(t);
  const page = await open(t, url);
  await page.shows("#state", "Idle");
  child.kill("SIGSTOP");
  await page.shows("#state", "No connection");
  // The first lasts only until the page has tried to connect again.
  t.match(await page.locator("#summary").textContent(), /gone silent|does not answer/);
  child.kill("SIGCONT");
  await page.shows("#state", "Idle");

  await Promise.allSettled(Array.from({ length: 40 }, () => join(url)));
  const late = await open(t, url);
  await late.shows("#summary", "no more clients");
  await late.locator("#stop").click();
  await page.shows("#state", "Stopped");
  t.match((await statusOf(url)).stop, { code: "interrupted" });
});
