import { Refusal } from "../../core/errors.js";
import type { RosNode } from "../../robot/ros/node.js";
import { type ArmSettings, nodeOf } from "../../robot/ros/outputs/settings.js";
import { type Hearing, hearStamps } from "../survey/listen.js";
import { type Check, failed, passed } from "./check.js";

export interface ControllerState {
  readonly node: string;
  readonly heard: Hearing;
}

/**
 * A trajectory controller subscribes and answers parameters once it is loaded, but tells its state only while it is
 * active. Undefined where there is no such topic to hear.
 */
export function hearController(ros: RosNode, arm: ArmSettings): ControllerState | undefined {
  const node = nodeOf(arm);
  if (arm.output !== "trajectory" || node === undefined) return undefined;
  const topic = `${node}/controller_state`;
  const type = ros.graph.publishers(topic)[0]?.type;
  try {
    return type === undefined ? undefined : { node, heard: hearStamps(ros, type, topic) };
  } catch (error) {
    if (error instanceof Refusal && error.code === "typeMissing") return undefined;
    throw error;
  }
}

export function checkActive({ node, heard }: ControllerState): Check {
  if (heard.arrivals.length > 0) return passed("arm.active", `${node} is active.`);
  return failed(
    "arm.active",
    `${node} is loaded, but says nothing of its state, so it is not active.`,
    "Activate it with ros2 control switch_controllers, or set ros.arm.topic to the active controller's.",
  );
}
