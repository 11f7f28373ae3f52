import { setTimeout as sleep } from "node:timers/promises";
import sharp from "sharp";
import t from "tap";
import { PictureTray } from "#pawl/console/picture-tray.js";
import { LIMITS } from "#pawl/console/thread/limits.js";
import { http, join, rig } from "./rig.js";

const SUBGOAL = { text: "pick up the cup", effect: { kind: "held", subject: "cup" } };
const FAULT = { code: "forceLimit", response: "stop", message: "Too hard. Free the arm." };
const WATCH = { type: "watch", pictures: true };

/** Seeded, and so hard to compress that one picture fills a client's window. */
function noise(width, height, seed) {
  let state = seed;
  const data = new Uint8Array(3 * width * height).map(() => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return state >>> 24;
  });
  return { width, height, encoding: "rgb8", stride: 3 * width, data };
}

function plain(encoding, pixel, width = 40, height = 30) {
  const stride = width * pixel.length + 5;
  const data = new Uint8Array(stride * height).map((_, i) =>
    i % stride < stride - 5 ? pixel[(i % stride) % pixel.length] : 99,
  );
  return { width, height, encoding, stride, data };
}

const metric = async (cell, name) =>
  Number(
    (await http(cell.url, "/metrics")).body
      .split("\n")
      .find((line) => line.startsWith(`pawl_${name} `))
      ?.split(" ")[1],
  );

t.test("every encoding keeps its colours, and the policy's pictures every value", async (t) => {
  const cell = await rig(t);
  const client = await join(cell.url);
  client.send(WATCH);
  const frames = [
    [plain("rgb8", [200, 100, 20]), [200, 100, 20]],
    [plain("bgr8", [220, 100, 40]), [40, 100, 220]],
    [plain("rgba8", [200, 100, 20, 0]), [200, 100, 20]],
    [plain("bgra8", [200, 100, 20, 0], 1600, 40), [20, 100, 200]],
    [plain("mono8", [180]), [180, 180, 180]],
  ];
  for (const [frame, colour] of frames) {
    const before = frame.data.slice();
    cell.show(frame);
    const { file, width } = await client.next("picture");
    const { data, info } = await sharp(file).raw().toBuffer({ resolveWithObject: true });
    t.ok(
      data.every((value, i) => Math.abs(value - colour[i % 3]) <= 3),
      frame.encoding,
    );
    t.same([width, info.width], [frame.width, Math.min(frame.width, LIMITS.picturePixels)]);
    t.equal(Buffer.compare(frame.data, before), 0, "the frame is left as it was");
  }
  const image = noise(900, 20, 1);
  cell.tell({
    type: "policyRequest",
    at: 0,
    id: 7,
    prompt: "go",
    state: {},
    pictures: [{ key: "k", camera: "scene", image }],
  });
  const sent = await client.next("picture");
  t.match(sent, { role: "policy", id: 7, key: "k", mime: "image/png" });
  t.equal(Buffer.compare(await sharp(sent.file).raw().toBuffer(), image.data), 0);

  const data = await sharp(sent.file).jpeg().toBuffer();
  const pictures = [{ key: "scene", camera: "scene", image: { ...image, encoding: "jpeg", stride: 0, data } }];
  cell.tell({ type: "agentRequest", at: 0, id: 8, attempt: 1, subgoal: "go", text: "{}", pictures });
  t.match(await client.next("picture"), { role: "policy", id: 8, key: "scene", width: 900 }, "an agent's too");

  cell.show({ ...plain("rgb8", [1, 2, 3]), height: 5000 });
  while (cell.warnings.length === 0) await client.next("pulse");
  t.match(cell.warnings, [/cannot show the picture live\/scene/]);
  cell.show(plain("mono8", [7]));
  t.ok(await client.next("picture"), "a bad frame ends nothing");
});

t.test("pictures are copied only while someone watches, one at a time, and only the newest", async (t) => {
  const posted = [];
  const tray = new PictureTray(({ picture }) => posted.push(`${picture.label.camera}${picture.label.at}`));
  const image = noise(4, 4, 1);
  for (let at = 0; at < 100; at++) for (const camera of "ab") tray.put({ role: "live", camera, at }, image);
  await sleep(20);
  t.same(posted, []);
  tray.watch(true);
  await sleep(20);
  tray.put({ role: "live", camera: "a", at: 100 }, image);
  await sleep(120);
  t.same(posted, ["a99"]);
  tray.encoded();
  await sleep(20);
  t.same(posted, ["a99", "b99"], "each camera has its turn");
  tray.watch(false);
});

