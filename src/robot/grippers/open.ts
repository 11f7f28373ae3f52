import type { Gripper } from "../parts.js";
import { createCdr } from "../ros/cdr.js";
import type { RosHost } from "../ros/hardware.js";
import { stated } from "../ros/stated.js";
import { FingerScale } from "./finger-scale.js";

export function openRosGripper({ node, settings }: RosHost): Gripper {
  const topic = stated(settings.ros.gripper.topic, "ros.gripper.topic");
  const publisher = node.advertise("std_msgs/msg/Float64MultiArray", topic, { depth: 1, reliable: true });
  const [scale, cdr, bytes] = [new FingerScale(settings), createCdr([]), Buffer.alloc(64)];
  return {
    reading: undefined,
    move: (metres) => publisher.publish(bytes.subarray(0, cdr.writeValue(bytes, scale.positionFor(metres)))),
    missing: () =>
      publisher.subscriptionCount === 0
        ? [`${topic} (ros.gripper.topic) has no subscriber. Is its controller active?`]
        : [],
  };
}
