import common from "@foxglove/rosmsg-msgs-common";
import { MessageReader } from "@foxglove/rosmsg2-serialization";

const types = common.ros2jazzy;
const PARTS = [types["std_msgs/Header"], types["sensor_msgs/RegionOfInterest"]];

/** What a camera sends with each frame. These types are the same in every ROS 2 release. */
const READERS = new Map(
  (["Image", "CompressedImage", "CameraInfo"] as const).map((name) => [
    `sensor_msgs/msg/${name}`,
    new MessageReader([types[`sensor_msgs/${name}`], ...PARTS]),
  ]),
);

/**
 * Reads a camera's message from its CDR, or gives undefined for another type. rclnodejs would hold the reflex's thread
 * for a millisecond over each, and only a full collection would free its pixels. Here they are a view of the bytes.
 */
export function cameraReader<T>(type: string): ((bytes: Uint8Array) => T | undefined) | undefined {
  const reader = READERS.get(type);
  if (reader === undefined) return undefined;
  return (bytes) => {
    try {
      return reader.readMessage<T>(bytes);
    } catch {
      // As the middleware would, it drops what is malformed, and the camera goes stale.
      return undefined;
    }
  };
}
