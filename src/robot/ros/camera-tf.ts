import type { Camera } from "../../core/frames.js";
import { compose, invert, NO_ROTATION, type Pose, type Quaternion } from "../../core/geometry.js";
import { suggest } from "../../core/suggest.js";
import type { Description } from "../description/description.js";
import type { RosNode } from "./node.js";

interface StampedTransform {
  readonly header: { readonly frame_id: string };
  readonly child_frame_id: string;
  readonly transform: { readonly translation: Omit<Quaternion, "w">; readonly rotation: Quaternion };
}

declare module "./node.js" {
  interface Messages {
    "tf2_msgs/msg/TFMessage": { readonly transforms: readonly StampedTransform[] };
  }
}

export const STATIC_TOPIC = "/tf_static";
const MAX_FRAMES = 4096;

/** ROS 1 names began with a slash. */
const bare = (name: string): string => name.replace(/^\//, "");

/** Finds cameras among the fixed transforms. The moving ones come from Pawl's own kinematics, which are fresher. */
export class StaticFrames {
  /** By child. */
  readonly #edges = new Map<string, { readonly parent: string; readonly pose: Pose }>();
  readonly #found = new Map<string, Pose | string>();

  /** @param tool in the last joint's frame. */
  constructor(
    node: Pick<RosNode, "subscribe">,
    private readonly description: Description,
    private readonly tool: Pose,
  ) {
    node.subscribe("tf2_msgs/msg/TFMessage", STATIC_TOPIC, { depth: 100, reliable: true, latched: true }, (message) => {
      for (const transform of message.transforms) this.#add(transform);
      this.#found.clear();
    });
  }

  /** The frame in the base's or, for a wrist camera, the tool's. Otherwise what is wrong, to follow its name. */
  find(frame: string, mount: Camera["mount"]): Pose | string {
    const key = `${mount} ${frame}`;
    const found = this.#found.get(key) ?? this.#search(bare(frame), mount);
    this.#found.set(key, found);
    return found;
  }

  #add({ header, child_frame_id, transform: { translation: t, rotation: q } }: StampedTransform): void {
    const child = bare(child_frame_id);
    const length = Math.hypot(q.w, q.x, q.y, q.z);
    const sound = Math.abs(length - 1) < 0.01 && Number.isFinite(t.x + t.y + t.z);
    if (!sound || (this.#edges.size >= MAX_FRAMES && !this.#edges.has(child))) return;
    const rotation = { w: q.w / length, x: q.x / length, y: q.y / length, z: q.z / length };
    this.#edges.set(child, { parent: bare(header.frame_id), pose: { position: [t.x, t.y, t.z], rotation } });
  }

  /** The frame in each of those above it, nearest first. */
  #ancestry(frame: string): Map<string, Pose> {
    const above = new Map<string, Pose>([[frame, { position: [0, 0, 0], rotation: NO_ROTATION }]]);
    for (const [name, pose] of above) {
      const edge = this.#edges.get(name);
      if (edge && !above.has(edge.parent)) above.set(edge.parent, compose(edge.pose, pose));
    }
    return above;
  }

  #search(frame: string, mount: Camera["mount"]): Pose | string {
    const { links, joints, rootLink } = this.description;
    const aboveRoot = this.#ancestry(rootLink);
    for (const [name, pose] of this.#ancestry(frame)) {
      const root = aboveRoot.get(name);
      const placed = links.get(name) ?? (root && { joint: -1, pose: invert(root) });
      if (placed === undefined) continue;
      const onLink = compose(placed.pose, pose);
      if (placed.joint === -1) return mount === "scene" ? onLink : "is fixed to the base. Set mount: scene.";
      if (placed.joint < joints.length - 1) return `rides on ${name}, which is neither the base nor the hand.`;
      return mount === "wrist" ? compose(invert(this.tool), onLink) : "moves with the hand. Set mount: wrist.";
    }
    const names = [...this.#edges.keys()];
    if (!names.includes(frame)) return `is in neither ${STATIC_TOPIC} nor the URDF. ${suggest(frame, names)}`.trim();
    return `is not joined to the arm in ${STATIC_TOPIC}. Publish its transform, or run pawl calibrate camera.`;
  }
}
