import { Command } from "../robot/reflex/buffers.js";
import { LINKS } from "./arm.js";
import type { Setpoint } from "./scoring/limits.js";
import type { World } from "./world.js";

const AT_REST = 1e-6;

/** The arm's controller. Like a real one, it plays out the last command's braking tail when no new one comes. */
export class Servos {
  readonly #world: World;
  readonly #command = new Command(LINKS.length);
  readonly #positions = new Float64Array(LINKS.length);
  readonly #velocities = new Float64Array(LINKS.length);
  #restarted = false;

  constructor(world: World) {
    this.#world = world;
  }

  accept(command: Command): void {
    if (!command.send) return;
    this.#command.buffer.set(command.buffer);
    this.#restarted ||= command.restarted;
    if (command.openingMetres !== undefined) this.#world.driveGripper(command.openingMetres);
  }

  /** Sets the servos for this step, and returns what they were told. Before the first command they stay as they are. */
  drive(now: number): Setpoint | undefined {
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
    this.#world.drive(this.#positions, this.#velocities);
    const restarted = this.#restarted;
    this.#restarted = false;
    return { positions: this.#positions, restarted, endsAtRest: last.velocities.every((v) => Math.abs(v) < AT_REST) };
  }
}
