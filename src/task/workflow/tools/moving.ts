// The `robot.*` tools that move the arm or the fingers, and the one that solves for joints.
import * as v from "valibot";
import { sleep } from "../../../core/clock.js";
import { add, type Pose, subtract, transform, type Vec3 } from "../../../core/geometry.js";
import type { Arrival, Tolerance } from "../../../core/motions.js";
import type { MoveOrder } from "../../../core/skills.js";
import type { Inputs, ToolCall } from "../../../core/workflow.js";
import { type Definitions, define, ToolError } from "./define.js";
import type { Intent, ToolParts } from "./parts.js";
import { gripperOf } from "./sensing.js";
import {
  armId,
  type JointConfig,
  jointConfig,
  number,
  orDefault,
  pose,
  STEP_SECONDS,
  vector,
  whole,
} from "./values.js";

const MAX_STEPS = 6000;
const MAX_WAYPOINTS = 1000;
/** GaP's default, from the tool point back to a Panda's flange. It stands for the cell's own tool point. */
const OWN_TOOL: Vec3 = [0, 0, -0.1];
const MOVE: Intent = { kind: "move" };

export type Leg = (order: MoveOrder) => Promise<Arrival>;

/** Anything short of arriving is an error. After a pause it goes on with the leg that was cut short. */
export function travel({ gate }: ToolParts, intent: Intent, call: ToolCall, legs: readonly Leg[]): Promise<Inputs> {
  let done = 0;
  let status: Arrival["status"] = "skipped";
  return gate.drive(intent, call, async (order) => {
    for (const leg of legs.slice(done)) {
      const arrival = await leg(order);
      order.signal?.throwIfAborted();
      if ("why" in arrival) throw new ToolError(arrival.status, `The move did not arrive: ${arrival.why}.`);
      status = arrival.status;
      done += 1;
    }
    return { status };
  });
}

const tolerance = orDefault(number(0, 1, " rad"), 0.01);
const steps = orDefault(whole(0, MAX_STEPS), 120);
const within = (radians: number, count: number): Tolerance => ({ radians, seconds: count * STEP_SECONDS });

const toolPose = (goal: Pose, offset: Vec3 = OWN_TOOL): Pose => ({
  position: transform(goal, subtract(offset, OWN_TOOL)),
  rotation: goal.rotation,
});

function solved({ motions }: ToolParts, goal: Pose): readonly number[] {
  const joints = motions.solve(goal);
  if (joints !== undefined) return joints;
  const place = goal.position.map((value) => value.toFixed(3)).join(", ");
  throw new ToolError(
    "refused",
    `The input pose is out of reach: no joint values put the tool at (${place}) so turned.`,
  );
}

/** Or the first leg would run before a later one was refused. */
function checkRoute({ motions }: ToolParts, route: readonly (readonly number[])[]): void {
  const problem = motions.problem(route);
  if (problem) throw new ToolError("refused", `The move is refused: ${problem}.`);
}

function misfit({ reflex: { jointNames } }: ToolParts, { positions, names }: JointConfig, input: string) {
  if (positions.length !== jointNames.length)
    return `The input ${input} has ${positions.length} values. Give one for each of ${jointNames.length} joints.`;
  if (names === undefined || names.join() === jointNames.join()) return undefined;
  return `The input ${input}.names must be this arm's joints, in order: ${jointNames.join(", ")}.`;
}

const fingers = (kind: "open" | "close") =>
  define({
    moves: true,
    inputs: { settle_steps: v.optional(whole(0, MAX_STEPS), 0), arm_id: armId },
    run: (parts, { settle_steps }, call) =>
      parts.gate.drive({ kind }, call, async (order) => {
        const { clock } = parts;
        const until = clock.now() + settle_steps * STEP_SECONDS;
        const done = await parts.fingers[kind](order);
        while (done && clock.now() < until && !order.signal?.aborted) await sleep(clock, STEP_SECONDS);
        order.signal?.throwIfAborted();
        if (!done) throw new ToolError("gripperStuck", `The fingers did not ${kind}. Check the gripper.`);
        return gripperOf(parts);
      }),
  });

