import { rosType, type TypeName } from "../ros-types.js";

export const IMAGE = "sensor_msgs/msg/Image";
export const COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage";
export const CAMERA_INFO = "sensor_msgs/msg/CameraInfo";
export const POSITIONS = "std_msgs/msg/Float64MultiArray";

/**
 * A message as rclnodejs would give it. Rejects if it is malformed. These types are the same in every ROS 2 release,
 * and older bags hold no definitions.
 */
export async function decode<T>(type: string, bytes: Uint8Array): Promise<T> {
  return rosType(type.replace("/msg/", "/") as TypeName).reader.readMessage<T>(bytes);
}
