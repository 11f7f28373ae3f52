import type { Goal, MotionGenerator, Travel } from "../../core/agent.js";
import { brakeToRest } from "../../core/braking.js";
import { type Clock, sleep } from "../../core/clock.js";
import { add, distance, dot, norm, type Pose, scale, subtract, turnBetween, type Vec3 } from "../../core/geometry.js";
import type { Body, Reflex, Trigger } from "../../core/reflex.js";
import type { MoveOrder } from "../../core/skills.js";
import { TRIGGER_WORDS } from "../../core/words.js";
import type { Reach } from "../motions/reach.js";
import type { Moves } from "../moves.js";
import type { Feedback } from "./feedback.js";

export interface MotionParts {
  readonly clock: Clock;
  readonly reflex: Reflex;
  readonly moves: Moves;
  readonly reach: Reach;
  body(): Body;
  readonly feedback: Pick<Feedback, "failures">;
  readonly contactNewtons: number;
  readonly tableHeightMetres: number;
  readonly settings: {
    readonly goalSeconds: number;
    readonly reachedMetres: number;
    readonly reachedRadians: number;
    readonly releaseMetres: number;
  };
}

type Setback = Pick<Travel, "outcome" | "why">;

/** The cosine of the sharpest bend that is taken without stopping. The follower would cut a sharper one. */
const GENTLE_BEND = Math.cos(Math.PI / 6);
/** The share of a move that must be upward for it to be a lift, whose load is no contact. */
const LIFT_SHARE = 0.7;
const LIFT_METRES = 0.01;
const EASE_METRES = 0.003;
const EASE_STEPS = 5;

const mayHoldAt = ({ gripperCommand, grip }: Body): boolean => gripperCommand === "closed" && grip !== "empty";

function isLift(from: Pose, poses: readonly Pose[]): boolean {
  const ways = poses.map(({ position }, i) => subtract(position, (poses[i - 1] ?? from).position));
  const rise = ways.reduce((sum, way) => sum + way[2], 0);
  return rise > LIFT_METRES && ways.every((way) => way[2] >= LIFT_SHARE * norm(way));
}

/** Checks a whole route, and then drives it through the reflex. The fingers change only where the arm has arrived. */
export class GoalMotion implements MotionGenerator {
  constructor(private readonly parts: MotionParts) {}

  async problem(goals: readonly Goal[]): Promise<string | undefined> {
    const { clock, reach, body } = this.parts;
    let { joints } = body();
    let mayHold = mayHoldAt(body());
    for (const [i, goal] of goals.entries()) {
      const which = goals.length > 1 ? `command ${i + 1}: ` : "";
      const strides =
        "tool" in goal ? reach.strides(joints, [goal.tool]) : [reach.jointProblem(joints, goal.joints) ?? goal.joints];
      for (const stride of strides) {
        if (typeof stride === "string") return which + stride;
        joints = stride;
        // The checks share the reflex's thread.
        await sleep(clock, 0);
      }
      const drop = mayHold && goal.gripper === "open" ? this.#drop(goal) : undefined;
      if (drop) return which + drop;
      if (goal.gripper !== (goals[i - 1]?.gripper ?? body().gripperCommand)) mayHold = goal.gripper === "closed";
    }
    return undefined;
  }

