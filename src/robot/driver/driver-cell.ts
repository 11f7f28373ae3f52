import { brakeToRest } from "../../core/braking.js";
import type { Cell } from "../../core/cell.js";
import { sleep } from "../../core/clock.js";
import { messageOf, Refusal } from "../../core/errors.js";
import type { Camera, Frame } from "../../core/frames.js";
import { Listeners } from "../../core/listeners.js";
import type { Description } from "../description/description.js";
import type { Command } from "../reflex/buffers.js";
import { NativeReflex } from "../reflex/native-reflex.js";
import type { ReflexSettings } from "../reflex/settings.js";
import { WallClock } from "../ros/wall-clock.js";
import type { Driver, Reading } from "./driver.js";

const TICK_SECONDS = 0.01;
const START_SECONDS = 10;
const UNMEASURED = [Number.NaN, Number.NaN, Number.NaN];

/** A robot behind a user's own driver. */
export class DriverCell implements Cell {
  readonly clock = new WallClock();
  readonly reflex: NativeReflex;
  readonly cameras: readonly Camera[];
  readonly #frames = new Listeners<Frame>();
  #ticker: NodeJS.Timeout | undefined;
  #problem: string | undefined;
  #closing: Promise<void> | undefined;
  #closed = false;

  constructor(
    private readonly driver: Driver,
    description: Description,
    settings: ReflexSettings,
  ) {
    this.reflex = new NativeReflex(description, settings, driver.output, this.clock);
    this.cameras = driver.cameras ?? [];
  }

  onFrame(listener: (frame: Frame) => void): () => void {
    return this.#frames.add(listener);
  }

  async start(): Promise<void> {
    const { clock, reflex, driver } = this;
    const deadline = clock.now() + START_SECONDS;
    this.#ticker = setInterval(() => this.#turn(() => reflex.tick()), 1000 * TICK_SECONDS);
    let started = false;
    const connect = async (): Promise<void> => {
      await driver.start({
        jointNames: reflex.jointNames,
        now: () => clock.now(),
        sense: (reading) => this.#turn(() => this.#step(reading)),
        see: (frame) => this.#frames.tell(frame),
        fail: (cause) => this.#fail(cause),
      });
      started = true;
    };
    connect().catch((error) => this.#fail(messageOf(error)));
    while (!started || reflex.body() === undefined) {
      if (this.#problem !== undefined || clock.now() > deadline) {
        const lack = started ? "it gave link.sense no fresh reading" : "its start() did not end";
        const cause = this.#problem ?? `${lack} within ${START_SECONDS} s`;
        throw new Refusal("signalMissing", `The driver is not ready: ${cause}. Close the cell, and open it again.`);
      }
      await sleep(clock, TICK_SECONDS);
    }
  }

  close(): Promise<void> {
    this.#closing ??= this.#brakeAndLeave();
    return this.#closing;
  }

  async #brakeAndLeave(): Promise<void> {
    if (this.#ticker === undefined) return;
    await brakeToRest(this.clock, this.reflex);
    clearInterval(this.#ticker);
    this.#closed = true;
    await this.driver.close();
  }

  /** A declared signal that is missing would switch a limit or a trigger off, so such a reading is not used. */
  #step({ positions, efforts, openingMetres, forceNewtons, observedAt }: Reading): Command {
    const { sample, jointNames, output } = this.reflex;
    const { opening, effort, wrench } = output.signals;
    const whole = (values: ArrayLike<number> | undefined, length: number): boolean =>
      values?.length === length && Array.prototype.every.call(values, Number.isFinite);
    if (!whole(positions, jointNames.length)) throw new Error(`a reading needs ${jointNames.length} finite positions`);
    if (effort && !whole(efforts, jointNames.length)) throw new Error("a reading lacks the efforts that it declares");
    if (opening && !Number.isFinite(openingMetres)) throw new Error("a reading lacks the opening that it declares");
    if (wrench !== "none" && !whole(forceNewtons, 3)) throw new Error("a reading lacks the force that it declares");
    sample.observedAt = observedAt ?? this.clock.now();
    sample.openingMetres = opening ? openingMetres : undefined;
    sample.positions.set(positions);
    sample.force.set((wrench !== "none" && forceNewtons) || UNMEASURED);
    if (effort && efforts) sample.efforts.set(efforts);
    return this.reflex.step();
  }

  #turn(turn: () => Command): void {
    if (this.#closed) return;
    try {
      const command = turn();
      const sent: unknown = command.send && this.driver.send(command);
      if (sent instanceof Promise) sent.catch((error) => this.#fail(messageOf(error)));
    } catch (error) {
      this.#fail(messageOf(error));
    }
  }

  /** Once, so that a driver that fails at every reading does not fill the reflex's queue. */
  #fail(cause: string): void {
    if (cause === this.#problem && this.reflex.stop()) return;
    this.#problem = cause;
    this.reflex.raise("jointsStale", `its driver failed: ${cause}`);
  }
}
