import type { RosHost } from "../hardware.js";
import type { ServiceClient } from "../node.js";
import { stated } from "../stated.js";
import { badController } from "./controller.js";
import { LINK_KEY, requireEnd } from "./links.js";
import { lastLinkOf } from "./move-group.js";
import type { Parameters } from "./parameters.js";
import { periodOf, RUN_ON_SECONDS } from "./settings.js";
import { toolGap } from "./tool-gap.js";

export const SERVO = "moveit_servo.";

const SRDF = "robot_description_semantic";
const SAME_LINK_METRES = 1e-6;
const COMMAND_TYPES = { twist: 1, pose: 2 };
const INVALID = "calls Pawl's commands invalid, as when it cannot solve for them or does not know their frame";
const SINGULARITY = "halted at a singularity";
const COLLISION = "halted before a collision";
const JOINT_BOUND = "halted at a joint's bound";
/** The two releases number their statuses differently. Any other code only slows the arm. */
const RELEASES = {
  humble: {
    statusType: "std_msgs/msg/Int8",
    halts: new Map([
      [-1, INVALID],
      [2, SINGULARITY],
      [4, COLLISION],
      [5, JOINT_BOUND],
    ]),
  },
  jazzy: {
    statusType: "moveit_msgs/msg/ServoStatus",
    halts: new Map([
      [-1, INVALID],
      [2, SINGULARITY],
      [5, COLLISION],
      [6, JOINT_BOUND],
    ]),
  },
};
/** Both status messages begin with their code, after the CDR header. */
const CODE_OFFSET = 4;
/** Servo repeats its last status until it has worked on a new command, so only a halt that lasts is news. */
const HALT_SECONDS = 0.15;

type Switch = ServiceClient<object, { readonly success: boolean }>;

/** What MoveIt Servo needs in either mode: a timeout that stops the arm, the right mode, and an ear for its halts. */
export class Servo {
  /** How long after a command its step reaches the arm. Known once `check` is done. */
  latencySeconds = 0;
  #release: keyof typeof RELEASES | undefined;
  #start: Switch | undefined;
  #switch: Switch | undefined;
  #commandedAt = Number.NEGATIVE_INFINITY;
  #haltedAt: number | undefined;

  constructor(
    private readonly host: RosHost,
    private readonly mode: keyof typeof COMMAND_TYPES,
  ) {}

  async check(parameters: Parameters): Promise<void> {
    await this.#checkStopping(parameters);
    const release = await this.#findRelease(parameters);
    if (release === "humble" && this.mode === "pose") {
      throw badController(parameters, "is Humble's Servo, which takes no poses. Set ros.arm.output to servoTwist.");
    }
    await this.#checkLink(parameters);
    if (this.#release === undefined) {
      const topic = (await parameters.text(`${SERVO}status_topic`)) ?? "~/status";
      this.#listen(release, parameters.node, topic);
    }
    this.#release = release;
  }

