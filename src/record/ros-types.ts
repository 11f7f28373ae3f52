import { stringify } from "@foxglove/rosmsg";
import common from "@foxglove/rosmsg-msgs-common";
import { MessageReader, MessageWriter } from "@foxglove/rosmsg2-serialization";

type Definition = (typeof common.ros2jazzy)["std_msgs/String"];

export type TypeName =
  | "std_msgs/Header"
  | "std_msgs/String"
  | "std_msgs/Float64MultiArray"
  | "sensor_msgs/JointState"
  | "sensor_msgs/Image"
  | "sensor_msgs/CompressedImage"
  | "sensor_msgs/CameraInfo"
  | "geometry_msgs/WrenchStamped"
  | "diagnostic_msgs/DiagnosticArray";

/** A standard ROS 2 message type, with its CDR codec. */
export interface RosType {
  /** As rosbag2 names it. */
  readonly name: string;
  /** In the `ros2msg` encoding. */
  readonly schema: string;
  readonly writer: MessageWriter;
  readonly reader: MessageReader;
}

export interface Stamp {
  readonly sec: number;
  readonly nanosec: number;
}

const BILLION = 1_000_000_000n;
const TIME = "builtin_interfaces/Time";
const known: Readonly<Record<string, Definition>> = {
  ...common.ros2jazzy,
  // The library has ROS 1's built-in `time` here, which ROS 2 tools do not know.
  "std_msgs/Header": {
    name: "std_msgs/Header",
    definitions: [
      { name: "stamp", type: TIME, isComplex: true },
      { name: "frame_id", type: "string" },
    ],
  },
};
const built = new Map<TypeName, RosType>();

export const toStamp = (nanoseconds: bigint): Stamp => ({
  sec: Number(nanoseconds / BILLION),
  nanosec: Number(nanoseconds % BILLION),
});
export const fromStamp = ({ sec, nanosec }: Stamp): bigint => BigInt(sec) * BILLION + BigInt(nanosec);

/**
 * The writer gives a string as many bytes as it has characters, and cuts off the rest. Padded so, it has room for all of
 * its UTF-8, and only the padding is cut.
 */
export const roomy = (text: string): string => text.padEnd(Buffer.byteLength(text));

function definitionsOf(name: TypeName): Definition[] {
  const names = new Set<string>([name]);
  // A set's iterator also visits what is added on the way.
  for (const next of names) {
    for (const field of known[next]?.definitions ?? []) if (field.isComplex) names.add(field.type);
  }
  return [...names].flatMap((next) => known[next] ?? []);
}

export function rosType(name: TypeName): RosType {
  let type = built.get(name);
  if (type === undefined) {
    const definitions = definitionsOf(name);
    type = {
      name: name.replace("/", "/msg/"),
      schema: stringify(definitions),
      writer: new MessageWriter(definitions),
      reader: new MessageReader(definitions),
    };
    built.set(name, type);
  }
  return type;
}
