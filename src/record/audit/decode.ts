import sharp from "sharp";
import type { Header, ImageMessage } from "../../robot/ros/node.js";
import { rosType, type TypeName } from "../ros-types.js";

export const IMAGE = "sensor_msgs/msg/Image";
export const COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage";
export const CAMERA_INFO = "sensor_msgs/msg/CameraInfo";
export const POSITIONS = "std_msgs/msg/Float64MultiArray";

interface CompressedMessage {
  readonly header: Header;
  readonly format: string;
  readonly data: Uint8Array;
}

/** `compressedDepth` puts this much before its PNG. */
const DEPTH_HEADER_BYTES = 12;
const LIMITS = { limitInputPixels: 8192 ** 2 };
const SIGNATURES = /^(ffd8ff|89504e47)/;

/** These types are the same in every ROS 2 release, and older bags hold no definitions. */
const read = <T>(type: string, bytes: Uint8Array): T =>
  rosType(type.replace("/msg/", "/") as TypeName).reader.readMessage<T>(bytes);

async function inflate({ header, format, data }: CompressedMessage): Promise<ImageMessage> {
  const depth = /^(16UC1|mono16|32FC1)/.test(format);
  if (format.startsWith("32FC1")) throw new Error("compressed 32FC1 depth is not read; record it as 16UC1, or raw");
  const file = Buffer.from(data.subarray(format.includes("compressedDepth") ? DEPTH_HEADER_BYTES : 0));
  if (!SIGNATURES.test(file.toString("hex", 0, 4))) throw new Error("it holds neither a JPEG nor a PNG");
  const picture = sharp(file, LIMITS).removeAlpha();
  const raw = depth ? picture.toColourspace("grey16").raw({ depth: "ushort" }) : picture.toColourspace("srgb").raw();
  const { data: pixels, info } = await raw.toBuffer({ resolveWithObject: true });
  // OpenCV writes whatever it is given as if that were BGR.
  const encoding = depth ? "16UC1" : format.endsWith("compressed rgb8") ? "bgr8" : "rgb8";
  const { width, height } = info;
  return { header, width, height, encoding, is_bigendian: 0, step: pixels.length / height, data: pixels };
}

/** A message as rclnodejs would give it, and a compressed image as a raw one. Rejects if it is malformed. */
export async function decode<T>(type: string, bytes: Uint8Array): Promise<T> {
  return type === COMPRESSED_IMAGE ? ((await inflate(read(type, bytes))) as T) : read(type, bytes);
}
