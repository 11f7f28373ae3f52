// The tools on the embedded cell. The detector, the segmenter and the VLM are stand-ins.
import t from "tap";
import { distance, norm, rotate, turnBetween } from "#pawl/core/geometry.js";
import { chatServer, completion, http } from "../support/chat.js";
import { toolsOn } from "./cell.js";

const listOf = ({ x, y, z }) => [x, y, z];
const near = (t, a, b, metres) => {
  const gap = distance(listOf(a), listOf(b));
  t.ok(gap < metres, `${gap.toFixed(4)} m apart`);
};

/** Finds what is red, with the pixel worker's colour segmenter. */
function seeRed({ pixels, vision, things }) {
  const red = (image) => pixels.segment(image, things.appearances["red cube"]);
  vision.detector = {
    label: "red",
    detect: async (image, { query }) => (await red(image)).map(({ box }) => ({ box, score: 0.9, label: query })),
  };
  vision.segmenter = {
    label: "red",
    segment: async (image, wanted) =>
      (await red(image))
        .filter(({ box }) => `${Object.values(box)}` === `${Object.values(wanted)}`)
        .map(({ mask }) => ({ mask, score: 1 })),
  };
}

t.test("on a cell with a detector, a segmenter and a VLM", async (t) => {
  let answer;
  const server = await chatServer(t, () => answer);
  const settings = { "models.workflow.url": server.url, "models.workflow.retries": 0 };
  const { call, session, reflex, chunks, intents, lacks } = await toolsOn(t, settings, { prepare: seeRed });
  const { cameras, arms, arm_states } = structuredClone(await call("robot.get_observation"));
  const [{ rgb: image, depth, intrinsics, pose: camera_pose }] = cameras;
  const black = { ...image, data: new Uint8Array(image.data.length) };

  t.test("the observation has GaP's shape", async (t) => {
    t.same(arm_states, arms);
    t.match(cameras, [{ mount: "scene" }, { mount: "wrist" }]);
    t.same(arms[0].joint_state.names, reflex.jointNames);
    near(t, (await call("robot.get_ee_pose")).pose.position, arms[0].ee_pose.position, 0.001);
    t.same(await call("robot.get_camera_pose", { camera_name: "scene" }), { pose: camera_pose });
    t.match(lacks("robot.get_camera_pose", { camera_name: "scen" }), 'Did you mean "scene"?');
  });

  t.test("detector, mask, points and box agree with pawl.find", async (t) => {
    const [{ box, label }] = (await call("grounding-dino.detect", { image, query: "object" })).detections;
    t.equal(label, "object.");
    const [mask] = (await call("sam3.segment_box", { image, box })).masks;
    const { points } = await call("geometry.mask_to_world_points", { mask, depth, intrinsics, camera_pose });
    const { obb } = await call("geometry.filter_and_compute_obb", { points });
    const found = await call("pawl.find", { name: "red cube" });
    t.match(found, { answer: "found", name: "red cube", count: 1 });
    near(t, obb.center, found.obb.center, 0.008);
    near(t, obb.extent, { x: 0.02, y: 0.02, z: 0.02 }, 0.008);
    near(t, (await call("geometry.compute_obb", { points })).obb.center, obb.center, 0.004);

    const middle = { pixel_x: (box.x1 + box.x2) / 2, pixel_y: (box.y1 + box.y2) / 2 };
    const { point } = await call("geometry.pixel_to_world_point", { ...middle, depth, intrinsics, camera_pose });
    near(t, point, obb.center, 0.035);
    const optical = await call("geometry.depth_to_point_cloud", { depth, intrinsics });
    const all = await call("geometry.transform_points", { ...optical, transform: camera_pose });
    const heights = all.points.points.filter((_, at) => at % 3 === 2).sort();
    t.ok(Math.abs(heights[heights.length >> 1]) < 0.005, "most of the picture is the table");

    const few = { points: points.points.slice(0, 9) };
    await t.rejects(call("geometry.filter_and_compute_obb", { points: few }), { code: "tooFewPoints" });
    const small = { width: 1, height: 1, data: Uint8Array.of(1) };
    await t.rejects(
      call("geometry.mask_to_world_points", { mask: small, depth, intrinsics, camera_pose }),
      /input mask/,
    );
    await t.rejects(call("grounding-dino.detect", { image: black, query: "object." }), { code: "blind" });

    answer = { text: "A" };
    const marked = await call("pawl.mark", { image, boxes: [box] });
    t.same(await call("vlm.query", { prompt: "Which letter?", ...marked }), { text: "A" });
  });

  t.test("the VLM's silence or doubt is an error, never a no", async (t) => {
    const ask = (shown = image) => call("vlm.query_yes_no", { prompt: "Is it red?", images: [shown] });
    answer = "No.";
    t.match(await ask(), { answer: false });
    answer = { seen: "It is red.", answer: "yes" };
    t.same(await ask(), { answer: true, text: "yes. It is red." });
    await t.rejects(ask(black), { code: "blind" });
    const cutOff = http(200, completion("yes", { finish: "length" }));
    for (answer of ["", "I have no eyes", { seen: "", answer: "unsure" }, cutOff, http(503, {})])
      await t.rejects(ask(), { code: "noAnswer" });
  });

  t.test("the small geometry tools", async (t) => {
    const obb = {
      center: { x: 0.5, y: 0.1, z: 0.03 },
      extent: { x: 0.08, y: 0.05, z: 0.03 },
      orientation: { w: 1, x: 0, y: 0, z: 0 },
    };
    const { position } = await call("geometry.compute_drop_position", { container_obb: obb });
    near(t, position, { x: 0.5, y: 0.1, z: 0.11 }, 1e-9);
    const { pose } = await call("geometry.top_down_grasp_from_obb", { obb, z_offset: -0.2 });
    t.same(pose.position, { x: 0.5, y: 0.1, z: 0 });
    t.ok(norm(turnBetween(pose.rotation, reflex.body().tool.rotation)) < 0.05);
    const { quat } = await call("geometry.rotate_quat_z90", { quat: obb.orientation });
    t.ok(distance(rotate(quat, [1, 0, 0]), [0, 1, 0]) < 1e-9);
    t.same(await call("geometry.iou", { box_a: [0, 0, 2, 2], box_b: [1, 0, 3, 2] }), { iou: 1 / 3 });
    t.same(await call("geometry.pose_distance", { a: [0, 0, 0], b: [0, 3, 4] }), { distance: 5 });
    const [point_a, point_b] = [
      { x: 0, y: 0, z: 9 },
      { x: 3, y: 4, z: 0 },
    ];
    t.same(await call("geometry.compute_xy_distance", { point_a, point_b }), { distance: 5 });
  });

  const start = arms[0].ee_pose;
  const shifted = (x, z) => ({
    ...start,
    position: { ...start.position, x: start.position.x + x, z: start.position.z + z },
  });

  t.test("a move that is bad anywhere along it moves nothing", async (t) => {
    const joints = arms[0].joint_state;
    await t.rejects(call("robot.go_to_pose", { pose: shifted(2, 0) }), { code: "refused" });
    await t.rejects(call("robot.go_to_pose", { pose: shifted(0, -0.4), z_approach: 0.35 }), { code: "refused" });
    await t.rejects(call("robot.solve_ik", { pose: shifted(2, 0) }), /pose is out of reach/);
    await t.rejects(call("robot.move_to_joints", { joint_config: [0, 0] }), /joint_config has 2 values/);
    const backwards = { ...joints, names: joints.names.toReversed() };
    await t.rejects(call("robot.move_to_joints", { joint_config: backwards }), /joint_config.names/);
    const waypoints = [joints.positions.map((value) => value + 0.1), [0]];
    await t.rejects(call("robot.execute_trajectory", { trajectory: { waypoints } }), /waypoints.1 has 1 values/);
    const trajectory = { waypoints: [waypoints[0], joints.positions.with(1, 2.5)] };
    await t.rejects(call("robot.execute_trajectory", { trajectory }), { code: "refused", message: /joint2/ });
    await t.rejects(call("policy.run", { prompt: "lift the {object}" }), /the input object is needed/);
    t.same(chunks, []);
  });

  t.test("the arm goes where it is told", async (t) => {
    const here = async () => (await call("robot.get_ee_pose")).pose.position;
    await call("robot.go_to_pose", { pose: shifted(0.03, -0.02), z_approach: 0.01, tolerance: 0.003, max_steps: 0 });
    near(t, await here(), shifted(0.03, -0.02).position, 0.003);
    await call("robot.go_to_pose_cartesian", { pose: shifted(0, -0.02) });
    near(t, await here(), shifted(0, -0.02).position, 0.008);
    // A tool that is 2 cm longer puts the cell's tool point that much higher.
    const { joint_config } = await call("robot.solve_ik", {
      pose: shifted(0, -0.04),
      tcp_offset: { x: 0, y: 0, z: -0.12 },
    });
    t.ok(distance(reflex.toolAt(joint_config.positions).position, listOf(shifted(0, -0.02).position)) < 0.002);
    await call("robot.execute_trajectory", { trajectory: { waypoints: [joint_config, arms[0].joint_state] } });
    near(t, await here(), start.position, 0.008);
    t.match(await call("robot.close_gripper"), { grip: "empty" });
    t.ok((await call("robot.open_gripper")).position > 0.9);
    t.same(intents.slice(-2), [{ kind: "close" }, { kind: "open" }]);
  });

  t.test("find, grasp and place put the cube in the bin, and then none is left", async (t) => {
    const search = { name: "red cube", outside: "bin" };
    const { obb } = await call("pawl.find", search);
    const bin = await call("pawl.locate", { name: "bin" });
    await call("pawl.approach", { obb });
    t.same(await call("pawl.approach", { obb }), { status: "skipped" });
    await call("pawl.grasp", { obb, object: "red cube" });
    await call("pawl.place", { obb: bin.obb, held: obb });
    await call("robot.go_home");
    t.match(await call("pawl.find", search), { answer: "none", count: 0 });
    await session.cell.close();
    t.match(session.simulator.scorer.score(), { success: true, limitViolations: 0 });
  });
});

t.test("on a cell with no models", async (t) => {
  const { lacks, call, session, chunks } = await toolsOn(t, { "recovery.patienceSeconds": 0.5 });

  t.test("what it cannot serve is known before motion", async (t) => {
    t.match(lacks("vlm.query"), "no VLM");
    t.match(lacks("grounding-dino.detect"), "no detector");
    t.match(lacks("sam3.segment_box"), "no segmenter");
    t.match(lacks("pi05-libero.run"), "not this cell's policy");
    t.match(lacks("pawl.find", { name: "soup can" }), "soup can");
    t.equal(lacks("policy.run", { termination_prompt: "" }), undefined);
    t.equal(lacks("pawl.find", { outside: ["bin"] }), undefined);
    await t.rejects(
      call("policy.run", { prompt: "go", termination_prompt: "Done?" }),
      /termination_prompt needs a VLM/,
    );
    t.same(chunks, []);
  });

  t.test("a dead camera is an error, never none", async (t) => {
    for (const feed of session.senses.feeds) feed.add = () => {};
    await t.rejects(call("pawl.find", { name: "blue cube" }), { code: "blind" });
    await t.rejects(call("robot.get_observation"), { code: "blind", message: /stale/ });
  });
});
