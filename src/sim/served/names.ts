// What the served cell calls things. The controllers' names are the ones that their own documentation uses.
import { LINKS } from "../arm.js";

/** By `ros.arm.output`. */
export const OUTPUTS = {
  trajectory: { node: "/joint_trajectory_controller", topic: "/joint_trajectory_controller/joint_trajectory" },
  position: { node: "/forward_position_controller", topic: "/forward_position_controller/commands" },
  servoTwist: { node: "/servo_node", topic: "/servo_node/delta_twist_cmds" },
  servoPose: { node: "/servo_node", topic: "/servo_node/pose_target_cmds" },
  pose: { node: "/cartesian_motion_controller", topic: "/cartesian_motion_controller/target_frame" },
  crisp: { node: "/cartesian_impedance_controller", topic: "/target_pose" },
} as const;
export type Output = keyof typeof OUTPUTS;

/** A position controller of its own, one more joint of the arm's controller, or a program that plays a gripper. */
export const GRIPPERS = ["topic", "joint", "bridge"] as const;
export type GripperKind = (typeof GRIPPERS)[number];

export const BASE = "base";
export const TOOL = "tool";
export const ARM_JOINTS: readonly string[] = LINKS.map(({ joint }) => joint);
/** One finger's travel in metres, so half of the opening. */
export const FINGER_JOINT = "finger_joint";

export const TOPICS = {
  joints: "/joint_states",
  wrench: "/force_torque_sensor_broadcaster/wrench",
  gripper: "/gripper_position_controller/commands",
  bridgeCommands: "/gripper_bridge/commands",
  bridgeState: "/gripper_bridge/joint_states",
} as const;

export const cameraTopics = (camera: string) => ({
  imageTopic: `/${camera}/color/image_raw`,
  infoTopic: `/${camera}/color/camera_info`,
  depthTopic: `/${camera}/aligned_depth_to_color/image_raw`,
});

export const opticalFrame = (camera: string): string => `${camera}_color_optical_frame`;

/** How the cell is served. */
export interface Service {
  readonly output: Output;
  readonly gripper: GripperKind;
  /** `sim` publishes /clock and waits for a slow Pawl; `wall` stamps with the system's time and waits for nobody. */
  readonly clock: "sim" | "wall";
  /** Joint samples a second. */
  readonly rateHz: number;
  readonly policyPort: number;
  /** In place of the controller's own. */
  readonly parameters: Readonly<Record<string, unknown>>;
}
