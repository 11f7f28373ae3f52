import t from "tap";
import { Lifecycle } from "#pawl/app/node/lifecycle.js";
import { managedControls } from "#pawl/app/node/managed-controls.js";
import { ORDER_NAMES } from "#pawl/core/operator.js";

function managed(work = {}) {
  const lifecycle = new Lifecycle(work);
  const operator = { status: () => ({ allowed: ORDER_NAMES }), onStatus: () => () => {}, give: async () => "taken" };
  const controls = managedControls(operator, lifecycle);
  return { lifecycle, controls, give: (order) => controls.give({ order }, "a test").catch(({ code }) => code) };
}

t.test("no order that may move the arm is taken from the moment that deactivation begins", async (t) => {
  let atRest;
  const { lifecycle, controls, give } = managed({ deactivate: () => new Promise((resolve) => (atRest = resolve)) });
  await lifecycle.bringUp();
  t.equal(await give("task"), "taken");
  const told = [];
  controls.onStatus(({ allowed }) => told.push(allowed));

  const changing = lifecycle.change("deactivate");
  const still = ["pause", "stop", "clear", "cancel", "name"];
  t.same(told, [still]);
  for (const order of ORDER_NAMES) t.equal(await give(order), still.includes(order) ? "taken" : "inactive", order);
  t.same(
    [await lifecycle.change("activate"), await lifecycle.change(40), lifecycle.state],
    [false, false, "deactivating"],
  );
  atRest();
  t.same([await changing, lifecycle.state], [true, "inactive"]);
  t.same([await lifecycle.change("cleanup"), await lifecycle.change(5), await give("task")], [true, true, "closing"]);
});

t.test("a transition that fails never leaves the node active", async (t) => {
  const fail = () => Promise.reject(new Error("no"));
  const absent = managed({ configure: fail });
  await absent.lifecycle.bringUp();
  t.same([absent.lifecycle.state, await absent.give("resume")], ["unconfigured", "inactive"]);

  const { lifecycle } = managed({ deactivate: fail });
  await lifecycle.bringUp();
  t.same([await lifecycle.change("deactivate"), lifecycle.state], [false, "inactive"]);
});
