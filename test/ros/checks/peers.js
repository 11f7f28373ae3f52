// Uses each of the node's clients once against test_peers.py, and prints what came of it.
import { setTimeout as sleep } from "node:timers/promises";
import { openRosNode } from "#pawl/robot/ros/rclnodejs.js";

const node = await openRosNode("caller");
const errors = [];
node.onError((error) => errors.push(error.message));
const flag = node.client("std_srvs/srv/SetBool", "/flag");
const absent = node.client("std_srvs/srv/Trigger", "/absent");
const grip = node.action("control_msgs/action/GripperCommand", "grip");
node.spin();
// These two are made while the node spins.
const parameters = node.client("rcl_interfaces/srv/GetParameters", "/peer/get_parameters");
const asked = new Promise((resolve) => {
  node.answer("std_srvs/srv/SetBool", "~/ask", async ({ data }) => {
    resolve(data);
    return { success: true, message: "héard" };
  });
});
while (!(flag.available && grip.available && parameters.available && node.graph.publishers("/one").length > 0))
  await sleep(20);

const send = (position, onFeedback) => grip.send({ command: { position, max_effort: 5 } }, onFeedback);
// No timer runs from here on, so nothing but the node itself can move these promises along.
const seen = { asked: await asked, flag: await flag.call({ data: true }, 30), feedback: [] };
const { values } = await parameters.call({ names: ["joints", "rate"] }, 30);
seen.parameters = [values[0].string_array_value, String(values[1].integer_value)];
seen.succeeded = await (await send(1)).ended;
seen.aborted = (await (await send(2)).ended).status;
seen.rejected = (await send(-1)) === undefined;
const endless = await send(3, ({ position }) => {
  seen.feedback = [position];
  throw new Error("thrown by a listener");
});
while (seen.feedback.length === 0) await sleep(20);
endless.cancel();
seen.cancelled = (await endless.ended).status;
seen.absent = [absent.available, await absent.call({}, 0.05).catch((error) => error.name)];
try {
  node.client("no_msgs/srv/Nothing", "/nothing");
} catch (error) {
  seen.missing = error.code;
}
const { graph } = node;
seen.graph = [graph.topics().get("/two"), graph.services().get("/flag"), graph.actions().get("/hand")];
seen.publishers = graph.publishers("/one");
seen.subscribers = graph.subscribers("/two");
node.close();
endless.cancel();
seen.closed = [flag.available, grip.available, await send(1).catch((error) => error.message)];
console.log(JSON.stringify({ ...seen, errors: [...new Set(errors)] }));
