import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import t from "tap";
import { serveLabelling } from "#pawl/console/label/server.js";
import { leastCertainFirst } from "#pawl/learn/looks/certainty.js";
import { LookDesk } from "#pawl/learn/looks/desk.js";
import { LookSet } from "#pawl/learn/looks/set.js";
import { pawl, withFilesUpTo } from "../support/cli.js";
import { CHROMIUM, launch } from "./daemon.js";
import { http, TOKEN } from "./rig.js";

const HOSTILE = `<img src=x onerror="window.ran = 1">`;
const BOX = { left: 8, top: 8, right: 24, bottom: 24 };
/** Grey, and red just where the box is. */
const PICTURE = await sharp({ create: { width: 16, height: 16, channels: 3, background: "#f00" } })
  .extend({ left: 8, top: 8, right: 40, bottom: 24, background: "#808080" })
  .png()
  .toBuffer();

const by = (source, isSo = true) => ({ isSo, source });
const claimsOf = (...stances) => stances.map((stance, i) => ({ witness: `w${i}`, stance, reason: HOSTILE }));
const look = (id, fields) => ({
  version: 1,
  id,
  episode: "e",
  group: "e",
  at: 1,
  moment: "look",
  deed: false,
  text: `pick up the ${id}`,
  effect: { kind: "held", subject: id },
  views: [{ camera: "scene", mount: "scene", before: "e/before.png", after: `e/${id}.png`, box: BOX }],
  window: [],
  body: { after: { toolMetres: [0, 0, 0.06], openingMetres: 0.04, speedMetresPerS: 0 } },
  claims: [],
  ...fields,
});

function setOf(t, looks) {
  const folder = t.testdir({ "looks.jsonl": looks.map((each) => JSON.stringify(each)).join("\n") });
  mkdirSync(join(folder, "e"));
  for (const { views } of looks)
    for (const { before, after } of views)
      for (const name of [before, after]) writeFileSync(join(folder, name), PICTURE);
  return folder;
}

async function serve(t, folder, settings = {}) {
  const all = { host: "127.0.0.1", port: 0, allowedHosts: [], ...settings };
  const served = await serveLabelling(all, new LookDesk(new LookSet(folder)), t.fail);
  t.teardown(served.close);
  return served;
}

async function post(url, body, headers) {
  const reply = await fetch(`${url}looks`, { method: "POST", headers, body: JSON.stringify(body) });
  return { status: reply.status, ...(await reply.json()) };
}

t.test("least certain first", async (t) => {
  const agreed = claimsOf("supports", "supports", "cannotTell");
  const wanted = [
    ["noLabel", { chance: 0.45 }],
    ["noLabel", { chance: 0.99 }],
    ["noLabel", { of: "x" }],
    ["headDoubts", { label: by("gate"), claims: agreed, chance: 0.02 }],
    ["headDoubts", { label: by("operator", false), chance: 0.4 }],
    ["headDoubts", { label: by("simulator", false), chance: 0.99 }],
    ["disagreement", { label: by("gate", false), claims: claimsOf("supports", "refutes") }],
    ["fewWitnesses", { label: by("gate"), claims: claimsOf("supports", "cannotTell") }],
    [undefined, { label: by("gate"), claims: agreed, chance: 0.8 }],
    [undefined, { label: by("gate", false), moment: "underway" }],
    [undefined, { label: by("gate", false), of: "x" }],
    [undefined, { label: by("simulator"), claims: claimsOf("supports", "refutes") }],
    [undefined, { label: by("simulator", false), of: "x" }],
  ];
  const candidates = wanted.map(([, { label, chance, ...rest }], i) => ({ i, look: look("a", rest), label, chance }));
  t.strictSame(
    leastCertainFirst(candidates.reverse()).map(({ candidate, doubt }) => [candidate.i, doubt]),
    wanted.map(([doubt], i) => [i, doubt]),
  );
});

t.test("an answer settles the look's repeats, and the head's scores are heard", async (t) => {
  const sure = { label: by("simulator") };
  const folder = setOf(t, [look("sure", sure), look("repeat", { of: "a" }), look("a"), look("odd", sure)]);
  const set = new LookSet(folder);
  set.saveScores(new Map([["odd", 0.1]]));
  const desk = new LookDesk(set);
  const after = (choice) => {
    desk.choose({ set: folder, id: "a", choice });
    return desk.pile().next.map(({ id }) => id);
  };
  t.strictSame(after("skip"), ["repeat", "odd", "sure"]);
  t.strictSame(after("undo"), ["a", "repeat", "odd"]);
  t.strictSame(after("yes"), ["odd", "repeat", "sure"]);
  t.strictSame(after("no"), ["repeat", "odd", "sure"]);
  t.strictSame(after("unclear"), ["odd", "sure"]);
});

