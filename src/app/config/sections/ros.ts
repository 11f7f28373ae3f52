import { RELIABILITIES } from "../../../robot/ros/node.js";
import { boolean, choice, number, optional, text } from "../fields.js";
import { arm } from "./ros-arm.js";
import { gripper } from "./ros-gripper.js";

export const ros = {
  nodeName: text({ doc: "The node's name.", default: "pawl" }),
  useSimTime: boolean({ doc: "Follow /clock. `--ros-args -p use_sim_time:=true` does the same.", default: false }),
  autostart: boolean({
    doc: "Whether `pawl daemon` brings itself to `active`. Otherwise it waits for a [lifecycle](node.md#lifecycle) manager.",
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
  arm,
  gripper,
};
