import type { Fault } from "../../core/faults.js";
import type { NativeReflex } from "../../robot/reflex/native-reflex.js";
import { type Path, REACH, STEP_SECONDS } from "./path.js";

const STEPS_PER_CHUNK = 5;

/** A native reflex that is given the recorded path as chunks. After a stop, a new one takes up the path where it is. */
export class GuardRun {
  #reflex: NativeReflex | undefined;
  #now = 0;
  #steps = 0;

  /** @param arm `ideal` is wherever it was last commanded to be; `recorded` is on the path, with the recorded load. */
  constructor(
    private readonly create: (clock: { now(): number }) => NativeReflex,
    private readonly arm: "ideal" | "recorded",
  ) {}

  /** Gives the commanded joints, and the stop if this step latched one. */
  step(path: Path): { joints: readonly number[]; stop: Fault | undefined } {
    const { at, sample, goalMetres, radiusMetres } = path.present;
    this.#now = at;
    this.#reflex ??= this.create({ now: () => this.#now });
    const reflex = this.#reflex;
    const { command } = reflex;
    reflex.sample.buffer.set(sample);
    reflex.sample.observedAt = at;
    reflex.sample.positions.set(this.arm === "ideal" && command.send ? command.positions : path.jointsAt(0));
    if (this.#steps++ % STEPS_PER_CHUNK === 0) {
      const rows = Array.from({ length: REACH }, (_, row) => ({
        values: path.jointsAt(row + 1),
        openingMetres: goalMetres,
      }));
      reflex.renewLease();
      reflex.carry(radiusMetres);
      reflex.follow({ epoch: 0, observedAt: at, startAt: at, stepSeconds: STEP_SECONDS, space: "joint", rows });
    }
    reflex.step();
    const stop = reflex.stop();
    if (stop) {
      this.#reflex = undefined;
      this.#steps = 0;
    }
    return { joints: command.send ? [...command.positions] : path.jointsAt(0), stop };
  }
}
