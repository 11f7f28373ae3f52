import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, Refusal } from "../../core/errors.js";
import { Link } from "./link.js";
import { Port, type PortSettings } from "./port.js";
import type { SerialSettings } from "./settings.js";

const RECONNECT_MS = 500;

/** The hardware at the end of a connection. */
export interface Peer {
  /** On each new link. It only reads. */
  connect(link: Link): Promise<void>;
  /** One reading, and whatever is to be sent after it. */
  cycle(link: Link): Promise<void>;
  /** After each cycle, and each try to connect again. */
  settle(): void;
}

interface Errand {
  run(link: Link): Promise<void>;
  done(failure: Refusal | undefined): void;
}

/** Keeps a port open and its hardware polled, on the wall's clock, and opens it again whenever it is lost. */
export class Connection {
  /** Why there is no link. */
  failure: Refusal | undefined;
  readonly #ending = new AbortController();
  #errands: Errand[] = [];
  #running: Promise<void> | undefined;

  constructor(
    private readonly port: PortSettings,
    private readonly settings: SerialSettings,
    private readonly peer: Peer,
  ) {}

  /** Connects if it has not yet, does the errand ahead of the next cycle and resolves after that. Throws a `Refusal`. */
  next(run: Errand["run"] = async () => {}): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#errands.push({ run, done: (failure) => (failure ? reject(failure) : resolve()) });
      if (this.#ending.signal.aborted) this.#dismiss();
      else this.#running ??= this.#run();
    });
  }

  async close(): Promise<void> {
    this.#ending.abort();
    await this.#running;
  }

  async #run(): Promise<void> {
    let port: Port | undefined;
    let link: Link | undefined;
    const { signal } = this.#ending;
    while (!signal.aborted) {
      const began = performance.now();
      const errands = this.#errands.splice(0);
      try {
        if (link === undefined) {
          port = await Port.open(this.port);
          link = new Link(port, this.settings);
          await this.peer.connect(link);
        }
        for (const { run } of errands) await run(link);
        await this.peer.cycle(link);
        this.failure = undefined;
      } catch (error) {
        this.failure = error instanceof Refusal ? error : new Refusal("internalError", messageOf(error));
      }
      this.peer.settle();
      if (this.failure) {
        await port?.close();
        port = link = undefined;
      }
      for (const { done } of errands) done(this.failure);
      const pauseMs = link ? began + 1000 / this.settings.rateHz - performance.now() : RECONNECT_MS;
      await sleep(Math.max(pauseMs, 1), undefined, { signal }).catch(() => {});
    }
    await port?.close();
    this.#dismiss();
  }

  #dismiss(): void {
    for (const { done } of this.#errands.splice(0)) done(new Refusal("interrupted", "Pawl has closed the port."));
  }
}