export const MOVING: Definitions = {
  "robot.go_to_pose": define({
    moves: true,
    inputs: {
      pose,
      tolerance,
      max_steps: steps,
      tcp_offset: v.optional(vector),
      z_approach: v.optional(number(0, 2, " m"), 0),
      nonblocking: v.optional(v.literal(false, "false, since each move ends at rest before the next begins")),
      arm_id: armId,
    },
    run(parts, inputs, call) {
      const goal = toolPose(inputs.pose, inputs.tcp_offset);
      const above = { ...goal, position: add(goal.position, [0, 0, inputs.z_approach]) };
      if (inputs.z_approach > 0) checkRoute(parts, [solved(parts, above), solved(parts, goal)]);
      const settled = within(inputs.tolerance, inputs.max_steps);
      const leg = (to: Pose) => (order: MoveOrder) => parts.motions.toPose(to, order, settled);
      return travel(parts, MOVE, call, (inputs.z_approach > 0 ? [above, goal] : [goal]).map(leg));
    },
  }),
  "robot.go_to_pose_cartesian": define({
    moves: true,
    inputs: { pose, arm_id: armId },
    run: (parts, inputs, call) => travel(parts, MOVE, call, [(order) => parts.motions.line(inputs.pose, order)]),
  }),
  "robot.move_to_joints": define({
    moves: true,
    inputs: { joint_config: jointConfig, tolerance, max_steps: steps, arm_id: armId },
    lacks: (parts, { joint_config }) => joint_config && misfit(parts, joint_config, "joint_config"),
    run(parts, { joint_config, tolerance, max_steps }, call) {
      const settled = within(tolerance, max_steps);
      return travel(parts, MOVE, call, [(order) => parts.motions.toJoints(joint_config.positions, order, settled)]);
    },
  }),
  "robot.execute_trajectory": define({
    moves: true,
    inputs: {
      trajectory: v.object(
        {
          waypoints: v.pipe(
            v.custom<unknown[]>(
              (x) => Array.isArray(x) && x.length >= 1 && x.length <= MAX_WAYPOINTS,
              `a list of 1 to ${MAX_WAYPOINTS} joint configurations`,
            ),
            v.array(jointConfig),
          ),
        },
        "{waypoints}",
      ),
      subsample: orDefault(whole(0, MAX_WAYPOINTS), 1),
      tolerance,
      max_steps_per_waypoint: steps,
      arm_id: armId,
    },
    lacks: (parts, { trajectory }) =>
      trajectory?.waypoints.map((point, i) => misfit(parts, point, `trajectory.waypoints.${i}`)).find(Boolean),
    run(parts, { trajectory: { waypoints }, subsample, tolerance, max_steps_per_waypoint }, call) {
      const settled = within(tolerance, max_steps_per_waypoint);
      const kept = waypoints.filter((_, index) => index % subsample === 0 || index === waypoints.length - 1);
      checkRoute(
        parts,
        kept.map(({ positions }) => positions),
      );
      const leg = (point: JointConfig) => (order: MoveOrder) => parts.motions.toJoints(point.positions, order, settled);
      return travel(parts, MOVE, call, kept.map(leg));
    },
  }),
  "robot.go_home": define({
    moves: true,
    inputs: {},
    lacks: ({ homeJoints }) => (homeJoints ? undefined : "The cell has no start pose. Set policy.startJointsRad."),
    run: (parts, _, call) =>
      travel(parts, MOVE, call, [(order) => parts.motions.toJoints(parts.homeJoints as readonly number[], order)]),
  }),
  "robot.open_gripper": fingers("open"),
  "robot.close_gripper": fingers("close"),
  "robot.solve_ik": define({
    inputs: { pose, tcp_offset: v.optional(vector), arm_id: armId },
    run: (parts, inputs) => ({
      joint_config: { positions: [...solved(parts, toolPose(inputs.pose, inputs.tcp_offset))] },
      success: true,
    }),
  }),
};
