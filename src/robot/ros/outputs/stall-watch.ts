import { distance } from "../../../core/geometry.js";
import type { Command } from "../../reflex/buffers.js";
import type { RosHost } from "../hardware.js";
import { wallSeconds } from "../wall-clock.js";

/** A simulator's time waits in a queue with its samples, so only the wall shows that Pawl was held up. */
const WALL_SECONDS = 2;
/** By then the arm has stopped, whatever its output. */
const BRAKED_SECONDS = 0.5;

interface Stall {
  readonly seconds: number;
  /** A sample from this time on shows where the arm ended. */
  readonly endedAt: number;
  /** As last measured before it. */
  readonly joints: readonly number[];
}

/**
 * Notices that Pawl itself stood still while it drove the arm. The reflex has then braked along a tail that a
 * setpoint's controller never heard of, so nothing of it may be sent. The arm has stopped in its output's own way.
 */
export class StallWatch {
  #turnAt = 0;
  #wallAt = 0;
  #muted = false;
  readonly #measured: Float64Array;
  #unreported: Stall | undefined;

  constructor(private readonly host: RosHost) {
    this.#measured = new Float64Array(host.reflex.jointNames.length);
  }

  /** After every turn. False from a stall until the reflex restarts from the measured state. */
  admits(command: Command, now: number, driving: boolean): boolean {
    const { reflex, settings } = this.host;
    const wallAt = wallSeconds();
    const limit = settings.limits.sampleAgeSeconds;
    const seconds = Math.max(now - this.#turnAt, wallAt - this.#wallAt > WALL_SECONDS ? wallAt - this.#wallAt : 0);
    const before = this.#turnAt;
    this.#turnAt = now;
    this.#wallAt = wallAt;
    if (command.send && command.restarted) this.#muted = false;
    if (driving && seconds > limit && !this.#muted) {
      this.#muted = true;
      this.#unreported = { seconds, endedAt: Math.max(now, before + BRAKED_SECONDS), joints: [...this.#measured] };
      if (!reflex.stop()) this.host.raise("jointsStale", `Pawl itself stood still for ${seconds.toPrecision(3)} s`);
    }
    this.#measured.set(reflex.sample.positions);
    if (this.#unreported) this.#report(this.#unreported);
    return !this.#muted;
  }

  #report(stall: Stall): void {
    const { reflex } = this.host;
    const body = reflex.body();
    // Samples from the stall itself may still be waiting.
    if (body === undefined || body.observedAt < stall.endedAt) return;
    this.#unreported = undefined;
    const millimetres = 1000 * distance(body.tool.position, reflex.toolAt(stall.joints).position);
    this.host.warn(
      `Pawl stood still for ${stall.seconds.toFixed(2)} s while it drove the arm, and the tool ran on ` +
        `${millimetres.toFixed(1)} mm. Look for a debugger, swapping or other work on this computer, then resume.`,
    );
  }
}
