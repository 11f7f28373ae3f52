import type { Region } from "../../../core/frames.js";
import { RELIABILITIES } from "../../../robot/ros/node.js";
import { boolean, choice, isMap, Leaf, optional, quaternion, table, text, vector } from "../fields.js";

const inOrder = (low: unknown, high: unknown): boolean =>
  typeof low === "number" && typeof high === "number" && low >= 0 && low < high && high <= 1;

export const region = (doc: string): Leaf<Region> =>
  new Leaf({
    doc,
    expects: "{left, top, right, bottom}, in shares of the picture from 0 to 1, counted from its top left",
    accepts: (v) => isMap(v) && Object.keys(v).length === 4 && inOrder(v.left, v.right) && inOrder(v.top, v.bottom),
  });

export const cameras = table("A ROS cell's cameras, by the name that the policy's preset uses.", {
  mount: choice({ doc: "Fixed in the cell, or carried by the hand.", of: ["scene", "wrist"] }),
  positionMetres: optional(
    vector({ doc: "The optical centre: in the base frame, or for a wrist camera in the tool's.", min: -10, max: 10 }),
  ),
  rotation: optional(quaternion({ doc: "The optical frame (x right, y down, z forward), in that same frame." })),
  tfFrame: optional(text({ doc: "In place of those two: the optical frame's name in /tf_static or the URDF." })),
  betweenFingers: optional(region("Where an uncalibrated wrist camera sees a held thing, clear of the fingers.")),
  noiseFree: boolean({ doc: "A renderer with no noise, whose repeated picture does not mean frozen.", default: false }),
  imageTopic: text({ doc: "Its Image or CompressedImage." }),
  compressed: optional(
    boolean({ doc: "Whether that is a CompressedImage. Without this, a name that ends in `compressed` says so." }),
  ),
  rectified: optional(
    boolean({
      doc: "Whether the lens's distortion is gone. Without this, the [topic's name](cameras.md#lenses) says.",
    }),
  ),
  rectifyForPolicy: boolean({ doc: "Takes the distortion out of the policy's picture.", default: false }),
  infoTopic: optional(text({ doc: "Its CameraInfo. Without it, no witness can use this camera's geometry." })),
  depthTopic: optional(
    text({ doc: "Depth, aligned with the colour and stamped alike: 16UC1, 32FC1 or `…/compressedDepth`." }),
  ),
  reliability: choice({
    doc: "Best effort can lose most large frames, but a best-effort camera matches nothing else.",
    of: RELIABILITIES,
    default: "reliable",
  }),
});
