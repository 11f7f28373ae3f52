import { getSystemErrorName } from "node:util";
import { requireAddon } from "../../core/addons.js";
import { printable } from "../../core/words.js";
import type { NativeReflex } from "../../robot/reflex/native-reflex.js";

/** Twice as often as is usual, so that one datagram that is late or lost does no harm. */
const PINGS_PER_PERIOD = 4;
/** systemd drops a datagram over 4096 bytes. */
const STATUS_LENGTH = 300;

type Notify = (socket: string, text: string) => number;

/** Tells systemd how the daemon is, as sd_notify(3) describes. */
export class Notifier {
  readonly #notify = requireAddon<{ notify: Notify }>("notify").notify;
  #warned = false;
  #stopping = false;

  /** Undefined where no service manager listens. */
  static fromEnvironment(warn: (text: string) => void, env = process.env): Notifier | undefined {
    const { NOTIFY_SOCKET, WATCHDOG_USEC, WATCHDOG_PID = process.pid } = env;
    if (!NOTIFY_SOCKET) return undefined;
    const watched = Number(WATCHDOG_PID) === process.pid && Number(WATCHDOG_USEC) > 0;
    return new Notifier(NOTIFY_SOCKET, watched ? Number(WATCHDOG_USEC) / 1000 : undefined, warn);
  }

  private constructor(
    private readonly socket: string,
    private readonly watchdogMs: number | undefined,
    private readonly warn: (text: string) => void,
  ) {}

  /** The start may take this long, whatever the unit's own limit. */
  starting(seconds: number): void {
    this.#send(`EXTEND_TIMEOUT_USEC=${Math.ceil(seconds * 1e6)}`);
  }

  /** From now on each ping comes from a finished turn of the reflex. A process that is only alive sends none. */
  ready(reflex: Pick<NativeReflex, "tap">): void {
    if (this.#stopping) return;
    this.#send("READY=1");
    const period = this.watchdogMs;
    if (period === undefined) return;
    let due = 0;
    reflex.tap({
      turn: () => {
        const now = performance.now();
        if (now < due) return;
        due = now + period / PINGS_PER_PERIOD;
        this.#send("WATCHDOG=1");
      },
    });
  }

  /** One line for `systemctl status`. A line break in a task must not begin another assignment. */
  status(text: string): void {
    this.#send(`STATUS=${printable(text.slice(0, STATUS_LENGTH).replace(/\s+/g, " "))}`);
  }

  stopping(): void {
    if (!this.#stopping) this.#send("STOPPING=1");
    this.#stopping = true;
  }

  #send(text: string): void {
    const error = this.#notify(this.socket, text);
    if (error === 0 || this.#warned) return;
    this.#warned = true;
    // Not from inside the reflex's turn.
    setImmediate(this.warn, `Cannot notify systemd at ${this.socket} (NOTIFY_SOCKET): ${getSystemErrorName(-error)}.`);
  }
}