t.test("a client that joins late is told the present", async (t) => {
  const cell = await rig(t);
  const early = await join(cell.url);
  const [before, after] = [1, 2].map((at) => ({ ...noise(32, 24, at), camera: "scene", observedAt: at }));
  const tracks = [{ from: [1, 2], to: [3, 4] }];
  const claims = [{ witness: "grip", stance: "supports", observedAt: 2, reason: "It holds." }];
  cell.tell({ type: "fault", at: 1, fault: FAULT });
  for (const verdict of ["failed", "achieved"])
    cell.tell({
      type: "verdict",
      at: 2,
      lookedAt: 2,
      subgoal: SUBGOAL,
      claims,
      ruling: { verdict },
      pictures: [{ before, after, tracks }],
    });
  for (let at = 0; at < 2000; at++) {
    cell.tell({ type: "signals", at, speedMetresPerS: 0.1, alteredMetres: 0 });
    if (at < 300) cell.tell({ type: "note", at, text: `note ${at}` });
  }
  cell.tell({ type: "policyReply", at: 3, id: 1, seconds: 0.08, rows: [] });
  cell.become({ state: "stopped", stop: FAULT });
  await early.next("pulse", ({ latencies }) => latencies.length > 0);

  const late = await join(cell.url);
  const { hello } = late;
  t.match(hello, {
    protocol: 1,
    status: { state: "stopped", stop: FAULT },
    verdict: { id: 2, claims, ruling: { verdict: "achieved" }, pictures: [{ camera: "scene", tracks }] },
    faults: [{ fault: FAULT }],
    latencies: [{ seconds: 0.08 }],
  });
  t.same([hello.news.length, hello.news.at(-1).text], [100, "note 299"]);
  t.same([hello.signals.length, hello.signals.at(-1).at], [600, 1999]);
  late.send(WATCH);
  t.match(
    [await late.next("picture"), await late.next("picture")],
    [
      { role: "before", id: 2, at: 1 },
      { role: "after", id: 2, at: 2 },
    ],
  );
  t.notOk(
    early.heard.some(({ type }) => type === "picture"),
    "pictures go only to those who ask",
  );
});

t.test("a slow client loses pictures and then its connection, and delays nobody", async (t) => {
  const cell = await rig(t);
  const [quick, slow, dead] = await Promise.all([1, 2, 3].map(() => join(cell.url)));
  for (const client of [quick, slow, dead]) client.send(WATCH);
  await Promise.all([slow, dead].map((client) => client.give({ order: "pause" })));
  for (const client of [slow, dead]) client.socket.pause();
  for (let at = 1; at <= 5; at++) {
    cell.show({ ...noise(480, 360, at), observedAt: at });
    t.ok((await quick.next("picture", (picture) => picture.at === at)).file.length > LIMITS.pictureWindowBytes);
  }
  cell.become({ state: "running" });
  await quick.next("status");
  dead.send({ type: "order", order: "stop" });
  while (cell.orders.at(-1).order !== "stop") await quick.next("pulse");

  slow.socket.resume();
  const seen = () => slow.heard.filter(({ type }) => type !== "pulse").map(({ type, at }) => at ?? type);
  while (!seen().includes(5)) await slow.next("pulse");
  t.same(seen(), [1, "status", 5], "its status waited behind one picture, and then came the newest");
  t.equal(await metric(cell, "console_dropped_pictures_total"), 6);

  slow.socket.close();
  await slow.closed;
  for (let at = 0; (await metric(cell, "console_clients")) > 1; at++) {
    cell.tell({ type: "note", at, text: "x".repeat(200_000) });
    await quick.next("news");
  }
  t.match(await quick.give({ order: "pause" }), { ok: true }, "the one that never read is gone, and not the other");
  dead.socket.terminate();
});

t.test("/healthz and /metrics follow the loop, the inputs, the policy and the gate", async (t) => {
  const cell = await rig(t);
  const client = await join(cell.url);
  const reported = (at) => {
    cell.now = at;
    return client.next("pulse", (pulse) => pulse.at === at);
  };
  t.match(await http(cell.url, "/healthz"), {
    status: 503,
    json: { ok: false, problems: ["jointsSilent", "cameraStale"] },
  });

  for (let step = 0; step < 5000; step++) cell.turn(step / 1000, true, 15e-6);
  cell.turn(5, false, 1);
  cell.body = { observedAt: 4.75 };
  cell.show({ ...noise(8, 8, 1), observedAt: 4.5 });
  cell.tell({ type: "policyReply", at: 1, id: 1, seconds: 0.08, rows: [] });
  cell.tell({ type: "policyReply", at: 1, id: 2, seconds: 9, error: "down" });
  cell.tell({ type: "fault", at: 1, fault: FAULT });
  cell.tell({ type: "verdict", at: 2, subgoal: SUBGOAL, claims: [], ruling: { verdict: "failed" }, pictures: [] });
  await reported(5);
  t.match(await http(cell.url, "/healthz"), { status: 200, json: { ok: true } });
  const lines = (await http(cell.url, "/metrics")).body.split("\n");
  const expected = [
    'step_duration_seconds_bucket{le="0.00001"} 0',
    'step_duration_seconds_bucket{le="0.00002"} 5000',
    "step_duration_seconds_count 5000",
    'step_period_seconds_bucket{le="0.0009"} 0',
    'step_period_seconds_bucket{le="0.0011"} 4999',
    "joints_age_seconds 0.25",
    'frame_age_seconds{camera="scene"} 0.5',
    "policy_latency_seconds_sum 0.08",
    "policy_errors_total 1",
    'verdicts_total{verdict="failed"} 1',
    'verdicts_total{verdict="achieved"} 0',
    'faults_total{code="forceLimit",response="stop"} 1',
    'state{state="idle"} 1',
  ];
  for (const line of expected) t.ok(lines.includes(`pawl_${line}`), line);

  cell.show({ ...noise(8, 8, 1), observedAt: 8 });
  t.match(
    (await reported(8)).ages.cameras,
    [{ seconds: 3.5 }],
    "a repeated picture with a new stamp is no new picture",
  );
  t.ok((await http(cell.url, "/healthz")).json.problems.includes("cameraStale"));

  cell.become({ state: "paused" });
  await cell.close();
  t.equal(await client.closed, 1001);
  t.ok(
    client.heard.some(({ status }) => status?.state === "paused"),
    "the last status comes before the end",
  );
});
