// What each output asks of its controller before anything moves.
import { readFileSync } from "node:fs";
import t from "tap";
import { inspectConfig } from "#pawl/app/config/load.js";
import { distance } from "#pawl/core/geometry.js";
import { CELL, START } from "./bench.js";
import { chainTo, JOINTS, OutputBench, readPose, servo, srdf } from "./output-bench.js";

const HUMBLE = { services: ["start_servo"] };
const STREAMING = { command_out_type: "trajectory_msgs/JointTrajectory", max_expected_latency: 0.1 };
const BRIEFLY = { "ros.startTimeoutSeconds": 0.3 };

t.test("a controller that cannot be driven safely is refused, by its setting", async (t) => {
  const cases = [
    ["trajectory", { joints: JOINTS.slice(1) }, /does not drive joint1/],
    ["trajectory", { joints: [...JOINTS, "finger"] }, /also drives finger.*armJoint/],
    ["trajectory", { interpolation_method: "none" }, /interpolation_method/],
    ["position", { interface_name: "velocity" }, /commands velocity/],
    ["position", { interface_name: undefined }, /has no interface_name/],
    ["position", { joints: undefined }, /order is unknown/],
    ["position", { joints: [...JOINTS, "joint1"] }, /also drives joint1/],
    ["servoTwist", servo({ incoming_command_timeout: undefined }), /has no moveit_servo.incoming_command_timeout/],
    ["servoTwist", servo({ incoming_command_timeout: "0.1" }), /has no moveit_servo.incoming_command_timeout/],
    ["servoTwist", servo({ incoming_command_timeout: 0 }), /has 0 s for its/],
    ["servoPose", servo({ incoming_command_timeout: 1n }), /has 1 s for its/],
    ["servoTwist", servo({ incoming_command_timeout: 0.01 }), /would time out between commands/],
    ["servoTwist", servo({ command_in_type: "unitless" }), /does not say how fast/],
    ["servoTwist", servo({ publish_joint_positions: false }), /velocity controller/],
    ["servoTwist", servo({ apply_twist_commands_about_ee_frame: false }), /about another point/],
    ["servoTwist", servo(STREAMING), /on for 0.2 s .*max_expected_latency. Set each to 0.05/],
    ["servoPose", servo({ ...STREAMING, max_expected_latency: 0.01 }), /on for 0.11 s/],
    ["servoPose", srdf(chainTo("link7")), /moves "link7", and ros.arm.controlledLink is "tool"/],
    ["servoTwist", srdf(chainTo("link7")), /Set that key to "link7"/],
    ["servoPose", srdf(chainTo("tcp")), /move group .* is "tcp", and the URDF has no such link/],
    ["servoPose", srdf('<group name="arm"><joint name="joint7"/><link name="link2"/></group>'), /moves "link7"/],
    [
      "servoPose",
      { ...srdf(chainTo("tool") + chainTo("link7", "bare")), "moveit_servo.active_subgroup": "bare" },
      /moves "link7"/,
    ],
    ["servoPose", { robot_description_semantic: undefined }, /has no robot_description_semantic/],
    ["servoPose", srdf(chainTo("tool", "other")), /no move group "arm"/],
    ["servoPose", srdf('<group name="arm"><link name="tool"/><joint name="other"/></group>'), /one last link/],
    ["servoPose", srdf("<group"), /cannot be checked/],
    ["servoPose", {}, /takes no poses/, HUMBLE],
    ["servoTwist", {}, /serves neither/, { services: [], config: BRIEFLY }],
    ["pose", { robot_base_link: "world" }, /takes poses in "world"/],
    ["pose", { end_effector_link: "link5" }, /end_effector_link .* "link5"/],
    ["pose", {}, /moves "tool", and ros.arm.controlledLink is "link7"/, { arm: { controlledLink: "link7" } }],
    ["crisp", { end_effector_frame: undefined }, /has no end_effector_frame/],
    ["crisp", { end_effector_frame: "tol" }, /"tol".*tool/],
    ["crisp", { stop_commands: true }, /stop_commands/],
  ];
  for (const [output, parameters, message, more] of cases) {
    const bench = new OutputBench(t, output, { parameters, ...more });
    await t.rejects(bench.start(), { code: "badController", message }, `${output}: ${message}`);
    t.same(bench.sent, []);
  }
});

t.test("without parameters, only the two released outputs run, and they warn", async (t) => {
  for (const output of ["position", "servoTwist", "servoPose", "crisp"]) {
    const bench = new OutputBench(t, output, { parameters: null, config: BRIEFLY });
    await t.rejects(bench.start(), { code: "controllerUnread", message: /^\/controller \(ros.arm.node\)/ });
  }
  const benches = ["trajectory", "pose"].map((output) => new OutputBench(t, output, { parameters: null }));
  for (const bench of await Promise.all(benches.map((bench) => bench.obey().start()))) {
    t.match(bench.warnings, [/answers no parameters as \/controller/]);
    await bench.turn(0.2);
    bench.run(1);
    t.ok(bench.sent.length > 90);
  }
});

