import { RELIABILITIES } from "../../../robot/ros/node.js";
import { boolean, choice, optional, quaternion, table, text, vector } from "../fields.js";

export const cameras = table("A ROS cell's cameras, by the name that the policy's preset uses.", {
  mount: choice({ doc: "Fixed in the cell, or carried by the hand.", of: ["scene", "wrist"] }),
  positionMetres: vector({
    doc: "The optical centre: in the base frame, or for a wrist camera in the tool's.",
    min: -10,
    max: 10,
  }),
  rotation: quaternion({ doc: "The optical frame (x right, y down, z forward), in that same frame." }),
  noiseFree: boolean({ doc: "A renderer with no noise, whose repeated picture does not mean frozen.", default: false }),
  imageTopic: text({ doc: "Its rectified Image: rgb8, bgr8, rgba8, bgra8 or mono8." }),
  infoTopic: optional(text({ doc: "Its CameraInfo. Without it, no witness can use this camera's geometry." })),
  depthTopic: optional(text({ doc: "A depth Image aligned with the colour and stamped alike: 16UC1 or 32FC1." })),
  reliability: choice({
    doc: "Best effort can lose most large frames, but a best-effort camera matches nothing else.",
    of: RELIABILITIES,
    default: "reliable",
  }),
});
