import { readFileSync } from "node:fs";
import type { Pose } from "../../core/geometry.js";
import { LINKS, MAX_OPENING_METRES } from "../arm.js";
import { CAMERAS } from "../cameras.js";
import { EMBEDDED_URDF } from "../embedded-cell.js";
import { type Bus, type Outlet, xyz } from "./bus.js";
import { linkPoses, TOOL_MOUNT } from "./kinematics.js";
import { BASE, FINGER_JOINT, opticalFrame, TOOL } from "./names.js";

const FINGER = `
  <joint name="${FINGER_JOINT}" type="prismatic">
    <parent link="${TOOL}"/>
    <child link="finger"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="${MAX_OPENING_METRES / 2}" effort="20" velocity="0.1"/>
  </joint>
  <link name="finger"/>
`;

/** The embedded arm, with the joint that the gripper reports. */
export const servedUrdf = (): string => readFileSync(EMBEDDED_URDF, "utf8").replace("</robot>", `${FINGER}</robot>`);

const linkAfter = (joints: number): string => (joints === 0 ? BASE : `link${joints}`);

/** What robot_state_publisher and the cameras' drivers would say of the cell's frames. */
export class StatePublisher {
  readonly #bus: Bus;
  readonly #moving: Outlet;

  constructor(bus: Bus) {
    const latched = { depth: 1, latched: true };
    this.#bus = bus;
    this.#moving = bus.outlet("tf2_msgs/msg/TFMessage", "/tf", { depth: 100 });
    bus.outlet("std_msgs/msg/String", "/robot_description", latched)(() => ({ data: servedUrdf() }));
    const transforms = [
      this.#transform(0, linkAfter(LINKS.length), TOOL, TOOL_MOUNT),
      ...CAMERAS.map(({ name, mount, pose }) =>
        this.#transform(0, mount === "wrist" ? TOOL : BASE, opticalFrame(name), pose),
      ),
    ];
    bus.outlet("tf2_msgs/msg/TFMessage", "/tf_static", latched)(() => ({ transforms }));
  }

  publish(at: number, joints: readonly number[], finger: number): void {
    this.#moving(() => ({
      transforms: [
        ...linkPoses(joints).map((pose, i) => this.#transform(at, linkAfter(i), linkAfter(i + 1), pose)),
        this.#transform(at, TOOL, "finger", { ...TOOL_MOUNT, position: [0, finger, 0] }),
      ],
    }));
  }

  #transform(at: number, parent: string, child: string, { position, rotation }: Pose): object {
    const transform = { translation: xyz(position), rotation };
    return { header: this.#bus.header(at, parent), child_frame_id: child, transform };
  }
}