  async prepare(parameters: Parameters): Promise<void> {
    const { success } = await (this.#release === "humble"
      ? parameters.call(this.#start as Switch, {})
      : parameters.call(this.#switch as Switch, { command_type: COMMAND_TYPES[this.mode] }));
    if (!success) throw badController(parameters, `would not take ${this.mode} commands. Read its log.`);
  }

  commanded(at: number): void {
    if (at - this.#commandedAt > HALT_SECONDS) this.#haltedAt = undefined;
    this.#commandedAt = at;
  }

  async #checkStopping(parameters: Parameters): Promise<void> {
    const name = `${SERVO}incoming_command_timeout`;
    const timeout = await parameters.number(name);
    if (timeout === undefined || timeout <= 0 || timeout > RUN_ON_SECONDS + 1e-6) {
      throw badController(
        parameters,
        `has ${timeout === undefined ? "no" : `${timeout} s for its`} ${name}, which is all that stops the arm if Pawl ` +
          `dies. Set it to ${RUN_ON_SECONDS} s or a little less.`,
      );
    }
    const streams = (await parameters.text(`${SERVO}command_out_type`)) === "trajectory_msgs/JointTrajectory";
    const latency = streams ? ((await parameters.number(`${SERVO}max_expected_latency`)) ?? 0) : 0;
    if (timeout + latency > RUN_ON_SECONDS + 1e-6) {
      throw badController(
        parameters,
        `would drive the arm on for ${Number((timeout + latency).toFixed(3))} s if Pawl died, and the limit is ` +
          `${RUN_ON_SECONDS} s: that is its ${name} plus its ${SERVO}max_expected_latency. ` +
          `Set each to ${RUN_ON_SECONDS / 2}, and restart it.`,
      );
    }
    this.latencySeconds = latency;
    if (timeout < 2 * periodOf(this.host.settings.ros.arm) - 1e-6) {
      throw badController(parameters, `would time out between commands. Raise its ${name}, or ros.arm.rateHz.`);
    }
    // Humble's Servo falls silent at its timeout, and a velocity controller behind it keeps its last value.
    if ((await parameters.flag(`${SERVO}publish_joint_positions`)) === false) {
      throw badController(
        parameters,
        "gives its controller no positions, and a velocity controller can run on for ever. " +
          `Set ${SERVO}publish_joint_positions to true, with a trajectory or position controller.`,
      );
    }
  }

  /** A pose meant for another link would send the arm off by the distance between the two, at Servo's own speed. */
  async #checkLink(parameters: Parameters): Promise<void> {
    const { host } = this;
    const group =
      (await parameters.text(`${SERVO}active_subgroup`)) ?? (await parameters.text(`${SERVO}move_group_name`));
    const srdf = await parameters.text(SRDF);
    const link = group && srdf && lastLinkOf(group, srdf, host.reflex.description.urdf);
    if (!link) {
      const lack = srdf ? `has no move group "${group ?? ""}" with one last link in its ${SRDF}` : `has no ${SRDF}`;
      const text = `${lack}, so ${LINK_KEY} cannot be checked. Give it that parameter, with the group as a chain.`;
      // A twist about the wrong point only strays while the tool turns, and is corrected.
      if (this.mode === "pose") throw badController(parameters, `${text} Or set ros.arm.output to servoTwist.`);
      if (this.#release === undefined) host.warn(`${parameters.node} (ros.arm.node) ${text}`);
      return;
    }
    const ours = stated(host.settings.ros.arm.controlledLink, LINK_KEY);
    const theirs = requireEnd(host, link, `The last link of the move group of ${parameters.node} (ros.arm.node)`);
    if (toolGap(theirs, requireEnd(host, ours, LINK_KEY)) <= SAME_LINK_METRES) return;
    throw badController(parameters, `moves "${link}", and ${LINK_KEY} is "${ours}". Set that key to "${link}".`);
  }

  async #findRelease(parameters: Parameters): Promise<keyof typeof RELEASES> {
    const { node } = this.host;
    let lack: unknown;
    this.#start ??= node.client("std_srvs/srv/Trigger", `${parameters.node}/start_servo`);
    try {
      this.#switch ??= node.client("moveit_msgs/srv/ServoCommandType", `${parameters.node}/switch_command_type`);
    } catch (error) {
      // Humble has no such type.
      lack = error;
    }
    if (await parameters.until(() => Boolean(this.#switch?.available || this.#start?.available))) {
      return this.#switch?.available ? "jazzy" : "humble";
    }
    throw lack ?? badController(parameters, "serves neither switch_command_type nor start_servo. Name Servo's node.");
  }

  #listen(release: keyof typeof RELEASES, node: string, given: string): void {
    const { clock, reflex } = this.host;
    const { statusType, halts } = RELEASES[release];
    // As Servo itself would resolve it.
    const topic = given.startsWith("/")
      ? given
      : given.replace(/^~?/, (own) => (own ? node : node.replace(/[^/]+$/, "")));
    this.host.node.subscribeRaw(statusType, topic, { depth: 1, reliable: false }, (bytes) => {
      const now = clock.now();
      const halt = bytes.length > CODE_OFFSET ? halts.get(bytes.readInt8(CODE_OFFSET)) : undefined;
      const heeded = halt !== undefined && now - this.#commandedAt <= HALT_SECONDS && !reflex.stop();
      this.#haltedAt = heeded ? (this.#haltedAt ?? now) : undefined;
      if (now - (this.#haltedAt ?? now) < HALT_SECONDS) return;
      this.#haltedAt = undefined;
      this.host.raise("controllerFault", `${node} ${halt}`);
    });
  }
}
