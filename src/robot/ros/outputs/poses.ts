// The three controllers that take a PoseStamped. They differ in where they keep their frames.
import { compose, type Pose } from "../../../core/geometry.js";
import type { Command } from "../../reflex/buffers.js";
import { type Cdr, createCdr } from "../cdr.js";
import type { RosHost } from "../hardware.js";
import { badController, type Controller, type Rest } from "./controller.js";
import { fromTop, LINK_KEY, requireEnd, rootInLink } from "./links.js";
import type { Parameters } from "./parameters.js";
import { Servo } from "./servo.js";
import { LONGEST_LEAD_METRES } from "./settings.js";

abstract class PoseController implements Controller {
  /** The controller's end in the tool's frame. Without one, it is the tool. */
  protected end: Pose | undefined;
  #root: Pose | undefined;
  #cdr: Cdr;
  readonly #values = new Float64Array(7);
  #tool: Pose | undefined;
  #at = 0;

  constructor(protected readonly host: RosHost) {
    const { controlledLink } = host.settings.ros.arm;
    this.#cdr = createCdr([], host.reflex.description.rootLink);
    if (controlledLink !== undefined) this.end = requireEnd(host, controlledLink, LINK_KEY);
  }

  abstract check(parameters: Parameters): Promise<void>;

  take({ tool, at }: Command): void {
    this.#tool = tool;
    this.#at = at;
  }

  stand({ joints }: Rest, now: number): void {
    this.#tool = this.host.reflex.toolAt(joints);
    this.#at = now;
  }

  write(bytes: Buffer): number {
    if (this.#tool === undefined) return 0;
    const end = this.end ? compose(this.#tool, this.end) : this.#tool;
    const { position, rotation } = this.#root ? compose(this.#root, end) : end;
    this.#values.set([...position, rotation.x, rotation.y, rotation.z, rotation.w]);
    return this.#cdr.writePose(bytes, this.#values, this.host.clock.toStamp(this.#at));
  }

  protected useBase(parameters: Parameters, link: string): void {
    const { description } = this.host.reflex;
    this.#root = rootInLink(description, link);
    if (this.#root === undefined) {
      throw badController(
        parameters,
        `takes poses in "${link}", which the URDF does not fix to "${description.rootLink}". ` +
          "Give Pawl the controller's URDF, and check robot.rootLink.",
      );
    }
    this.#cdr = createCdr([], link);
  }

  /** A pose meant for another link would send the arm off by the distance between the two. */
  protected useEnd(parameters: Parameters, name: string, link: string): void {
    const { controlledLink = link } = this.host.settings.ros.arm;
    if (controlledLink !== link) {
      throw badController(parameters, `moves "${link}", and ${LINK_KEY} is "${controlledLink}". Remove that key.`);
    }
    this.end = requireEnd(this.host, link, `The ${name} of ${parameters.node} (ros.arm.node)`);
  }
}

/** FZI's Cartesian motion and compliance controllers. They drop a pose in any frame but their own base. */
export class FziController extends PoseController {
  constructor(host: RosHost) {
    super(host);
    const lead = host.settings.ros.arm.poseLeadMetres;
    if (lead > LONGEST_LEAD_METRES) {
      host.warn(
        `The arm runs on ${lead} m if Pawl dies. Set ros.arm.poseLeadMetres to ${LONGEST_LEAD_METRES} or less.`,
      );
    }
  }

  async check(parameters: Parameters): Promise<void> {
    const base = await parameters.text("robot_base_link");
    const link = await parameters.text("end_effector_link");
    if (base !== undefined) this.useBase(parameters, base);
    const known = link !== undefined && this.host.reflex.description.links.has(link);
    if (known) this.useEnd(parameters, "end_effector_link", link);
    if (known || this.end) return;
    this.host.warn(
      `${parameters.node} (ros.arm.node) names no end_effector_link that the URDF has, so it is sent the tool's pose. ` +
        `If it moves another point, set ${LINK_KEY}.`,
    );
  }
}

/** CRISP's Cartesian controller. It ignores `frame_id`, and works from the top of its URDF. */
export class CrispController extends PoseController {
  async check(parameters: Parameters): Promise<void> {
    const link = await parameters.text("end_effector_frame");
    if (link === undefined) {
      throw badController(parameters, "has no end_effector_frame. Name CRISP's Cartesian controller there.");
    }
    if (await parameters.flag("stop_commands")) {
      throw badController(parameters, "sends the robot nothing. Set its stop_commands to false.");
    }
    const top = fromTop(this.host.reflex.description);
    if (top === undefined) {
      throw badController(
        parameters,
        "works from the top of the URDF, which a joint parts from robot.rootLink. Fix it.",
      );
    }
    this.useEnd(parameters, "end_effector_frame", link);
    this.useBase(parameters, top.rootLink);
  }
}

/** MoveIt Servo in its pose mode. It converts from the root link by itself. */
export class ServoPoseController extends PoseController {
  readonly #servo = new Servo(this.host, "pose");

  check(parameters: Parameters): Promise<void> {
    return this.#servo.check(parameters);
  }

  prepare(parameters: Parameters): Promise<void> {
    return this.#servo.prepare(parameters);
  }

  override take(command: Command): void {
    super.take(command);
    this.#servo.commanded(command.at);
  }
}
