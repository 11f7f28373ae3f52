// A served cell on a node with no ROS behind it, stepped by hand.
import common from "@foxglove/rosmsg-msgs-common";
import { MessageReader, MessageWriter } from "@foxglove/rosmsg2-serialization";
import { loadConfig } from "#pawl/app/config/load.js";
import { ServedCell } from "#pawl/sim/served/served-cell.js";

const definitionsOf = (type) => [common.ros2jazzy[type.replace("/msg/", "/")], ...Object.values(common.ros2jazzy)];

export const SERVICE = {
  output: "trajectory",
  gripper: "topic",
  clock: "sim",
  rateHz: 100,
  policyPort: 0,
  parameters: {},
};

export class Wires {
  publishers = 1;
  graph = { publishers: () => new Array(this.publishers) };
  services = new Map();
  #sent = new Map();
  #heard = new Map();

  advertise(type, topic) {
    // With nobody on a camera's topics, nothing is rendered.
    const subscriptionCount = /image|camera_info/.test(topic) ? 0 : 1;
    return { subscriptionCount, publish: (bytes) => this.#sent.set(topic, { type, bytes }) };
  }

  subscribeRaw(type, topic, _quality, callback) {
    this.#heard.set(topic, { writer: new MessageWriter(definitionsOf(type)), callback });
  }

  answer(_type, name, answer) {
    this.services.set(name, answer);
  }

  send(topic, message) {
    const { writer, callback } = this.#heard.get(topic);
    callback(writer.writeMessage(message));
  }

  lastBytes(topic) {
    return this.#sent.get(topic).bytes;
  }

  last(topic) {
    const { type, bytes } = this.#sent.get(topic);
    return new MessageReader(definitionsOf(type)).readMessage(bytes);
  }
}

export async function serve(t, service = {}, overrides = []) {
  const wires = new Wires();
  const cell = await ServedCell.create(wires, loadConfig(undefined, overrides), { ...SERVICE, ...service }, () => {});
  t.teardown(() => cell.close());
  const run = (seconds, each = () => {}) => {
    for (let tick = 0; tick < Math.round(100 * seconds); tick++) {
      each();
      cell.tick();
    }
  };
  run(0.2);
  const joints = () => [...wires.last("/joint_states").position];
  return { cell, wires, run, joints, dropped: () => [...cell.rejections.keys()] };
}
