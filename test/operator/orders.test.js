import t from "tap";
import { BOTH, Desk, FLAWLESS, IN_BIN, SORT } from "./desk.js";

const carrying = ({ task }) => task.pointer === 1;
const outcomes = (desk) => desk.results.map(({ outcome, cause }) => cause?.code ?? outcome);

t.test("a pause keeps the grip, latches nothing, gives no result, and costs neither time nor a retry", async (t) => {
  const desk = await Desk.open({ "task.maxSeconds": 12, "recovery.retries": 0 });
  await desk.task();
  await desk.until(carrying);
  await desk.give("pause");
  t.match(desk.status, { state: "paused", stop: undefined, task: { pointer: 1, outcome: undefined } });
  t.same(desk.status.allowed, ["resume", "stop", "cancel", "name"]);
  await t.rejects(desk.task(), { code: "busy" });
  t.ok((await desk.drift(12)) < 0.002);
  t.same([desk.body.grip, desk.results], ["holding", []]);
  await desk.give("resume");
  t.match(await desk.ended(), { state: "idle", task: { outcome: "achieved" } });
  t.same(
    desk.news.filter(({ type }) => ["order", "task", "result"].includes(type)).map((it) => it.order?.order ?? it.type),
    ["task", "task", "pause", "resume", "task", "result"],
  );
  t.has(await desk.close(), FLAWLESS);
});

t.test("a stop wins every race", async (t) => {
  const desk = await Desk.open({}, { start: false });
  const early = desk.give("stop");
  t.match(desk.status, { state: "starting", stop: { code: "interrupted" }, allowed: ["stop"] });
  await Promise.all([early, ...Array.from({ length: 500 }, () => desk.give("stop")), desk.operator.start()]);
  t.match(desk.status, { state: "stopped", stop: { code: "interrupted", message: /from Ada/ } });
  await t.rejects(desk.task(), { code: "stopped" });
  await desk.give("resume");
  t.equal(desk.status.state, "idle", "with no task, resume only clears");

  const race = async (...orders) => {
    const given = await Promise.allSettled(orders.map((order) => (order === "task" ? desk.task() : desk.give(order))));
    await desk.wait(0.1);
    t.equal(desk.status.state, "stopped", orders.join(" and "));
    t.ok((await desk.drift(0.5)) < 0.002);
    return given.map(({ reason }) => reason?.code ?? "taken");
  };
  t.same(await race("task", "task", "stop"), ["taken", "busy", "taken"]);
  t.same(await race("resume", "stop"), ["stopped", "taken"]);
  t.same(await race("stop", "resume"), ["taken", "stopped"]);
  t.same(await race("clear", "stop"), ["stopped", "taken"]);
  t.same(await race("stop", "clear", "stop"), ["taken", "stopped", "taken"]);
  await desk.give("resume");
  await desk.wait(1);
  t.same(await race("pause", "stop", "resume", "clear"), ["taken", "taken", "busy", "busy"]);
  await desk.give("resume");
  await desk.until(carrying);
  await desk.give("pause");
  t.same(await race("stop", "resume"), ["taken", "busy"]);

  await desk.give("clear");
  t.equal(desk.status.state, "paused");
  t.ok((await desk.drift(1)) < 0.002, "clearing moves nothing");
  const twice = await Promise.allSettled([desk.give("resume"), desk.give("resume")]);
  t.same([twice[0].status, twice[1].reason.code], ["fulfilled", "busy"]);
  await desk.ended();
  t.same(outcomes(desk), ["interrupted", "interrupted", "interrupted", "achieved"]);
  t.has(await desk.close(), FLAWLESS);
});

t.test("a fault that latches again refuses the order, in its own words", async (t) => {
  const desk = await Desk.open();
  const { reflex } = desk.session;
  await desk.task();
  await desk.wait(1);
  reflex.step = reflex.tick;
  t.match(await desk.ended(), { state: "stopped", stop: { code: "jointsStale" } });
  await t.rejects(desk.give("resume"), { code: "stopped", message: /state is out of date/ });
  t.equal(desk.results.length, 1);
  delete reflex.step;
  await desk.wait(0.5);
  await desk.give("resume");
  await desk.ended();
  t.has(await desk.close(), FLAWLESS);
});

