import { LINKS } from "../arm.js";
import { Encoders } from "../encoders.js";
import type { EmbeddedSettings } from "../settings.js";
import type { World } from "../world.js";
import { type Bus, type Outlet, xyz } from "./bus.js";
import { StatePublisher } from "./description.js";
import { ARM_JOINTS, BASE, FINGER_JOINT, type GripperKind, TOPICS } from "./names.js";

const JOINT_STATE = "sensor_msgs/msg/JointState";
/** As robot_state_publisher's. */
const TF_SECONDS = 0.05;

/** Publishes what the arm, the wrist and the fingers feel. */
export class BodyTopics {
  readonly #bus: Bus;
  readonly #world: World;
  readonly #hasEffort: boolean;
  readonly #encoders: Encoders;
  readonly #frames: StatePublisher;
  readonly #joints: Outlet;
  readonly #wrench: Outlet | undefined;
  readonly #bridge: Outlet | undefined;
  #framesDueAt = 0;

  constructor(bus: Bus, world: World, settings: EmbeddedSettings, gripper: GripperKind) {
    this.#bus = bus;
    this.#world = world;
    this.#hasEffort = settings.effort;
    // ROS itself is the delay.
    this.#encoders = new Encoders(world, { ...settings, latency: { ...settings.latency, jointsSeconds: 0 } });
    this.#frames = new StatePublisher(bus);
    this.#joints = bus.outlet(JOINT_STATE, TOPICS.joints, { depth: 50 });
    if (settings.wrench) this.#wrench = bus.outlet("geometry_msgs/msg/WrenchStamped", TOPICS.wrench);
    if (gripper === "bridge") this.#bridge = bus.outlet(JOINT_STATE, TOPICS.bridgeState);
  }

  /** The arm's joints go last, so that whoever acts on them has the rest already. */
  publish(now: number): void {
    const sample = this.#encoders.read(now);
    if (sample === undefined) return;
    const header = this.#bus.header(now, BASE);
    const world = this.#world;
    const finger = LINKS.length;
    const names = [...ARM_JOINTS, FINGER_JOINT];
    const positions = [...sample.positions, (sample.openingMetres ?? 0) / 2];
    const efforts = [...sample.efforts, world.effort(finger)];
    const state = (from: number, to: number, withEffort: boolean) => ({
      header,
      name: names.slice(from, to),
      position: positions.slice(from, to),
      velocity: names.slice(from, to).map((_, i) => world.velocity(from + i)),
      effort: withEffort ? efforts.slice(from, to) : [],
    });
    if (now >= this.#framesDueAt - 1e-9) {
      this.#framesDueAt = now + TF_SECONDS;
      this.#frames.publish(now, positions, positions[finger] as number);
    }
    const [x = 0, y = 0, z = 0] = sample.force;
    this.#wrench?.(() => ({ header, wrench: { force: { x, y, z }, torque: xyz([0, 0, 0]) } }));
    this.#bridge?.(() => state(finger, finger + 1, true));
    this.#joints(() => state(0, this.#bridge ? finger : finger + 1, this.#hasEffort));
  }
}
