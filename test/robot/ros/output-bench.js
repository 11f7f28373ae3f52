// A ROS cell on a FakeNode, behind a controller that answers parameters. Its arm stays wherever the test puts it.
import { parse } from "@foxglove/rosmsg";
import { MessageReader } from "@foxglove/rosmsg2-serialization";
import { RosCell } from "#pawl/robot/ros/ros-cell.js";
import { byName, START, settingsWith } from "./bench.js";
import { clockBytes, FakeNode, jointBytes } from "./fake-node.js";

export const JOINTS = Object.keys(byName(START));
export const servo = (stated = {}) =>
  Object.fromEntries(
    Object.entries({ incoming_command_timeout: 0.1, command_in_type: "speed_units", ...stated }).map(
      ([name, value]) => [`moveit_servo.${name}`, value],
    ),
  );
export const srdf = (groups) => ({
  "moveit_servo.move_group_name": "arm",
  robot_description_semantic: `<?xml version="1.0"?><robot name="arm">${groups}</robot>`,
});
export const chainTo = (tip, name = "arm") =>
  `<group name="${name}"><chain base_link="base" tip_link="${tip}"/></group>`;
const SOUND = {
  trajectory: { joints: JOINTS, interpolate_from_desired_state: true },
  position: { joints: JOINTS, interface_name: "position" },
  servoTwist: { ...servo(), ...srdf(chainTo("tool")) },
  servoPose: { ...servo(), ...srdf(chainTo("tool")) },
  pose: { robot_base_link: "base", end_effector_link: "tool" },
  crisp: { end_effector_frame: "tool" },
};

const HEADER = "int32 sec\nuint32 nanosec\nstring frame\n";
const readerOf = (fields) => {
  const reader = new MessageReader(parse(fields, { ros2: true }));
  return (bytes) => reader.readMessage(bytes);
};
export const readPose = readerOf(`${HEADER}float64[3] position\nfloat64[4] rotation`);
export const readTwist = readerOf(`${HEADER}float64[3] linear\nfloat64[3] angular`);
export const readValues = readerOf("uint32 dimensions\nuint32 offset\nfloat64[] data");

function typed(value) {
  if (Array.isArray(value)) return { type: 9, string_array_value: value };
  const [type, field] = { boolean: [1, "bool"], bigint: [2, "integer"], number: [3, "double"], string: [4, "string"] }[
    typeof value
  ];
  return { type, [`${field}_value`]: value };
}

export class OutputBench {
  node = new FakeNode();
  joints = START;
  finger = 0;
  time = 100;
  warnings = [];
  /** Called before each sample. */
  drive = () => {};

  /** With `parameters: null` the controller has no such service. As in rclcpp, an undeclared name empties the answer. */
  constructor(
    t,
    output,
    { arm, parameters, config, services = ["switch_command_type"], hertz = 100, ...options } = {},
  ) {
    const values = { ...SOUND[output], ...parameters };
    const read = ({ names }) => ({
      values: names.every((name) => values[name] !== undefined) ? names.map((name) => typed(values[name])) : [],
    });
    if (parameters !== null) this.node.servers.set("/controller/get_parameters", read);
    for (const name of services) this.node.servers.set(`/controller/${name}`, () => ({ success: true }));
    const link = output.startsWith("servo") && { controlledLink: "tool" };
    const stated = { "ros.arm": { output, topic: "/controller/commands", ...link, ...arm }, ...config };
    this.hertz = hertz;
    this.cell = new RosCell(this.node, settingsWith(stated), (text) => this.warnings.push(text), options);
    this.reflex = this.cell.reflex;
    this.sent = this.node.published.get("/controller/commands");
    t.teardown(() => this.until(this.cell.close()));
  }

  step(seconds = 1 / this.hertz) {
    this.time += seconds;
    this.drive();
    this.node.deliver("/clock", clockBytes(this.time));
    this.reflex.renewLease();
    this.node.deliver("/joint_states", jointBytes(this.time, { finger: this.finger, ...byName(this.joints) }));
    const { send, positions } = this.reflex.command;
    this.wanted = send ? [...positions] : undefined;
    this.cell.tick();
  }

  run(seconds) {
    for (let count = Math.round(seconds * this.hertz); count > 0; count--) this.step();
  }

  until(promise) {
    const timer = setInterval(() => this.step(), 1);
    return promise.finally(() => clearInterval(timer));
  }

  async start() {
    await this.until(this.cell.start());
    return this;
  }

  /** Queues three seconds of rows, each from its index. */
  async follow(rowAt) {
    const epoch = await this.until(this.reflex.beginAttempt());
    const now = this.cell.clock.now();
    const rows = Array.from({ length: 60 }, (_, row) => rowAt(row));
    this.reflex.follow({ epoch, observedAt: now, startAt: now, stepSeconds: 0.05, space: "joint", rows });
  }

  turn(radPerS, more = {}) {
    const from = this.joints;
    return this.follow((row) => ({ values: from.with(0, from[0] + radPerS * 0.05 * (row + 1)), ...more }));
  }

  /** From now on the arm is wherever the reflex last wanted it. */
  obey() {
    this.drive = () => {
      this.joints = this.wanted ?? this.joints;
    };
    return this;
  }
}
