import type { Publisher, RosNode } from "./node.js";

/** Where a node on simulated time says which joint sample it has dealt with. `pawl sim` waits for each. */
export const RECEIPT_TOPIC = "/clock_receipts";

/** Lets a simulator keep step with Pawl, however busy the computer is. With no subscriber, nothing is sent. */
export class Receipts {
  readonly #publisher: Publisher;
  /** A `rosgraph_msgs/Clock`, as little-endian CDR. */
  readonly #bytes = Buffer.from([0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
  #owed: number | undefined;
  #sent = Number.NaN;
  #jobs = 0;

  constructor(private readonly node: Pick<RosNode, "advertise" | "discovered">) {
    this.#publisher = node.advertise("rosgraph_msgs/msg/Clock", RECEIPT_TOPIC, { depth: 1, reliable: true });
  }

  /** Call once the sample with this stamp has had its command. */
  give(stamp: number): void {
    // Discovery takes the wall's time, in which a simulator with nothing to wait for would race.
    if (this.node.discovered) this.#owed = stamp;
    this.#send();
  }

  /** Whether the simulator has been let go from this stamp. It is then a period on, and would get a command late. */
  hasLeft(stamp: number): boolean {
    return Math.abs(stamp - this.#sent) < 1e-6;
  }

  /** Keeps receipts back until the work is done, so that it costs no simulated time. */
  withhold(work: Promise<unknown>): void {
    const done = (): void => {
      this.#jobs -= 1;
      this.#send();
    };
    this.#jobs += 1;
    work.then(done, done);
  }

  /** Work may end after the node has left the graph. */
  close(): void {
    this.#jobs = Number.POSITIVE_INFINITY;
  }

  #send(): void {
    const stamp = this.#owed;
    if (stamp === undefined || this.#jobs > 0) return;
    this.#owed = undefined;
    if (!(stamp > 0 && stamp < 2 ** 31) || this.#publisher.subscriptionCount === 0) return;
    this.#sent = stamp;
    this.#bytes.writeInt32LE(Math.floor(stamp), 4);
    this.#bytes.writeUInt32LE(Math.floor((stamp % 1) * 1e9), 8);
    this.#publisher.publish(this.#bytes);
  }
}
