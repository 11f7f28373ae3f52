import { Refusal } from "../../../core/errors.js";
import { norm, rotate, scale, type Vec3 } from "../../../core/geometry.js";
import { LINKS } from "../../arm.js";
import { STEP_SECONDS } from "../../mjcf.js";
import { type Outlet, type PoseStamped, poseOf, type Stamped, vec3, type Xyz } from "../bus.js";
import { advanced, between, jointMotion, type Twist, toolAt, withinMotors } from "../kinematics.js";
import { BASE, OUTPUTS, TOOL } from "../names.js";
import { type Controller, type ControllerHost, type Motion, ramp } from "./controller.js";
import { declare } from "./parameters.js";

interface TwistStamped extends Stamped {
  readonly twist: { readonly linear: Xyz; readonly angular: Xyz };
}

const PERIOD_SECONDS = 0.01;
const STEPS_PER_PERIOD = Math.round(PERIOD_SECONDS / STEP_SECONDS);
const JOINT_MARGIN_RADIANS = 0.1;
const SRDF = `<robot name="arm"><group name="arm"><chain base_link="${BASE}" tip_link="${TOOL}"/></group></robot>`;
const COMMAND_TYPE = { jog: 0, twist: 1, pose: 2 };
const STATUS = {
  invalid: { code: -1, message: "The command is invalid" },
  fine: { code: 0, message: "Nothing to report" },
  jointBound: { code: 6, message: "Halted near a joint's bound" },
};
/** Servo's own defaults, but for the last two. Those are 0.1 s each, which Pawl refuses. */
const SETTABLE = {
  "moveit_servo.command_in_type": "unitless",
  "moveit_servo.scale.linear": 0.4,
  "moveit_servo.scale.rotational": 0.8,
  "moveit_servo.incoming_command_timeout": 0.05,
  "moveit_servo.max_expected_latency": 0.05,
};

const capped = (v: Vec3, most: number): Vec3 => (most > 0 && norm(v) > most ? scale(v, most / norm(v)) : v);

/**
 * MoveIt Servo as in Jazzy, over a trajectory controller. It steps on from its own last output, which reaches the arm
 * `max_expected_latency` later. It has no smoothing, and does not slow for singularities or collisions.
 */
export class ServoController implements Controller {
  readonly #host: ControllerHost;
  readonly #parameters: typeof SETTABLE;
  readonly #report: Outlet;
  /** One for each period, oldest first. The arm is between the first two. */
  readonly #window: (readonly number[])[];
  #commandType: number | undefined;
  #paused = false;
  #latest: TwistStamped | PoseStamped | undefined;
  #status = STATUS.fine;
  #steps = 0;

