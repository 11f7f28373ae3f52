import common from "@foxglove/rosmsg-msgs-common";
import { MessageReader, MessageWriter } from "@foxglove/rosmsg2-serialization";
import type { Pose, Quaternion, Vec3 } from "../../core/geometry.js";
import type { Quality, RosNode } from "../../robot/ros/node.js";

type Definition = (typeof common.ros2jazzy)["std_msgs/String"];

export interface Stamp {
  readonly sec: number;
  readonly nanosec: number;
}

export interface Stamped {
  readonly header: { readonly stamp: Stamp; readonly frame_id: string };
}

export type Xyz = Readonly<Record<"x" | "y" | "z", number>>;

export interface PoseStamped extends Stamped {
  readonly pose: { readonly position: Xyz; readonly orientation: Quaternion };
}

export interface Outlet {
  /** Makes and sends a message, unless nobody would get it. */
  (make: () => object): void;
  watched(): boolean;
}

const TYPES: Readonly<Record<string, Definition>> = {
  ...common.ros2jazzy,
  "moveit_msgs/ServoStatus": {
    name: "moveit_msgs/ServoStatus",
    definitions: [
      { name: "code", type: "int8" },
      { name: "message", type: "string" },
    ],
  },
};

/** A codec takes the first as the message, and looks its parts up among the rest. */
const definitionsOf = (type: string): Definition[] => [
  TYPES[type.replace("/msg/", "/")] as Definition,
  ...Object.values(TYPES),
];

export const xyz = ([x, y, z]: Vec3): Xyz => ({ x, y, z });
export const vec3 = ({ x, y, z }: Xyz): Vec3 => [x, y, z];
export const spanOf = ({ sec, nanosec }: Stamp): number => sec + nanosec * 1e-9;

/** Undefined unless it is finite, with a quaternion that can be normalised. */
export function poseOf({ pose: { position, orientation: q } }: PoseStamped): Pose | undefined {
  const size = Math.hypot(q.w, q.x, q.y, q.z);
  const rotation = { w: q.w / size, x: q.x / size, y: q.y / size, z: q.z / size };
  const finite = [...vec3(position), ...Object.values(rotation)].every(Number.isFinite);
  return finite ? { position: vec3(position), rotation } : undefined;
}

/** The served cell's topics, as raw CDR through a codec that shares nothing with Pawl's own. */
export class Bus {
  /** @param epoch the whole seconds that stamps add to the robot's time. Kept apart, they cost it no precision. */
  constructor(
    readonly node: Pick<RosNode, "advertise" | "subscribeRaw" | "answer" | "graph">,
    private readonly epoch: number,
  ) {}

  stamp(time: number): Stamp {
    const nanoseconds = Math.round(time * 1e9);
    return { sec: this.epoch + Math.floor(nanoseconds / 1e9), nanosec: nanoseconds % 1e9 };
  }

  header(time: number, frame: string): Stamped["header"] {
    return { stamp: this.stamp(time), frame_id: frame };
  }

  /** Undefined for a zero stamp. */
  timeOf({ sec, nanosec }: Stamp): number | undefined {
    return sec === 0 && nanosec === 0 ? undefined : spanOf({ sec: sec - this.epoch, nanosec });
  }

  outlet(type: string, topic: string, quality: Partial<Quality> = {}): Outlet {
    const writer = new MessageWriter(definitionsOf(type));
    const publisher = this.node.advertise(type, topic, { depth: 10, reliable: true, ...quality });
    const watched = () => publisher.subscriptionCount > 0;
    const send = (make: () => object): void => {
      if (!quality.latched && !watched()) return;
      const { buffer, byteOffset, byteLength } = writer.writeMessage(make());
      publisher.publish(Buffer.from(buffer, byteOffset, byteLength));
    };
    return Object.assign(send, { watched });
  }

  listen<Message>(type: string, topic: string, depth: number, hear: (message: Message) => void): void {
    const reader = new MessageReader<Message>(definitionsOf(type));
    this.node.subscribeRaw(type, topic, { depth, reliable: true, batch: depth }, (bytes) =>
      hear(reader.readMessage(bytes)),
    );
  }
}