  #drop(goal: Goal): string | undefined {
    const { tableHeightMetres, settings } = this.parts;
    const height = this.#poseOf(goal).position[2] - tableHeightMetres;
    if (height <= settings.releaseMetres) return undefined;
    const most = `${settings.releaseMetres} m (agent.releaseMetres)`;
    return `the fingers may hold something, and would open ${height.toFixed(2)} m above the table. Come down to ${most} or less`;
  }

  async drive(goals: readonly Goal[], order: MoveOrder): Promise<Travel> {
    const { feedback } = this.parts;
    const { failures } = feedback;
    let reached = 0;
    while (reached < goals.length) {
      // What is left was planned on the belief that all had gone well.
      if (feedback.failures > failures) return { outcome: "blocked", reached, why: "a verdict has failed" };
      const leg = this.#legOf(goals.slice(reached));
      const setback = await this.#inTime(leg, order);
      if (setback) return { ...setback, reached };
      reached += leg.length;
    }
    // The gate rules on a grasp only over a lift, and the model should not have to lift to learn this.
    const empty = this.parts.body().grip === "empty";
    return { outcome: "reached", reached, ...(empty && { why: "the fingers closed on nothing" }) };
  }

  #poseOf(goal: Goal): Pose {
    return "tool" in goal ? goal.tool : this.parts.reflex.toolAt(goal.joints);
  }

  /** The first goals, as far as they make one smooth motion with the same grip. */
  #legOf(goals: readonly Goal[]): readonly Goal[] {
    const { tool, gripperCommand } = this.parts.body();
    let from = tool.position;
    const last = goals.findIndex((goal, i) => {
      const next = goals[i + 1];
      if (!(next && "tool" in goal && "tool" in next && goal.gripper === gripperCommand)) return true;
      const [way, onward] = [subtract(goal.tool.position, from), subtract(next.tool.position, goal.tool.position)];
      from = goal.tool.position;
      return dot(way, onward) <= GENTLE_BEND * norm(way) * norm(onward);
    });
    return goals.slice(0, last + 1);
  }

  async #inTime(leg: readonly Goal[], order: MoveOrder): Promise<Setback | undefined> {
    const { clock, reflex, settings } = this.parts;
    const late = new AbortController();
    const cancel = clock.after(settings.goalSeconds, () => late.abort());
    const signal = AbortSignal.any([late.signal, ...(order.signal ? [order.signal] : [])]);
    const why = await this.#go(leg, { ...order, signal }).finally(cancel);
    if (why === undefined) return undefined;
    if (!late.signal.aborted || order.signal?.aborted) return { outcome: "blocked", why };
    await brakeToRest(clock, reflex);
    return { outcome: "timeout", why: `the goal was not reached within ${settings.goalSeconds} s` };
  }

  /** Gives what kept the arm or the fingers from the leg's end. */
  async #go(leg: readonly Goal[], order: MoveOrder): Promise<string | undefined> {
    const { reflex, moves, body, settings } = this.parts;
    const goal = leg.at(-1) as Goal;
    const poses = leg.map((each) => this.#poseOf(each));
    const end = poses.at(-1) as Pose;
    const lift = mayHoldAt(body()) && isLift(body().tool, poses);
    const stopOn: Trigger[] = lift ? ["slip"] : ["slip", "contact"];
    let hindrance: string | undefined;
    const unsubscribe = reflex.onEvent((event) => {
      if (event.type === "fault") hindrance ??= `the guard held the arm (${event.fault.code})`;
      else if (stopOn.includes(event.trigger)) hindrance ??= TRIGGER_WORDS[event.trigger];
    });
    const guarded = { ...order, stopOn };
    await ("joints" in goal ? moves.toJoints(goal.joints, guarded) : moves.along(poses, guarded));
    unsubscribe();
    if (hindrance === TRIGGER_WORDS.contact) await this.#easeOff(order);

    const { tool, gripperCommand } = body();
    const [metres, radians] = [distance(tool.position, end.position), norm(turnBetween(tool.rotation, end.rotation))];
    if (order.signal?.aborted) return "the move was called off";
    if (metres > settings.reachedMetres || radians > settings.reachedRadians || hindrance === TRIGGER_WORDS.slip)
      return `${hindrance ?? "the arm has stopped"}, ${metres.toFixed(3)} m and ${radians.toFixed(2)} rad from the goal`;
    if (goal.gripper === gripperCommand) return undefined;
    const changed = await (goal.gripper === "open" ? moves.open(order) : moves.close(order));
    return changed ? undefined : `the fingers did not become ${goal.gripper}`;
  }

  /** Braking leaves the hand pressing, and a model may think for a minute. So it gives way to the force. */
  async #easeOff(order: MoveOrder): Promise<void> {
    const { moves, body, contactNewtons } = this.parts;
    for (let step = 0; step < EASE_STEPS && !order.signal?.aborted; step++) {
      const { tool, forceNewtons: force = [0, 0, 0] } = body();
      // A force from above may be the weight of what the fingers hold.
      const push: Vec3 = [force[0], force[1], Math.max(0, force[2])];
      if (norm(push) < contactNewtons / 2) return;
      const position = add(tool.position, scale(push, EASE_METRES / norm(push)));
      await moves.toPose({ position, rotation: tool.rotation }, order);
    }
  }
}
