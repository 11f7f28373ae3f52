import { once } from "node:events";
import { connect } from "node:net";
import t from "tap";
import { LIMITS } from "#pawl/console/thread/limits.js";
import { Orders } from "#pawl/console/thread/orders.js";
import { Refusal } from "#pawl/core/errors.js";
import { http, join, rig } from "./rig.js";

const BOX = { left: 0.1, top: 0.2, right: 0.3, bottom: 0.4 };
const NAME = { order: "name", kind: "object", name: "cup", camera: "scene", box: BOX };

t.test("orders arrive whole, and their answers come back after the status that they left", async (t) => {
  const cell = await rig(t);
  const client = await join(cell.url, { query: "?client=script" });
  const orders = [
    { order: "task", task: "pick up the 杯" },
    { order: "pause" },
    { order: "confirm", question: 3 },
    NAME,
  ];
  for (const order of orders) t.match(await client.give(order), { ok: true, message: `Took ${order.order}.` });
  t.same(
    cell.orders,
    orders.map((order) => ({ ...order, by: "script at 127.0.0.1" })),
  );

  cell.obey = async () => {
    cell.status = { ...cell.status, state: "running" };
    return "";
  };
  await client.give({ order: "resume" });
  t.ok(client.heard.some(({ status }) => status?.state === "running"));

  cell.obey = () => Promise.reject(new Refusal("busy", "A task runs."));
  t.match(await client.give({ order: "resume" }), { ok: false, error: { code: "busy", message: "A task runs." } });
  cell.obey = () => Promise.reject(new Error("broken"));
  t.match(await client.give({ order: "resume" }), { ok: false, error: { code: "internalError" } });
  t.match(cell.warnings, [/broken/]);
});

t.test("a bad message is refused with its cause, and reaches nothing", async (t) => {
  const cell = await rig(t);
  const client = await join(cell.url);
  const bad = [
    [{ order: "dance" }, /"order" must be one of task/],
    [{ order: "task" }, /"task" must be text/],
    [{ order: "task", task: "x".repeat(2001) }, /1 to 2000/],
    [{ order: "confirm", question: "3" }, /"question" must be a whole number/],
    [{ order: "confirm", questoin: 3 }, /takes no "questoin"/],
    [{ order: "resume", by: "someone else" }, /takes no "by"/],
    [{ ...NAME, kind: "thing" }, /"kind"/],
    [{ ...NAME, box: null }, /"box.left"/],
    [{ ...NAME, box: { ...BOX, right: 120 } }, /"box.right"/],
    [{ ...NAME, box: { ...BOX, right: 0.1 } }, /no inside/],
    [{ type: "watch", pictures: "yes" }, /"pictures"/],
  ];
  for (const [order, message] of bad) t.match(await client.give(order), { error: { code: "badMessage", message } });
  const deep = `${"[".repeat(8000)}${"]".repeat(8000)}`;
  for (const data of ["", "{", "null", deep, Buffer.from('{"type":"order","order":"resume"}')]) {
    client.socket.send(data);
    t.match(await client.next("reply"), { error: { code: "badMessage" } });
  }
  const { beat } = client.hello;
  await client.next("pulse", (pulse) => pulse.beat > beat + 1000 * LIMITS.orderAgeSeconds);
  t.match(await client.give({ order: "resume", beat }), { error: { code: "orderLate" } });
  t.same(cell.orders, []);

  t.match(await client.give({ order: "stop", beat, why: [] }), { ok: true }, "a stop is taken in any form");
  client.socket.send(" ".repeat(LIMITS.messageBytes + 1));
  t.equal(await client.closed, 1009);
});

t.test("a flood is refused, but not the stop at its end", async (t) => {
  const cell = await rig(t);
  const client = await join(cell.url);
  const began = performance.now();
  for (let i = 0; i < 2000; i++) client.send({ type: "order", order: "pause" });
  t.match(await client.give({ order: "stop" }), { ok: true });
  const allowed = LIMITS.messageBurst + (LIMITS.messagesPerSecond * (performance.now() - began)) / 1000;
  t.ok(cell.orders.length > LIMITS.messageBurst && cell.orders.length <= allowed + 1, `${cell.orders.length} arrived`);
  t.equal(cell.orders.at(-1).order, "stop");
  t.match(await client.next("reply", ({ ok }) => !ok), { error: { code: "tooFast" } });
});

t.test("a flood of stops is thinned, and none overtakes or loses to a later order", async (t) => {
  const posted = [];
  const orders = new Orders(({ ticket, order }) => {
    posted.push(order.order);
    queueMicrotask(() => orders.answer(ticket, { ok: true }));
  });
  const give = (order) => orders.give({ order }, "test");
  const stops = () => Array.from({ length: 500 }, () => give("stop"));
  const answers = await Promise.all([...stops(), give("resume"), ...stops()]);
  t.ok(answers.every(({ ok }) => ok));
  t.match(posted.join(" "), /^(stop ){2,20}resume( stop){2,20}$/);

  const unanswered = new Orders(({ order }) => posted.push(order.order));
  for (let i = 0; i < LIMITS.unansweredOrders; i++) void unanswered.give({ order: "pause" }, "test");
  t.match(await unanswered.give({ order: "pause" }, "test"), { error: { code: "tooFast" } });
  void unanswered.give({ order: "stop" }, "test");
  t.equal(posted.at(-1), "stop");
});

t.test("a crowd is turned away, and still cannot keep a stop out", async (t) => {
  const cell = await rig(t);
  const clients = await Promise.all(Array.from({ length: LIMITS.clients }, () => join(cell.url)));
  await t.rejects(join(cell.url), /503/);
  const idle = [];
  t.teardown(() => idle.map((socket) => socket.destroy()));
  for (let i = 0; i < LIMITS.connections + 20; i++) {
    idle.push(
      connect(Number(new URL(cell.url).port), "127.0.0.1")
        .on("error", () => {})
        .resume(),
    );
    await once(idle.at(-1), "connect");
  }
  if (!idle[0].closed) await once(idle[0], "close");

  t.match(await http(cell.url, "/stop?client=late", { method: "POST" }), { status: 200, json: { ok: true } });
  t.match(await clients[0].give({ order: "stop" }), { ok: true }, "those who were there keep their seats");
  t.same(
    cell.orders.map(({ by }) => by),
    ["late at 127.0.0.1", "client at 127.0.0.1"],
  );
});
