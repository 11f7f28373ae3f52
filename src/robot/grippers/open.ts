import type { Gripper } from "../parts.js";
import type { RosHost } from "../ros/hardware.js";
import { ActionGripper } from "./action-gripper.js";
import { ArmJointGripper, TopicGripper } from "./positions.js";
import { franka, gripperCommand, parallelGripperCommand } from "./servers.js";

const SERVERS = { gripperCommand, parallelGripperCommand, franka };

export function openRosGripper(host: RosHost): Gripper {
  const { driver } = host.settings.ros.gripper;
  if (driver === "topic") return new TopicGripper(host);
  if (driver === "armJoint") return new ArmJointGripper(host);
  return new ActionGripper(host, SERVERS[driver](host));
}