t.test("what only degrades a released cell is a warning", async (t) => {
  for (const [output, options, warnings] of [
    ["trajectory", { parameters: { interpolate_from_desired_state: false } }, [/may stutter/]],
    ["trajectory", { parameters: { interpolate_from_desired_state: undefined, open_loop_control: true } }, []],
    ["trajectory", { parameters: { joints: [...JOINTS, "finger"], allow_partial_joints_goal: true } }, []],
    ["pose", { parameters: { end_effector_link: "tcp" } }, [/sent the tool's pose/]],
    ["pose", { arm: { poseLeadMetres: 0.2 } }, [/runs on 0.2 m/]],
  ]) {
    const bench = await new OutputBench(t, output, options).start();
    t.equal(bench.warnings.length, warnings.length);
    t.match(bench.warnings, warnings);
  }
});

t.test("a Servo that stops in time and moves the stated link is taken", async (t) => {
  const nested = `<virtual_joint name="mount"/>${chainTo("link7", "bare")}
    <group name="arm"><joint name="mount"/><group name="bare"/><group name="arm"/><joint name="hand"/></group>`;
  for (const [output, parameters, warnings] of [
    ["servoPose", servo({ ...STREAMING, incoming_command_timeout: 0.05, max_expected_latency: 0.05 }), []],
    ["servoTwist", servo({ ...STREAMING, command_out_type: "std_msgs/Float64MultiArray" }), []],
    ["servoPose", srdf(nested), []],
    ["servoTwist", { robot_description_semantic: undefined }, [/controlledLink cannot be checked/]],
  ]) {
    const bench = await new OutputBench(t, output, { parameters }).start();
    t.equal(bench.warnings.length, warnings.length);
    t.match(bench.warnings, warnings);
  }
});

t.test("a cell file that could leave the arm running is refused", async (t) => {
  for (const [arm, key] of [
    [{ output: "position", topic: "/c/commands", positionLeadRadians: 0.3 }, "positionLeadRadians"],
    [{ output: "crisp", node: "/c", poseLeadMetres: 0.15 }, "poseLeadMetres"],
    [{ output: "crisp", node: "/c", allowOtherPublishers: true }, "allowOtherPublishers"],
    [{ output: "crisp", topic: "/target_pose" }, "node"],
    [{ output: "servoPose", node: "/servo" }, "controlledLink"],
    [{ rateHz: 20, bufferSeconds: 0.03 }, "bufferSeconds"],
  ]) {
    const { problems } = inspectConfig(CELL, [["ros.arm", arm]]);
    t.same(
      problems.map(({ where }) => where),
      [`ros.arm.${key}`],
    );
  }
  t.throws(() => new OutputBench(t, "pose", { config: { "ros.gripper.driver": "armJoint" } }), /has no joints/);
});

t.test("Servo's mode is set by a cell that drives, and again as a stop is cleared", async (t) => {
  const switches = ({ node }) => node.requests.get("/controller/switch_command_type");
  const examined = new OutputBench(t, "servoPose", { mute: true });
  examined.node.subscribers.set("/controller/commands", [{ type: "geometry_msgs/msg/PoseStamped" }]);
  examined.node.subscribers.set("/gripper", [{ type: "std_msgs/msg/Float64MultiArray" }]);
  const reports = await examined.until(examined.cell.examine());
  t.same(
    reports.flatMap(({ refusals, missing }) => [...refusals, ...missing]),
    [],
  );
  t.same(switches(examined), []);

  const second = new OutputBench(t, "servoPose");
  second.node.shared.add("/controller/commands");
  await t.rejects(second.start(), { code: "armTaken" });
  t.same(switches(second), []);

  const bench = await new OutputBench(t, "servoPose").start();
  await bench.cell.recover();
  t.same(switches(bench), [{ command_type: 2 }, { command_type: 2 }]);

  const unwilling = new OutputBench(t, "servoTwist");
  unwilling.node.servers.set("/controller/switch_command_type", () => ({ success: false }));
  await (await unwilling.start()).turn(0.2);
  unwilling.run(0.5);
  t.match(unwilling.reflex.stop(), { code: "controllerFault", message: /would not take twist commands/ });
  t.same(unwilling.sent, []);
});

t.test("a pose is that of the controller's end, in the controller's base", async (t) => {
  const mount = `<link name="world"/><joint name="mount" type="fixed"><parent link="world"/><child link="base"/>
    <origin xyz="1 0 0.5" rpy="0 0 ${Math.PI}"/></joint></robot>`;
  const urdf = readFileSync(new URL("arm.urdf", import.meta.url), "utf8").replace("</robot>", mount);
  const config = { "robot.rootLink": "base", "robot.toolOffsetMetres": [0, 0, 0.05] };
  for (const [output, parameters] of [
    ["pose", { robot_base_link: "world" }],
    ["crisp", {}],
  ]) {
    const bench = await new OutputBench(t, output, { parameters, config, urdf }).start();
    await bench.turn(0);
    bench.run(0.1);
    const plain = new OutputBench(t, "pose");
    const [x, y, z] = plain.reflex.toolAt(START).position;
    const { frame, position } = readPose(bench.sent.at(-1));
    t.equal(frame, "world");
    t.ok(distance([...position], [1 - x, -y, 0.5 + z]) < 1e-9);
  }
});
