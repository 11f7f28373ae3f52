import { Command, type TimedPoint } from "../robot/reflex/buffers.js";
import { LINKS } from "./arm.js";
import type { Setpoint } from "./scoring/limits.js";
import type { World } from "./world.js";

const AT_REST = 1e-6;

/**
 * The arm's controller. Like a real one, it plays out the last command's braking tail when no new one comes, and it
 * reaches a restarted command from its own setpoint, in the time that the first point allows.
 */
export class Servos {
  readonly #world: World;
  readonly #command = new Command(LINKS.length);
  readonly #positions = new Float64Array(LINKS.length);
  readonly #velocities = new Float64Array(LINKS.length);
  /** The setpoint less the command, at the last restart. */
  #glide: { readonly at: number; readonly seconds: number; readonly offsets: Float64Array } | undefined;

  constructor(world: World) {
    this.#world = world;
  }

  accept(command: Command): void {
    if (!command.send) return;
    const [first] = command.tail;
    if (command.restarted && first && this.#interpolate(command.at)) {
      const offsets = this.#positions.map((position, i) => position - (command.positions[i] as number));
      this.#glide = { at: command.at, seconds: first.afterSeconds, offsets };
    }
    this.#command.buffer.set(command.buffer);
    if (command.openingMetres !== undefined) this.#world.driveGripper(command.openingMetres);
  }

  /** Sets the servos for this step, and returns what they were told. Before the first command they stay as they are. */
  drive(now: number): Setpoint | undefined {
    const last = this.#interpolate(now);
    if (!last) return undefined;
    this.#world.drive(this.#positions, this.#velocities);
    return { positions: this.#positions, endsAtRest: last.velocities.every((v) => Math.abs(v) < AT_REST) };
  }

  /** Works out the setpoint, and returns the tail's last point. */
  #interpolate(now: number): TimedPoint | undefined {
    const command = this.#command;
    const last = command.tail[command.tailLength - 1];
    if (!command.send || !last) return undefined;
    const elapsed = Math.min(Math.max(0, now - command.at), last.afterSeconds);
    const index = command.tail.findIndex(({ afterSeconds }) => afterSeconds >= elapsed);
    const to = command.tail[index] ?? last;
    const from = command.tail[index - 1] ?? command;
    const start = command.tail[index - 1]?.afterSeconds ?? 0;
    const t = elapsed - start;
    for (let i = 0; i < LINKS.length; i++) {
      const velocity = from.velocities[i] as number;
      const acceleration = from.accelerations[i] as number;
      const jerk = t > 0 ? ((to.accelerations[i] as number) - acceleration) / (to.afterSeconds - start) : 0;
      this.#positions[i] = (from.positions[i] as number) + t * (velocity + t * (acceleration / 2 + (t * jerk) / 6));
      this.#velocities[i] = velocity + t * (acceleration + (t * jerk) / 2);
    }
    this.#addGlide(now);
    return last;
  }

  /** A quintic from rest to rest. */
  #addGlide(now: number): void {
    if (!this.#glide) return;
    const { at, seconds, offsets } = this.#glide;
    const s = (now - at) / seconds;
    if (s >= 1) return;
    const left = 1 - s ** 3 * (10 - 15 * s + 6 * s * s);
    const rate = (-30 * (s * (1 - s)) ** 2) / seconds;
    offsets.forEach((offset, i) => {
      this.#positions[i] = (this.#positions[i] as number) + left * offset;
      this.#velocities[i] = (this.#velocities[i] as number) + rate * offset;
    });
  }
}
