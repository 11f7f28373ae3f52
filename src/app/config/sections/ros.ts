import { RELIABILITIES } from "../../../robot/ros/node.js";
import { SAFETY_DRIVERS } from "../../../robot/ros/safety/settings.js";
import { boolean, choice, number, optional, text } from "../fields.js";
import { arm } from "./ros-arm.js";
import { gripper } from "./ros-gripper.js";

export const ros = {
  nodeName: text({ doc: "The node's name.", default: "pawl" }),
  useSimTime: boolean({ doc: "Follow /clock. `--ros-args -p use_sim_time:=true` does the same.", default: false }),
  autostart: boolean({
    doc: "Whether `pawl daemon` brings itself to `active`. Otherwise it waits for a [lifecycle](ros.md#lifecycle) manager.",
    default: true,
  }),
  startTimeoutSeconds: number({
    doc: "How long to wait for every topic at the start.",
    default: 10,
    min: 0.1,
    max: 600,
  }),
  clockTimeoutSeconds: number({
    doc: "How long /clock may stand still, by the wall's clock, before the run is stopped.",
    default: 5,
    min: 0.1,
    max: 3600,
  }),
  clockWaitsForModels: boolean({
    doc: "Whether a simulator that [waits for receipts](ros.md#time) also waits for the policy and every other model.",
    default: false,
  }),
  descriptionTopic: optional(
    text({ doc: "The latched topic that has the URDF, such as `/robot_description`. `robot.urdf` goes before it." }),
  ),
  joints: {
    topic: text({ doc: "The arm's JointState, at the driver's own rate.", default: "/joint_states" }),
    reliability: choice({ doc: "Best effort matches any publisher.", of: RELIABILITIES, default: "bestEffort" }),
    effortIsTorque: boolean({
      doc: "Whether `effort` is joint torque in newton metres, gravity included. Some arms report motor current.",
      default: false,
    }),
  },
  wrench: {
    topic: optional(text({ doc: "The WrenchStamped of the force on the tool." })),
    frame: optional(choice({ doc: "Whose axes its force is along.", of: ["base", "tool"] })),
    reversed: boolean({ doc: "It reports the force that the tool applies, not the force on it.", default: false }),
  },
  safety: {
    emergencyStopTopic: optional(
      text({ doc: "A `std_msgs/Bool` that latches a stop while it is pressed or unheard." }),
    ),
    pressedValue: boolean({ doc: "Its value while pressed.", default: true }),
    heartbeatSeconds: optional(
      number({ doc: "If it repeats: the silence that counts as pressed.", min: 0.05, max: 60 }),
    ),
    driver: choice({ doc: "Whose own safety state latches a stop.", of: SAFETY_DRIVERS, default: "none" }),
    node: optional(
      text({
        doc: "What publishes that state. Without it, `/io_and_status_controller` or `/franka_robot_state_broadcaster`.",
      }),
    ),
    recoveryAction: optional(text({ doc: "Franka's error recovery. Without it, `/action_server/error_recovery`." })),
  },
  arm,
  gripper,
};
