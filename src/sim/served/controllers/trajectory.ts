import { type Stamp, type Stamped, spanOf } from "../bus.js";
import { OUTPUTS } from "../names.js";
import { type Controller, type ControllerHost, type Motion, restingAt } from "./controller.js";
import { declare } from "./parameters.js";

type Part = "positions" | "velocities" | "accelerations";

interface JointTrajectory extends Stamped {
  readonly joint_names: readonly string[];
  readonly points: readonly (Record<Part, Float64Array> & { readonly time_from_start: Stamp })[];
}

/** Velocities and accelerations may be empty. */
type Point = Readonly<Record<Part, readonly number[]>> & { readonly at: number };

/** A float's epsilon. */
const AT_REST = 2 ** -23;

/** The coefficients of one joint's curve, over time from 0 to 1: a line, a cubic or a quintic, by what both ends give. */
function curve(from: Point, to: Point, i: number): number[] {
  const span = to.at - from.at;
  const ends = (part: Part, power: number) => [from, to].map((point) => (point[part][i] ?? Number.NaN) * span ** power);
  const [p0 = 0, p1 = 0] = ends("positions", 0);
  const [v0 = 0, v1 = 0] = ends("velocities", 1);
  const [a0 = 0, a1 = 0] = ends("accelerations", 2);
  if (Number.isNaN(v0 + v1)) return [p0, p1 - p0];
  if (Number.isNaN(a0 + a1)) return [p0, v0, 3 * (p1 - p0) - 2 * v0 - v1, 2 * (p0 - p1) + v0 + v1];
  const [p, v, a] = [p1 - p0 - v0 - a0 / 2, v1 - v0 - a0, a1 - a0];
  return [p0, v0, a0 / 2, 10 * p - 4 * v + a / 2, -15 * p + 7 * v - a, 6 * p - 3 * v + a / 2];
}

const slopeOf = (terms: readonly number[]): number[] => terms.slice(1).map((term, power) => term * (power + 1));

function interpolate(from: Point, to: Point, at: number): Point {
  const span = to.at - from.at;
  const value = (terms: readonly number[]) => terms.reduceRight((sum, term) => (sum * (at - from.at)) / span + term, 0);
  const curves = to.positions.map((_, i) => curve(from, to, i));
  const slopes = curves.map(slopeOf);
  return {
    at,
    positions: curves.map(value),
    velocities: slopes.map((terms) => value(terms) / span),
    accelerations: slopes.map((terms) => value(slopeOf(terms)) / span ** 2),
  };
}

const pointOf = (at: number, motion: Motion): Point => ({
  ...motion,
  at,
  accelerations: motion.positions.map(() => 0),
});

function flawIn({ joint_names: names, points }: JointTrajectory, joints: readonly string[]): string | undefined {
  const count = joints.length;
  if (names.length !== count || !joints.every((joint) => names.includes(joint))) {
    return `its joints are not ${joints.join(", ")}`;
  }
  if (points.length === 0) return "it is empty";
  let last = Number.NEGATIVE_INFINITY;
  for (const { positions, velocities, accelerations, time_from_start } of points) {
    const parts = [positions, velocities, accelerations];
    if (positions.length === 0 || parts.some(({ length }) => length !== 0 && length !== count)) {
      return "a point does not have one value for each joint";
    }
    // The real one would hand these to the motors.
    if (!parts.every((part) => part.every(Number.isFinite))) return "a value is not finite";
    if (spanOf(time_from_start) <= last) return "its times do not strictly increase";
    last = spanOf(time_from_start);
  }
  return points.at(-1)?.velocities.some((v) => Math.abs(v) > AT_REST) ? "its last point is not at rest" : undefined;
}

/** ros2_control's joint trajectory controller, on its topic. */
export class TrajectoryController implements Controller {
  readonly #host: ControllerHost;
  readonly #fromDesired: boolean;
  /** The first is never in the future. */
  #points: readonly Point[];

  constructor(host: ControllerHost) {
    const { node, topic } = OUTPUTS.trajectory;
    this.#host = host;
    this.#points = [pointOf(host.now(), restingAt(host.measured().positions))];
    this.#fromDesired = declare(
      host,
      node,
      { interpolate_from_desired_state: true as boolean },
      {
        joints: host.joints,
        command_interfaces: ["position"],
        state_interfaces: ["position", "velocity"],
        interpolation_method: "splines",
        open_loop_control: false,
        allow_partial_joints_goal: false,
        allow_nonzero_velocity_at_trajectory_end: false,
        cmd_timeout: 0,
      },
    ).interpolate_from_desired_state;
    host.bus.listen<JointTrajectory>("trajectory_msgs/msg/JointTrajectory", topic, 10, (message) => {
      const flaw = flawIn(message, host.joints) ?? this.#accept(message);
      if (flaw) host.reject(`A trajectory was dropped: ${flaw}.`);
    });
  }

  drive(): Point {
    const now = this.#host.now();
    const index = this.#points.findLastIndex(({ at }) => at <= now);
    const [from, to] = this.#points.slice(index) as [Point, Point?];
    return to ? interpolate(from, to, now) : pointOf(now, restingAt(from.positions));
  }

  #accept({ header, joint_names, points }: JointTrajectory): string | undefined {
    const { bus, joints } = this.#host;
    const now = this.#host.now();
    const start = bus.timeOf(header.stamp) ?? now;
    const order = joints.map((joint) => joint_names.indexOf(joint));
    const sorted = (values: Float64Array) => (values.length === 0 ? [] : order.map((i) => values[i] as number));
    const next = points.map((point) => ({
      at: start + spanOf(point.time_from_start),
      positions: sorted(point.positions),
      velocities: sorted(point.velocities),
      accelerations: sorted(point.accelerations),
    }));
    if ((next.at(-1) as Point).at < now) return "it ends in the past";
    // The present state leads in to the first point only. Once that is past, the setpoint jumps to the new curve.
    const present = this.#fromDesired ? this.drive() : { ...this.#host.measured(), at: now, accelerations: [] };
    this.#points = (next[0] as Point).at > now ? [present, ...next] : next;
    return undefined;
  }
}