t.test("a line torn at any byte loses no other answer, and a mistyped one is refused", async (t) => {
  const odd = 'würfel "}';
  const folder = setOf(t, [look("a"), look("b"), look(odd, { views: [] })]);
  const file = join(folder, "labels.jsonl");
  new LookSet(folder).answer("a", "yes");
  const first = readFileSync(file);
  new LookSet(folder).answer(odd, "no");
  t.equal(new LookSet(folder).answerTo(odd), "no");
  const line = readFileSync(file).subarray(first.length);
  const torn = Array.from(line, (_, length) => line.subarray(0, length));
  writeFileSync(file, Buffer.concat([first, Buffer.alloc(9), ...torn]));
  new LookSet(folder).answer("b", "unclear");
  const set = new LookSet(folder);
  t.strictSame([set.answerTo("a"), set.answerTo("b"), set.answerTo(odd)], ["yes", "unclear", undefined]);
  writeFileSync(file, '{"version":1,"id":"a","answer":yes}');
  t.throws(() => new LookSet(folder), { code: "badData", message: /line 1.*Mend or remove/ });
});

t.test("the console's access rules hold, and only the set's own pictures are served", async (t) => {
  const folder = setOf(t, [look("a"), look("link")]);
  writeFileSync(join(folder, "e/unnamed.png"), PICTURE);
  rmSync(join(folder, "e/link.png"));
  symlinkSync("../looks.jsonl", join(folder, "e/link.png"));
  await t.rejects(serve(t, folder, { allowedHosts: ["arm.local"] }), { code: "tokenNeeded" });
  const { url } = await serve(t, folder, { token: TOKEN });
  await t.rejects(serve(t, folder, { port: Number(new URL(url).port) }), { code: "portTaken", message: /--port/ });
  const headers = { Authorization: `Bearer ${TOKEN}` };
  const statusOf = async (path, options) => (await http(url, path, options)).status;
  const yes = { set: folder, id: "a", choice: "yes" };

  t.match((await http(url, "/")).headers["content-security-policy"], "default-src 'none'");
  t.strictSame([await statusOf("/looks"), await statusOf("/pictures/e/a.png")], [401, 401]);
  t.equal(await statusOf("/looks", { headers: { ...headers, Host: "other.example" } }), 403);
  t.equal(await statusOf("/pictures/e/a.png", { headers }), 200);
  for (const name of ["e/unnamed.png", "e/link.png", "looks.jsonl", "e/..%2flooks.jsonl"])
    t.equal(await statusOf(`/pictures/${name}`, { headers }), 404, name);
  for (const [status, code, body, sent = headers] of [
    [401, "wrongToken", yes, {}],
    [403, "foreignOrigin", yes, { ...headers, Origin: "http://127.0.0.1:1" }],
    [400, "badMessage", { ...yes, choice: "maybe" }],
    [400, "badMessage", { ...yes, id: "a".repeat(20_000) }],
    [404, "noSuchLook", { ...yes, id: "z" }],
    [409, "otherSet", { ...yes, set: "another" }],
  ])
    t.match(await post(url, body, sent), { status, error: { code } });
  t.equal(new LookSet(folder).answerTo("a"), undefined);
});

