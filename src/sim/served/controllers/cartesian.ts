import { interpolate, type Pose, scale } from "../../../core/geometry.js";
import { STEP_SECONDS } from "../../mjcf.js";
import { type Outlet, type PoseStamped, poseOf, xyz } from "../bus.js";
import { advanced, between, jointMotion, toolAt, withinMotors } from "../kinematics.js";
import { BASE, OUTPUTS, TOOL } from "../names.js";
import { type Controller, type ControllerHost, type Motion, restingAt } from "./controller.js";
import { declare } from "./parameters.js";

/** How far behind a moving target each one settles: the target is filtered, and the tool then closes on that. */
const LAG_SECONDS = { pose: { filter: 0.01, tool: 0.05 }, crisp: { filter: 0.06, tool: 0.06 } };

/**
 * FZI's Cartesian motion controller, or CRISP's impedance controller. Both choose the joints and run on to the last
 * target. The lags are this cell's own, and the arm does not yield to a push.
 */
export class CartesianController implements Controller {
  readonly #host: ControllerHost;
  readonly #lag: { readonly filter: number; readonly tool: number };
  readonly #feedback: Outlet;
  #motion: Motion;
  #target: Pose;
  #filtered: Pose;
  #steps = 0;

  constructor(host: ControllerHost, output: "pose" | "crisp") {
    const { node, topic } = OUTPUTS[output];
    const { bus, joints } = host;
    const crisp = output === "crisp";
    this.#host = host;
    this.#lag = LAG_SECONDS[output];
    this.#motion = restingAt(host.measured().positions);
    this.#target = this.#filtered = toolAt(this.#motion.positions);
    this.#feedback = bus.outlet("geometry_msgs/msg/PoseStamped", crisp ? "/current_pose" : `${node}/current_pose`);
    const frames = crisp
      ? { base_frame: BASE, end_effector_frame: TOOL }
      : { robot_base_link: BASE, end_effector_link: TOOL };
    declare(host, node, {}, { joints, ...(frames as object) });
    bus.listen<PoseStamped>("geometry_msgs/msg/PoseStamped", topic, crisp ? 1 : 3, (message) => {
      const pose = poseOf(message);
      const frame = message.header.frame_id;
      if (crisp && bus.node.graph.publishers(topic).length > 1) host.reject(`${topic} has a second publisher.`);
      else if (!crisp && frame !== BASE) host.reject(`A pose is in the frame ${JSON.stringify(frame)}, not ${BASE}.`);
      else if (pose === undefined) host.reject("A pose is not finite, or has no orientation.");
      else this.#target = pose;
    });
  }

  drive(): Motion {
    const positions = advanced(this.#motion.positions, this.#motion.velocities, STEP_SECONDS);
    this.#filtered = interpolate(this.#filtered, this.#target, STEP_SECONDS / this.#lag.filter);
    const { linear, angular } = between(toolAt(positions), this.#filtered);
    const gain = 1 / this.#lag.tool;
    const velocities = jointMotion(positions, { linear: scale(linear, gain), angular: scale(angular, gain) });
    this.#motion = { positions, velocities: withinMotors(velocities) };
    if (this.#steps++ % Math.round(this.#host.tickSeconds / STEP_SECONDS) === 0) this.#feedback(() => this.#measure());
    return this.#motion;
  }

  #measure(): PoseStamped {
    const host = this.#host;
    const { position, rotation } = toolAt(host.measured().positions);
    return { header: host.bus.header(host.now(), BASE), pose: { position: xyz(position), orientation: rotation } };
  }
}
