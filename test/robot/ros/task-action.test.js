import t from "tap";
import { Refusal } from "#pawl/core/errors.js";
import { Listeners } from "#pawl/core/listeners.js";
import { serveTaskAction } from "#pawl/robot/ros/task-action.js";
import { TaskServer } from "#pawl/robot/ros/task-server.js";
import { FakeNode } from "./fake-node.js";

/** A stand-in operator whose orders do what `replies` says. The real one meets these over ROS, in test_node.py. */
function served(replies = {}) {
  const [runs, news, orders, feedback] = [new Listeners(), new Listeners(), [], []];
  const status = { state: "running", task: { pointer: 0, subgoals: [{ text: "pick up the can" }] } };
  const operator = {
    status: () => status,
    onStatus: () => () => {},
    onRun: (listener) => runs.add(listener),
    async give({ order }) {
      orders.push(order);
      return replies[order]?.(status);
    },
  };
  const node = new FakeNode();
  let perform;
  node.perform = (_type, _name, performer) => (perform = performer);
  const cell = { node, reflex: { onEvent: () => () => {} } };
  serveTaskAction(cell, operator, { onNews: (listener) => news.add(listener) });
  new TaskServer(cell, operator, () => {});
  const canceller = new AbortController();
  const send = () => perform({ instruction: "pick up the can" }, (item) => feedback.push(item), canceller.signal);
  const end = (result) => runs.tell({ event: "result", result });
  return { send, end, canceller, status, news, orders, feedback, node, cell };
}

const turn = () => new Promise(setImmediate);

t.test("a goal tells of its verdicts, and succeeds even if a cancellation crosses its result", async (t) => {
  const { send, end, canceller, status, news, feedback } = served();
  const goal = send();
  await turn();
  status.task.pointer = 1;
  const verdict = {
    type: "verdict",
    ruling: { verdict: "achieved" },
    subgoal: { effect: { kind: "held", subject: "can" } },
  };
  news.tell(verdict);
  news.tell(verdict);
  canceller.abort();
  end({ outcome: "achieved", pointer: 1 });
  t.match(await goal, { status: "succeeded", result: { outcome: "achieved", pointer: 1, code: /^$/ } });
  news.tell({ ...verdict, ruling: { verdict: "failed" } });
  const told = feedback.map(({ pointer, verdict, effect }) => `${pointer} ${verdict} ${effect}`);
  t.same(told, ["0  ", "1 achieved held(can)"]);
});

t.test("a cancellation that finds another order in its way stops the arm", async (t) => {
  const { send, end, canceller, orders } = served({ cancel: () => Promise.reject(new Refusal("busy", "Not now.")) });
  const goal = send();
  await turn();
  canceller.abort();
  await turn();
  t.same(orders, ["task", "cancel", "stop"]);
  end({ outcome: "stopped", pointer: 0, cause: { code: "interrupted", message: "Stopped." } });
  t.equal((await goal).status, "cancelled");
});

t.test("a reset does not clear a stop that comes while it is at work", async (t) => {
  const { node, status, orders } = served({
    clear: (now) => Object.assign(now, { state: "paused", stop: undefined }),
    cancel: (now) => Object.assign(now, { state: "stopped", stop: { message: "The second stop." } }),
  });
  Object.assign(status, { state: "stopped", stop: { message: "The first stop." } });
  t.same(await node.services.get("~/reset")(), { success: false, message: "The second stop." });
  t.same(orders, ["clear", "cancel"]);
});

t.test("a shadow's stop says that it has not stopped the arm", async (t) => {
  const { node, cell } = served();
  Object.assign(cell, { shadow: true }).reflex.stop = () => ({ message: "Stopped." });
  t.match(await node.services.get("~/stop")(), { message: /NOT stopped the arm/ });
});
