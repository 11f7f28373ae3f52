import { on, once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { json } from "node:stream/consumers";
import { messageOf, Refusal } from "../core/errors.js";
import type { CellStatus, Order } from "../core/operator.js";
import {
  type Answered,
  type Entry,
  type Failure,
  PROTOCOL,
  type ServerMessage,
  SOCKET_PATH,
  SUBPROTOCOL,
} from "./protocol.js";

export interface Address {
  readonly url: URL;
  readonly token: string | undefined;
  /** What the recording calls this client. */
  readonly client: string;
  /** The longest wait for a reply, and the longest silence. */
  readonly timeoutSeconds: number;
}

export interface Taken {
  readonly message: string;
  readonly status: CellStatus;
}

/** The daemon did not answer, so whether an order took hold is not known. */
export class NoAnswer extends Error {
  override readonly name = "NoAnswer";

  constructor(
    readonly code: "noDaemon" | "noReply",
    message: string,
  ) {
    super(message);
  }
}

const refusalOf = ({ code, message }: Failure): Refusal => new Refusal(code, message);

/** A stop shows before the run that it ends has its outcome. */
const runs = ({ state, task, allowed }: CellStatus): boolean =>
  state === "running" || (state === "stopped" && task?.outcome === undefined && !allowed.includes("clear"));

/** A running daemon's console, from another process. Its methods throw a `Refusal` or a `NoAnswer`. */
export class Remote {
  constructor(private readonly address: Address) {}

  async status(): Promise<{ status: CellStatus; problems: readonly string[] }> {
    const reply = await this.#http<{ protocol: number; status: CellStatus; problems: string[] }>("GET", "/status");
    this.#checkProtocol(reply.protocol);
    return reply;
  }

  /** By a plain request, which needs no seat among the clients. */
  stop(): Promise<Taken> {
    return this.#http<Taken>("POST", "/stop");
  }

  /** With `follow`, stays until the task no longer runs, and passes on its news. */
  async give(order: Order, follow?: (news: Entry) => void): Promise<Taken> {
    let status: CellStatus | undefined;
    let answer: Answered | undefined;
    let sentAt = Number.POSITIVE_INFINITY;
    for await (const [message, send] of this.#conversation()) {
      if (message.type === "hello") {
        this.#checkProtocol(message.protocol);
        send({ type: "order", beat: message.beat, ...order });
        sentAt = performance.now();
      }
      if (message.type === "hello" || message.type === "status") status = message.status;
      else if (message.type === "reply") answer = message;
      else if (message.type === "news") follow?.(message.news);

      if (answer?.ok === false) throw refusalOf(answer.error);
      if (answer && status && !(follow && runs(status))) return { message: answer.message, status };
      // The model has a deadline of its own.
      if (status?.state === "planning") sentAt = performance.now();
      if (!answer && performance.now() - sentAt > 1000 * this.address.timeoutSeconds) throw this.#late();
    }
    throw new NoAnswer("noReply", `The daemon at ${this.address.url.origin} hung up. See its log, and the arm.`);
  }

  async *#conversation(): AsyncGenerator<[ServerMessage, (message: object) => void]> {
    const { WebSocket } = await import("ws");
    const socket = new WebSocket(this.#urlOf(SOCKET_PATH), SUBPROTOCOL, { headers: this.#headers() });
    const ended = new AbortController();
    const silence = setTimeout(() => ended.abort(this.#late()), 1000 * this.address.timeoutSeconds);
    socket.on("error", () => {});
    socket.on("unexpected-response", (_request, response) => {
      this.#read(response).then(
        () => ended.abort(this.#stranger()),
        (error) => ended.abort(error),
      );
    });
    try {
      for await (const [data] of on(socket, "message", { signal: ended.signal, close: ["close"] })) {
        silence.refresh();
        yield [JSON.parse(String(data)), (message) => socket.send(JSON.stringify(message))];
      }
    } catch (error) {
      throw ended.signal.reason ?? this.#absent(error);
    } finally {
      clearTimeout(silence);
      socket.terminate();
    }
  }

  async #http<T>(method: string, path: string): Promise<T> {
    const signal = AbortSignal.timeout(Math.ceil(1000 * this.address.timeoutSeconds));
    const url = this.#urlOf(path);
    const ask = url.protocol === "https:" ? (await import("node:https")).request : request;
    const asked = ask(url, { method, signal, agent: false, headers: this.#headers() }).end();
    const [response] = await once(asked, "response").catch((error) => {
      throw signal.aborted ? this.#late() : this.#absent(error);
    });
    return this.#read<T>(response);
  }

  async #read<T>(response: IncomingMessage): Promise<T> {
    const body = (await json(response).catch(() => undefined)) as { error?: Failure; status?: CellStatus } | undefined;
    if (typeof body?.error?.code === "string") throw refusalOf(body.error);
    if (response.statusCode !== 200 || typeof body?.status?.state !== "string") throw this.#stranger();
    return body as T;
  }

  #checkProtocol(protocol: number): void {
    if (protocol === PROTOCOL) return;
    const versions = `The daemon speaks version ${protocol} of the console's protocol, and this Pawl ${PROTOCOL}.`;
    throw new Refusal("otherProtocol", `${versions} Use the daemon's own pawl; "ctl stop" works with any.`);
  }

  #urlOf(path: string): URL {
    return new URL(`${path}?${new URLSearchParams({ client: this.address.client })}`, this.address.url.origin);
  }

  #headers(): Record<string, string> {
    return this.address.token === undefined ? {} : { Authorization: `Bearer ${this.address.token}` };
  }

  #absent(error: unknown): NoAnswer {
    const cause = (error as NodeJS.ErrnoException).code ?? messageOf(error);
    const advice = 'Start "pawl daemon", or give --url with the address that it printed.';
    return new NoAnswer("noDaemon", `No daemon answers at ${this.address.url.origin} (${cause}). ${advice}`);
  }

  #stranger(): NoAnswer {
    const advice = "Give --url with the address that the daemon printed.";
    return new NoAnswer("noDaemon", `What answers at ${this.address.url.origin} is not Pawl. ${advice}`);
  }

  #late(): NoAnswer {
    const { url, timeoutSeconds } = this.address;
    const advice = "An order may still take hold: look at the arm, and use its own emergency stop if it must not move.";
    return new NoAnswer("noReply", `The daemon at ${url.origin} did not answer within ${timeoutSeconds} s. ${advice}`);
  }
}