  constructor(host: ControllerHost) {
    const { node } = OUTPUTS.servoTwist;
    const { bus } = host;
    this.#host = host;
    this.#parameters = declare(host, node, SETTABLE, {
      robot_description_semantic: SRDF,
      "moveit_servo.move_group_name": "arm",
      "moveit_servo.publish_period": PERIOD_SECONDS,
      "moveit_servo.command_out_type": "trajectory_msgs/JointTrajectory",
      "moveit_servo.apply_twist_commands_about_ee_frame": true,
      "moveit_servo.use_smoothing": false,
      "moveit_servo.check_collisions": false,
    });
    if (!["unitless", "speed_units"].includes(this.#parameters["moveit_servo.command_in_type"])) {
      throw new Refusal("badUsage", "--param moveit_servo.command_in_type must be unitless or speed_units.");
    }
    const periods = Math.round(this.#parameters["moveit_servo.max_expected_latency"] / PERIOD_SECONDS);
    this.#window = new Array(Math.max(periods, 1) + 1).fill(host.measured().positions);
    this.#report = bus.outlet("moveit_msgs/msg/ServoStatus", `${node}/status`);
    bus.listen("geometry_msgs/msg/TwistStamped", OUTPUTS.servoTwist.topic, 10, this.#hear(COMMAND_TYPE.twist));
    bus.listen("geometry_msgs/msg/PoseStamped", OUTPUTS.servoPose.topic, 10, this.#hear(COMMAND_TYPE.pose));
    bus.node.answer<{ command_type: number }>(
      "moveit_msgs/srv/ServoCommandType",
      `${node}/switch_command_type`,
      async ({ command_type }) => {
        const success = Object.values(COMMAND_TYPE).includes(command_type);
        if (success && command_type !== this.#commandType)
          [this.#commandType, this.#latest] = [command_type, undefined];
        return { success };
      },
    );
    bus.node.answer<{ data: boolean }>("std_srvs/srv/SetBool", `${node}/pause_servo`, async ({ data }) => {
      this.#paused = data;
      return { success: true, message: data ? "paused" : "running" };
    });
  }

  drive(): Motion {
    const window = this.#window;
    const step = this.#steps++ % STEPS_PER_PERIOD;
    if (step === 0) {
      const last = window.at(-1) as readonly number[];
      window.push(this.#paused ? last : this.#next(last));
      window.shift();
      if (!this.#paused) this.#report(() => this.#status);
    }
    const [from = [], to = []] = window;
    return ramp(from, to, PERIOD_SECONDS, step * STEP_SECONDS);
  }

  #hear(type: number): (message: TwistStamped | PoseStamped) => void {
    return (message) => {
      if (type !== this.#commandType) this.#host.reject("Servo was sent a command that it has not been switched to.");
      else if (this.#isStale(message)) this.#host.reject("Servo was sent a command whose stamp has timed out.");
      else this.#latest = message;
    };
  }

  /** By its stamp, not its arrival: zero is stale, and a stamp in the future puts the timeout off. */
  #isStale({ header }: Stamped): boolean {
    const age = this.#host.now() - (this.#host.bus.timeOf(header.stamp) ?? Number.NEGATIVE_INFINITY);
    return age >= this.#parameters["moveit_servo.incoming_command_timeout"] - 1e-9;
  }

  #next(joints: readonly number[]): readonly number[] {
    const command = this.#latest;
    if (command === undefined || this.#isStale(command)) return joints;
    const twist = "twist" in command ? this.#fromTwist(command, joints) : this.#fromPose(command, joints);
    if (twist === undefined) {
      this.#host.reject("Servo was sent a command that is not finite, or is in a frame that it does not know.");
      [this.#status, this.#latest] = [STATUS.invalid, undefined];
      return joints;
    }
    const next = advanced(joints, withinMotors(jointMotion(joints, twist)), PERIOD_SECONDS);
    const bound = LINKS.some(
      ({ limitRadians }, i) =>
        Math.abs(next[i] as number) > Math.max(limitRadians - JOINT_MARGIN_RADIANS, Math.abs(joints[i] as number)),
    );
    this.#status = bound ? STATUS.jointBound : STATUS.fine;
    return bound ? joints : next;
  }

  #fromTwist({ header: { frame_id }, twist }: TwistStamped, joints: readonly number[]): Twist | undefined {
    const parameters = this.#parameters;
    const finite = [...vec3(twist.linear), ...vec3(twist.angular)].every(Number.isFinite);
    if (!finite || (frame_id !== BASE && frame_id !== TOOL)) return undefined;
    const convert = (part: Xyz, fullScale: number): Vec3 => {
      const rate = scale(vec3(part), parameters["moveit_servo.command_in_type"] === "unitless" ? fullScale : 1);
      return frame_id === TOOL ? rotate(toolAt(joints).rotation, rate) : rate;
    };
    return {
      linear: convert(twist.linear, parameters["moveit_servo.scale.linear"]),
      angular: convert(twist.angular, parameters["moveit_servo.scale.rotational"]),
    };
  }

  /** All the way in one period, unless that is faster than the scales allow. */
  #fromPose(command: PoseStamped, joints: readonly number[]): Twist | undefined {
    const pose = poseOf(command);
    if (pose === undefined || command.header.frame_id !== BASE) return undefined;
    const { linear, angular } = between(toolAt(joints), pose);
    return {
      linear: capped(scale(linear, 1 / PERIOD_SECONDS), this.#parameters["moveit_servo.scale.linear"]),
      angular: capped(scale(angular, 1 / PERIOD_SECONDS), this.#parameters["moveit_servo.scale.rotational"]),
    };
  }
}