t.test("cancel gives a task up with the grip kept, and a refused task changes nothing", async (t) => {
  const desk = await Desk.open();
  await t.rejects(desk.give("cancel"), { code: "noTask" });
  await desk.task();
  await desk.until(carrying);
  await desk.give("stop");
  await desk.give("clear");
  await t.rejects(desk.task("put the sponge in the bin"), { code: "noWitness" });
  await t.rejects(desk.task("wave"), { code: "unclearTask" });
  t.match(desk.status, { state: "paused", task: { instruction: SORT, pointer: 1 } });
  await desk.give("resume");
  await desk.wait(0.6);
  await desk.give("cancel");
  t.match(desk.status, { state: "idle", task: { outcome: "stopped", cause: { code: "cancelled" } } });
  await t.rejects(desk.give("resume"), { code: "noTask" });
  t.ok((await desk.drift(1)) < 0.002);
  t.same([desk.body.grip, outcomes(desk)], ["holding", ["interrupted", "cancelled"]]);
  await desk.close();
});

t.test("what a person took out of the fingers during a pause is picked up again", async (t) => {
  const desk = await Desk.open({ "recovery.retries": 0 });
  const home = desk.world.cube("red cube").pose.position;
  await desk.task();
  await desk.until(() => desk.body.grip === "holding" && desk.body.tool.position[2] > 0.12);
  await desk.give("pause");
  await desk.carry("red cube", home);
  await desk.give("resume");
  t.match(await desk.ended(), { task: { outcome: "achieved" } });
  t.same(
    desk.verdicts.map(({ ruling }) => ruling.change).filter((change) => change !== "none"),
    ["advanced", "rolledBack", "advanced", "advanced"],
  );
  t.has(await desk.close(), FLAWLESS);
});

t.test("a placement undone during a pause is seen, and what is held goes back before it is redone", async (t) => {
  const desk = await Desk.open({ "embedded.seed": 2 });
  const home = desk.world.cube("red cube").pose.position;
  await desk.task(BOTH);
  await desk.until(({ task }) => task.pointer === 3);
  await desk.give("pause");
  await desk.carry("red cube", home);
  await desk.give("resume");
  await desk.until(({ task }) => task.pointer === 0);
  t.match(await desk.ended(), { task: { outcome: "achieved" } });
  t.same([desk.rungs.includes("putBack"), desk.drops], [true, 0]);
  const pointers = desk.verdicts
    .filter(({ ruling }) => ruling.change === "advanced")
    .map(({ ruling }) => ruling.pointer);
  t.same(pointers, [1, 2, 3, 1, 2, 3, 4], "the grasp that was given up is earned again");
  t.has(await desk.close(BOTH), FLAWLESS);
});

t.test("a put-back that is interrupted is finished before the policy has the arm", async (t) => {
  const desk = await Desk.open({ "embedded.disturb": "wrong-object", "recovery.retries": 1 });
  await desk.task();
  await desk.until(() => desk.rungs.includes("putBack"));
  for (const order of ["pause", "stop", "pause", "stop"]) {
    await desk.wait(0.5);
    await desk.give(order);
    await desk.give("resume");
  }
  t.match(await desk.ended(), { task: { outcome: "achieved" } });
  t.ok(desk.releases[0] < 0.035, `the wrong cube was let go ${desk.releases[0]} m up`);
  t.equal(desk.news.filter(({ why }) => /retry 1 of 1/.test(why)).length, 1);
  t.has(await desk.close(), FLAWLESS);
});

t.test("a task under the guard alone can be paused, and still ends unverified", async (t) => {
  const desk = await Desk.open({ "task.allowUnverified": true, "recovery.pauseSeconds": 1, "policy.prompt": SORT });
  await desk.task("tidy up");
  await desk.wait(1);
  await desk.give("pause");
  await desk.give("resume");
  t.match(await desk.ended(), { state: "idle", task: { outcome: "unverified" } });
  t.ok(Math.abs(desk.world.cube("red cube").pose.position[1] - IN_BIN[1]) < 0.05);
  await desk.close();
});