t.test("pawl label says when the disk is full, and goes on after a kill", async (t) => {
  const folder = setOf(
    t,
    Array.from({ length: 20 }, (_, i) => look(`l${i}`)),
  );
  async function label(kilobytes, ...flags) {
    const child = spawn(...withFilesUpTo(kilobytes, ["label", folder, "--json", ...flags]));
    t.teardown(() => child.kill("SIGKILL"));
    let printed = "";
    for await (const data of child.stderr.iterator({ destroyOnReturn: false })) {
      printed += data;
      const [, url] = /console +(http\S+)\s/.exec(printed) ?? [];
      if (url) return { child, url };
    }
    throw new Error(printed);
  }
  const refused = pawl(["label", join(folder, "e"), "--json"]);
  const full = await label(1, "--port", "0");
  let [kept, reply] = [-1, { status: 200 }];
  while (reply.status === 200) reply = await post(full.url, { set: folder, id: `l${++kept}`, choice: "no" });
  t.match(reply, { status: 507, error: { code: "notSaved" } });
  t.notMatch(readFileSync(join(folder, "labels.jsonl"), "utf8"), /}$/, "the last line is torn");
  full.child.kill("SIGKILL");

  const { child, url } = await label(100, "--set", "console.port=0");
  t.match((await http(url, "/looks")).json, { answered: kept, next: [{ id: `l${kept}` }] });
  child.kill("SIGINT");
  const [[printed], [status]] = await Promise.all([once(child.stdout, "data"), once(child, "exit")]);
  t.strictSame([status, JSON.parse(printed)], [0, { looks: 20, answered: kept, doubtful: 20 - kept }]);
  t.match(await refused, { status: 2, json: { error: { code: "noLooks" } } });
});

t.test("the page, by keyboard and on a phone", { skip: !CHROMIUM && "There is no Chromium on PATH." }, async (t) => {
  const disputed = { text: HOSTILE, label: by("gate"), claims: claimsOf("supports", "refutes") };
  const folder = setOf(t, [look("cup", { label: by("simulator") }), look("can", disputed), look("cube")]);
  rmSync(join(folder, "e/cup.png"));
  const first = await serve(t, folder, { token: TOKEN });
  const browser = await launch();
  t.teardown(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 360, height: 640 } });
  const [troubles, fetched] = [[], []];
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (line) => /Content Security Policy/.test(line.text()) && troubles.push(line.text()));
  page.on("request", (request) => fetched.push(request.url().replace(first.url, "")));
  const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  const awake = () => page.waitForFunction(() => document.querySelector("footer [aria-disabled=false]"));
  const press = (key) => awake().then(() => page.keyboard.press(key));
  const answers = () => ["cube", "can", "cup"].map((id) => new LookSet(folder).answerTo(id));

  await page.goto(first.url);
  await page.locator("#token:focus").waitFor();
  await page.keyboard.type(`${TOKEN}\n`);
  await shows("#asking", "Is the cube firmly in the gripper");
  t.match(await page.locator("#signals").innerText(), /Opening\s+–\s+40 mm/);
  const colourAt = (name, x, y) =>
    page
      .getByRole("img", { name })
      .evaluate((canvas, at) => [...canvas.getContext("2d").getImageData(...at, 1, 1).data], [x, y]);
  t.strictSame(await colourAt("scene, after", 80, 160), [0, 240, 255, 255], "the box is drawn");
  t.strictSame(await colourAt("scene close-up, after", 600, 600), [255, 0, 0, 255], "and it fills the close-up");
  t.ok(fetched.includes("pictures/e/can.png"), "the next look's picture is fetched ahead");

  await press("Control+y");
  await press("s");
  await shows("#text", HOSTILE);
  t.notOk(await page.locator("#label").isVisible(), "the label is hidden until it is asked for");
  await press("l");
  t.match(await page.locator("#hints").innerText(), /yes by the gate.*disagreed.*refutes<img/s);
  t.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  const undo = await page.locator("#undo").boundingBox();
  t.ok(undo.y + undo.height <= 640, "the buttons stay on the screen");

  await awake();
  await page.locator("#no").evaluate((button) => [button.click(), button.click()]);
  await shows("#views", "Cannot show e/cup.png: it is missing");
  t.strictSame(answers(), [undefined, "no", undefined], "two clicks are one answer");
  await press("u");
  await shows("#text", HOSTILE);
  t.strictSame(answers(), [undefined, undefined, undefined]);

  await first.close();
  await press("y");
  await shows("#trouble", "Pawl does not answer");
  await serve(t, folder, { token: TOKEN, port: Number(new URL(first.url).port) });
  for (const key of ["y", "n", "c"]) await press(key);
  await shows("#done", "Every look is answered");
  t.strictSame(answers(), ["no", "yes", "unclear"]);
  t.equal(await page.locator("#progress").innerText(), "3 of 3 answered, 0 in doubt");
  t.equal(fetched.filter((path) => path === "pictures/e/cube.png").length, 1);
  t.strictSame([troubles, await page.evaluate(() => window.ran)], [[], undefined]);
});
