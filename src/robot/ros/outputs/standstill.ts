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
/** As in the reflex: within these, an idle arm only sags under its last command. */
const SAG = { radians: 0.02, metres: 0.01 };
const GLIDE_SECONDS = { least: 0.3, most: 2 };
/** A controller whose time is paused moves only when a message arrives, so a rest is repeated until after its end. */
const REPEAT_SECONDS = 0.05;

/**
 * Has a stop replace what the controller has accepted, where the reflex's own braking does not: while Pawl is idle, and
 * once the robot has stopped itself. It asks for no motion but that of coming to rest.
 */
export class Standstill {
  /** The robot obeys nothing, and a hand may move it. */
  robotHalted = false;
  readonly #cartesian: boolean;
  #answered: Fault | undefined;
  #rest: Rest | undefined;
  /** Where the last message left the arm. Empty before the first. */
  readonly #last: number[] = [];
  #earlier: Body | undefined;
  #latest: Body | undefined;
  #glancedAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly host: RosHost) {
    const drive = driveOf(host.settings.ros.arm);
    this.#cartesian = drive.kind === "setpoint" && drive.space === "cartesian";
  }

  /** For each command of the reflex that goes out. */
  sent({ positions }: Command): void {
    for (let joint = 0; joint < positions.length; joint++) this.#last[joint] = positions[joint] as number;
    this.#rest = this.#earlier = this.#latest = undefined;
    this.#answered = this.host.reflex.stop();
  }

  /** For each sample to which the reflex sends nothing. It gives what is to be sent instead. */
  idle(now: number): Rest | undefined {
    const { reflex, settings } = this.host;
    const stop = reflex.stop();
    const glancing = now - this.#glancedAt >= GLANCE_SECONDS;
    if (glancing) [this.#earlier, this.#latest, this.#glancedAt] = [this.#latest, reflex.body(), now];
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
      if (isNew || last.length === 0 || largestGap(joints, last) > MOVED_RADIANS) this.#restAt(joints, [], now);
      return;
    }
    if (UNMEASURED.includes(stop.code)) return;
    const rates = this.#ratesOf(body);
    if (rates.length > 0) this.#restAt(joints, rates, now);
    // A soft arm sags further each time that it is told to stay where it is. So it gets its last command again, and
    // nothing from a daemon that has only just restored a stop.
    else if (last.length > 0) this.#restAt(this.#sags(body) ? [...last] : joints, [], now);
  }

  /** Empty for an arm that is still. */
  #ratesOf({ joints, observedAt }: Body): number[] {
    const earlier = this.#earlier;
    if (earlier === undefined || observedAt <= earlier.observedAt) return [];
    const rates = joints.map((q, joint) => (q - (earlier.joints[joint] as number)) / (observedAt - earlier.observedAt));
    return rates.some((rate) => Math.abs(rate) > MOVING_RAD_PER_S) ? rates : [];
  }

  #sags({ joints, tool }: Body): boolean {
    if (this.#cartesian) return toolGap(tool, this.host.reflex.toolAt(this.#last)) <= SAG.metres;
    return largestGap(joints, this.#last) <= SAG.radians;
  }

  /** The factors are the peak accelerations of a quintic that sheds a unit of speed, or covers a unit of distance. */
  #restAt(joints: readonly number[], rates: readonly number[], now: number): void {
    const { reflex, settings } = this.host;
    const acceleration = settings.limits.jointAccelerationRadPerS2;
    const shedding = (1.5 * Math.max(0, ...rates.map(Math.abs))) / acceleration;
    // Nothing says where a moving arm's controller is, except that it is near the arm.
    const gap = rates.length > 0 || this.#last.length === 0 ? 0 : largestGap(joints, this.#last);
    const seconds = clamp(
      Math.max(shedding, Math.sqrt((5.78 * gap) / acceleration)),
      GLIDE_SECONDS.least,
      GLIDE_SECONDS.most,
    );
    const braked = reflex.description.joints.map(({ lower, upper }, joint) => {
      const q = joints[joint] as number;
      return clamp(q + ((rates[joint] ?? 0) * seconds) / 2, Math.min(lower, q), Math.max(upper, q));
    });
    this.#last.splice(0, Infinity, ...joints);
    this.#rest = { joints, braked, until: now + seconds };
  }
}
