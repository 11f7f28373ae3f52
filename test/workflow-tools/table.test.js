// What can be said of the tools without a cell.
import { readFileSync } from "node:fs";
import t from "tap";
import { describeTool, TOOL_TABLE, toolSignatures, whyNotProvided } from "#pawl/task/workflow/tools/table.js";

const LEVEL = { w: 1, x: 0, y: 0, z: 0 };
const AT = { x: 0.4, y: 0, z: 0.2 };
const OBB = { center: AT, extent: { x: 0.02, y: 0.02, z: 0.02 }, orientation: LEVEL };
const PICTURE = { width: 2, height: 2, data: new Uint8Array(12) };

t.test("the table says what moves, and which inputs are needed", async (t) => {
  t.same(
    [...TOOL_TABLE].flatMap(([name, { moves }]) => (moves ? [name] : [])).sort(),
    `agent.run pawl.approach pawl.grasp pawl.place policy.run robot.close_gripper robot.execute_trajectory
    robot.go_home robot.go_to_pose robot.go_to_pose_cartesian robot.move_to_joints robot.open_gripper`.split(/\s+/),
  );
  t.same(TOOL_TABLE.get("robot.go_to_pose").required, ["pose"]);
  t.same(TOOL_TABLE.get("robot.move_to_joints").required, ["joint_config"]);
  t.same(TOOL_TABLE.get("policy.run").required, ["prompt"]);
  t.same(TOOL_TABLE.get("pawl.find").required, []);
  t.equal(describeTool("pi05-libero.run"), TOOL_TABLE.get("policy.run"));
  t.equal(toolSignatures("mine").get("mine.run"), TOOL_TABLE.get("policy.run"));
  t.equal(describeTool("sim.step"), undefined);
  t.match(whyNotProvided("sim.check_success"), "gate.verify");
  t.notOk([...TOOL_TABLE.keys()].some(whyNotProvided));
});

t.test("every input of GaP's policy node is taken, and a null is one left out", async (t) => {
  const inputs = {
    observation_stream: {},
    prompt: "wipe the table",
    termination_prompt: "",
    gripper_cycle_termination: true,
    max_windows: 70,
    replan_every: 5,
    term_period: 6,
    arm_id: 0,
    vlm_camera: 0,
    settle_steps: null,
  };
  t.equal(TOOL_TABLE.get("policy.run").check(inputs), undefined);
});

t.test("a bad input is named", async (t) => {
  for (const [tool, inputs, message] of [
    ["policy.run", { arm_id: 1 }, "The input arm_id must be 0, since a cell has one arm, not 1."],
    ["policy.run", { max_windows: "70" }, 'max_windows must be a whole number from 1 to 100000, not "70".'],
    ["policy.run", { replan_every: 0 }, "replan_every must be a whole number from 1"],
    ["policy.run", { prompt: " " }, "prompt must be a text of 1 to"],
    ["policy.run", { max_window: 3 }, 'There is no input "max_window". Did you mean "max_windows"?'],
    ["robot.go_to_pose", { pose: { position: AT } }, "The input pose.rotation is missing."],
    ["robot.go_to_pose", { pose: { position: { ...AT, z: Number.NaN }, rotation: LEVEL } }, "pose.position.z must be"],
    ["robot.go_to_pose", { pose: { position: AT, rotation: [1, 0, 0, 0] } }, "pose.rotation.w is missing"],
    ["robot.go_to_pose", { pose: { position: AT, rotation: { ...LEVEL, x: 1 } } }, "pose.rotation must be of unit"],
    ["robot.go_to_pose", { nonblocking: true }, "nonblocking must be false"],
    ["robot.move_to_joints", { joint_config: { positions: [0, "1"] } }, "joint_config.positions.1 must be a number"],
    ["robot.execute_trajectory", { trajectory: { waypoints: [] } }, "trajectory.waypoints must be a list of 1 to"],
    ["pawl.grasp", { obb: { ...OBB, orientation: { w: 0.8, x: 0.6, y: 0, z: 0 } } }, "obb must be upright"],
    ["pawl.place", { relation: "under" }, 'relation must be "in" or "on", not "under".'],
    ["pawl.find", { outside: [3] }, "outside.0 must be a text"],
    ["vlm.query", { image: { ...PICTURE, width: 3 } }, "image must be as many bytes as"],
    ["vlm.query", { images: Array(9).fill(PICTURE) }, "images must be at most 8 pictures, not a list of 9."],
    ["vlm.query", { model: "other" }, "model must be left out"],
    ["sam3.segment_box", { box: { x1: 5, y1: 0, x2: 1, y2: 4 } }, "box must be a box with x1 below x2"],
    ["geometry.compute_obb", { points: [[0, 0, 0]] }, "points.points is missing"],
  ])
    t.match(TOOL_TABLE.get(tool).check(inputs) ?? "", message, message);
});

t.test("the manual has every tool and input", async (t) => {
  const manual = readFileSync(new URL("../../docs/workflow-tools.md", import.meta.url), "utf8");
  const words = [...TOOL_TABLE].flatMap(([name, { required, optional }]) => [name, ...required, ...optional]);
  t.same(
    words.filter((word) => !manual.includes(`\`${word}\``)),
    [],
  );
});
