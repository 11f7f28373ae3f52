import type { Fault, FaultCode } from "../../../core/faults.js";
import { clamp } from "../../../core/geometry.js";
import type { Body } from "../../../core/reflex.js";
import type { Command } from "../../reflex/buffers.js";
import type { RosHost } from "../hardware.js";
import { largestGap, type Rest } from "./controller.js";
import { driveOf } from "./settings.js";
import { toolGap } from "./tool-gap.js";

/** Nobody knows where the arm is. */
const UNMEASURED: readonly FaultCode[] = ["jointsStale", "jointsJumped"];

const GLANCE_SECONDS = 0.05;
const MOVING_RAD_PER_S = 0.02;
const MOVED_RADIANS = 0.001;
/** As in the reflex: within these, an idle arm only sags under its last command, and has not stirred. */
const SAG = { radians: 0.02, metres: 0.01 };
const UNSTIRRED_RADIANS = 0.002;
const GLIDE_SECONDS = { least: 0.3, most: 2 };
/** The peak acceleration of a quintic that covers a unit of distance in a unit of time. */
const GLIDE_ACCELERATION = 5.78;
/** A controller whose time is paused moves only when a message arrives, so a rest is repeated until after its end. */
const REPEAT_SECONDS = 0.05;

function ratesBetween(from: Body | undefined, to: Body | undefined): number[] {
  if (from === undefined || to === undefined || to.observedAt <= from.observedAt) return [];
  return to.joints.map((q, joint) => (q - (from.joints[joint] as number)) / (to.observedAt - from.observedAt));
}

/**
 * Has a stop replace what the controller has accepted, where the reflex's own braking does not: while Pawl is idle, and
 * once the robot has stopped itself. It makes up no place of its own. Each is where the reflex measures the arm, the
 * command that already holds it there, or the end of a braking that the guard admits.
 */
export class Standstill {
  /** The robot obeys nothing, and a hand may move it. */
  robotHalted = false;
  readonly #cartesian: boolean;
  #answered: Fault | undefined;
  #rest: Rest | undefined;
  /** Where the last message told the arm to be. Empty before the first. */
  readonly #last: number[] = [];
  /** Where the arm was measured just after that. */
  #left: readonly number[] | undefined;
  /** The newest is first. */
  #glances: (Body | undefined)[] = [];
  #glancedAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly host: RosHost) {
    const drive = driveOf(host.settings.ros.arm);
    this.#cartesian = drive.kind === "setpoint" && drive.space === "cartesian";
  }

  /** For each command of the reflex that goes out. */
  sent({ positions }: Command): void {
    for (let joint = 0; joint < positions.length; joint++) this.#last[joint] = positions[joint] as number;
    this.#rest = this.#left = undefined;
    this.#glances.length = 0;
    this.#answered = this.host.reflex.stop();
  }

  /** For each sample to which the reflex sends nothing. It gives what is to be sent instead. */
  idle(now: number): Rest | undefined {
    const { reflex, settings } = this.host;
    const stop = reflex.stop();
    const glancing = now - this.#glancedAt >= GLANCE_SECONDS;
    if (glancing) {
      this.#glances = [reflex.body(), ...this.#glances.slice(0, 2)];
      this.#glancedAt = now;
      this.#left ??= this.#glances[0]?.joints;
    }
    if (stop && (stop !== this.#answered || (glancing && this.robotHalted))) {
      const body = reflex.body();
      if (body && now - body.observedAt <= settings.limits.sampleAgeSeconds) this.#answer(stop, body, now);
    }
    const rest = this.#rest;
    // An arm that obeys is told once: more would fight with whoever else may stream to it.
    if (!this.robotHalted || now > (rest?.until ?? 0) + REPEAT_SECONDS) this.#rest = undefined;
    return rest;
  }

  #answer(stop: Fault, body: Body, now: number): void {
    const isNew = stop !== this.#answered;
    this.#answered = stop;
    const { joints } = body;
    const last = this.#last;
    if (this.robotHalted && stop.code !== "jointsJumped") {
      if (isNew || last.length === 0 || largestGap(joints, last) > MOVED_RADIANS) this.#holdAt(joints, now);
      return;
    }
    if (UNMEASURED.includes(stop.code)) return;
    const rates = ratesBetween(this.#glances[1], body);
    if (rates.some((rate) => Math.abs(rate) > MOVING_RAD_PER_S)) this.#brake(joints, rates, now);
    // A soft arm sags further each time that it is told to stay where it is. So it gets nothing from a daemon that has
    // only just restored a stop, and its last command only if that cannot pull it back from where it was put since.
    else if (last.length === 0) return;
    else if (!this.#sags(body)) this.#holdAt(joints, now);
    else if (largestGap(joints, this.#left ?? joints) <= UNSTIRRED_RADIANS) this.#holdAt([...last], now);
  }

  #sags({ joints, tool }: Body): boolean {
    if (this.#cartesian) return toolGap(tool, this.host.reflex.toolAt(this.#last)) <= SAG.metres;
    return largestGap(joints, this.#last) <= SAG.radians;
  }

  /** One step in the samples is no speed, so only what the arm also had a glance earlier is braked from. */
  #brake(joints: readonly number[], rates: readonly number[], now: number): void {
    const before = ratesBetween(this.#glances[2], this.#glances[1]);
    const lasting = rates.map((rate, joint) => clamp(before[joint] ?? 0, Math.min(rate, 0), Math.max(rate, 0)));
    const { reflex } = this.host;
    // The time is for the whole speed, in case that is real.
    this.#set({ joints, braked: reflex.restFrom(lasting).joints, until: now + reflex.restFrom(rates).seconds });
  }

  /** A trajectory's controller may still be at the last message, and needs time to come from there. */
  #holdAt(joints: readonly number[], now: number): void {
    const gap = this.#last.length === 0 ? 0 : largestGap(joints, this.#last);
    const glide = Math.sqrt((GLIDE_ACCELERATION * gap) / this.host.settings.limits.jointAccelerationRadPerS2);
    const seconds = clamp(glide, GLIDE_SECONDS.least, GLIDE_SECONDS.most);
    this.#set({ joints, braked: joints, until: now + seconds });
  }

  #set(rest: Rest): void {
    this.#last.splice(0, Infinity, ...rest.joints);
    this.#left = undefined;
    this.#rest = rest;
  }
}
