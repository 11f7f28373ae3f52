import { setImmediate, setTimeout as wallSleep } from "node:timers/promises";
import { RECEIPT_TOPIC } from "../../robot/ros/receipts.js";
import type { Bus, Outlet, Stamp } from "./bus.js";

/** Ties the cell's time to the wall's. */
export interface Pace {
  /** Before the sample of this time goes out. */
  announce(now: number): void;
  /** After it. Resolves when the physics may go on, with the seconds that the robot's clock has skipped. */
  wait(now: number): Promise<number>;
}

const CLOCK = "rosgraph_msgs/msg/Clock";
/** A reader that has sent no receipt for this long is frozen or gone, and time goes on without it. */
const PATIENCE_MS = 2000;
/** How far the physics may trail the wall's clock before time is skipped. */
const MAX_ARREARS_SECONDS = 0.1;

/** Sockets get their turn even when there is no time to spare. */
function until(dueMs: number): Promise<void> {
  const left = dueMs - performance.now();
  return left > 0 ? wallSleep(left) : setImmediate();
}

/** Publishes /clock. Lost time is never made up, and while a reader sends receipts, each sample waits for its own. */
export class SimPace implements Pace {
  readonly #clock: Outlet;
  #dueMs = 0;
  /** The newest sample that the reader has dealt with, while there is a reader. */
  #receipt: number | undefined;
  #onReceipt = (): void => {};

  constructor(
    private readonly bus: Bus,
    private readonly tickSeconds: number,
    private readonly speed: number,
    private readonly patienceMs = PATIENCE_MS,
  ) {
    this.#clock = bus.outlet(CLOCK, "/clock");
    bus.listen<{ clock: Stamp }>(CLOCK, RECEIPT_TOPIC, 10, ({ clock }) => {
      this.#receipt = bus.timeOf(clock);
      this.#onReceipt();
    });
  }

  announce(now: number): void {
    this.#clock(() => ({ clock: this.bus.stamp(now) }));
  }

  async wait(now: number): Promise<number> {
    while (this.#receipt !== undefined && this.#receipt < now - 1e-6) await this.#nextReceipt();
    // Faster than real time, it would run away from a reader that cannot hold it back.
    const speed = this.#receipt === undefined ? Math.min(this.speed, 1) : this.speed;
    this.#dueMs = Math.max(this.#dueMs + (1000 * this.tickSeconds) / speed, performance.now());
    await until(this.#dueMs);
    return 0;
  }

  #nextReceipt(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        this.#receipt = undefined;
        resolve();
      }, this.patienceMs);
      this.#onReceipt = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}

/** Keeps up with the system's clock, as hardware does. */
export class WallPace implements Pace {
  readonly #zeroMs: number;

  /** @param epoch the system's time when the robot's is zero. */
  constructor(
    epoch: number,
    private readonly tickSeconds: number,
  ) {
    this.#zeroMs = performance.now() - (Date.now() - 1000 * epoch);
  }

  announce(): void {}

  async wait(now: number): Promise<number> {
    const next = now + this.tickSeconds;
    await until(this.#zeroMs + 1000 * next);
    const arrears = (performance.now() - this.#zeroMs) / 1000 - next;
    return arrears > MAX_ARREARS_SECONDS ? arrears : 0;
  }
}
