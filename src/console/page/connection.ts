import type { Order } from "../../core/operator.js";
import {
  type Answered,
  type ClientMessage,
  type Failure,
  type PictureHeader,
  PROTOCOL,
  type ServerMessage,
  SOCKET_PATH,
  SUBPROTOCOL,
  TOKEN_PREFIX,
} from "../protocol.js";
import { authorization, token } from "./token.js";

export type Link =
  { readonly link: "live" } | { readonly link: "down"; readonly why: string } | { readonly link: "locked" };

export interface Ears {
  link(link: Link): void;
  message(message: ServerMessage): void;
  picture(header: PictureHeader, file: Blob): void;
}

/** Ten pulses are due each second. */
const SILENT_MS = 1500;
const GIVE_UP_MS = 5000;
const RETRY_MS = 1000;
const SECOND_STOP_MS = 250;
const STOP_MS = 3000;
const QUERY = "?client=console";

const failed = (code: string, message: string): Answered => ({ ok: false, error: { code, message } });

/** The page's link to Pawl. It reconnects, and it keeps no order to send later. */
export class Connection {
  readonly #ears: Ears;
  readonly #waiting = new Map<number, (answer: Answered) => void>();
  #socket: WebSocket | undefined;
  #live = false;
  #beat = 0;
  #ids = 0;
  #tries = 0;
  #stopsHeard = 0;
  #silence: number | undefined;
  #retry: number | undefined;

  constructor(ears: Ears) {
    this.#ears = ears;
    document.addEventListener("visibilitychange", () => this.#watch());
  }

  /** Asks over HTTP first, since a browser hides why a WebSocket was turned away. */
  async connect(): Promise<void> {
    const attempt = ++this.#tries;
    this.#hangUp();
    const reply = await this.#fetch<{ protocol?: number; error?: Failure }>("GET", "status", GIVE_UP_MS);
    if (attempt !== this.#tries) return;
    if (reply?.error?.code === "wrongToken") this.#ears.link({ link: "locked" });
    else if (reply === undefined || reply.error) this.#lose(reply?.error?.message ?? "Pawl does not answer.");
    else if (reply.protocol !== PROTOCOL) this.#lose("Pawl is now another version: reload this page.");
    else this.#open();
  }

  give(order: Order): Promise<Answered> {
    if (!this.#live) return Promise.resolve(failed("notSent", "Not sent, since there is no connection."));
    const id = ++this.#ids;
    this.#send({ type: "order", id, beat: this.#beat, ...order });
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  /** Goes by a request of its own too, unless the socket shows at once that it has arrived. */
  async stop(): Promise<Answered> {
    const waited = new Promise<undefined>((resolve) => setTimeout(resolve, SECOND_STOP_MS));
    const [stops, answer] = [this.#stopsHeard, this.give({ order: "stop" })];
    await Promise.race([answer, waited]);
    // The reply waits for the arm to be at rest, but the news of the order does not.
    const first = await (this.#stopsHeard > stops ? answer : Promise.race([answer, waited]));
    if (first?.ok) return first;
    const reply = await this.#fetch<Answered>("POST", "stop", STOP_MS);
    return reply?.ok ? reply : failed("notSent", "The stop was NOT confirmed. Use the robot's own emergency stop.");
  }

  async #fetch<T>(method: string, path: string, timeoutMs: number): Promise<T | undefined> {
    return fetch(`${path}${QUERY}`, { method, headers: authorization(), signal: AbortSignal.timeout(timeoutMs) })
      .then((response) => response.json())
      .catch(() => undefined);
  }

  #open(): void {
    const url = new URL(`.${SOCKET_PATH}${QUERY}`, location.href.replace(/^http/, "ws"));
    const encoded = btoa(token() ?? "")
      .replaceAll("+", "-")
      .replaceAll("/", "_")
      .replaceAll("=", "");
    const socket = new WebSocket(url, encoded === "" ? [SUBPROTOCOL] : [SUBPROTOCOL, TOKEN_PREFIX + encoded]);
    let why = "The console takes no more clients, or the network blocks WebSockets.";
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      why = "The connection to Pawl is lost.";
      this.#watch();
    };
    socket.onmessage = ({ data }) => (typeof data === "string" ? this.#hear(JSON.parse(data)) : this.#see(data));
    socket.onclose = ({ reason }) => this.#lose(reason === "" ? why : `${reason}.`);
    this.#socket = socket;
    this.#expectPulse();
  }

  #hear(message: ServerMessage): void {
    if (message.type === "reply") {
      this.#waiting.get(message.id ?? 0)?.(message);
      this.#waiting.delete(message.id ?? 0);
    }
    if (message.type === "news" && message.news.type === "order" && message.news.order.order === "stop")
      this.#stopsHeard++;
    this.#ears.message(message);
    if (message.type !== "pulse") return;
    this.#beat = message.beat;
    this.#expectPulse();
    if (!this.#live) this.#ears.link({ link: "live" });
    this.#live = true;
  }

  #see(data: ArrayBuffer): void {
    const length = new DataView(data).getUint32(0);
    const header: PictureHeader = JSON.parse(new TextDecoder().decode(new Uint8Array(data, 4, length)));
    this.#ears.picture(header, new Blob([new Uint8Array(data, 4 + length)], { type: header.mime }));
  }

  #expectPulse(): void {
    const why = "Pawl has gone silent.";
    clearTimeout(this.#silence);
    this.#silence = setTimeout(() => {
      this.#live = false;
      this.#ears.link({ link: "down", why });
      this.#silence = setTimeout(() => this.#lose(why), GIVE_UP_MS);
    }, SILENT_MS);
  }

  #lose(why: string): void {
    this.#hangUp();
    this.#ears.link({ link: "down", why });
    this.#retry = setTimeout(() => this.connect(), RETRY_MS);
  }

  #hangUp(): void {
    clearTimeout(this.#silence);
    clearTimeout(this.#retry);
    if (this.#socket) Object.assign(this.#socket, { onmessage: null, onclose: null }).close();
    this.#socket = undefined;
    this.#live = false;
    const unknown = failed("noReply", "The connection was lost before Pawl answered. The order is not sent again.");
    for (const resolve of this.#waiting.values()) resolve(unknown);
    this.#waiting.clear();
  }

  /** Nothing is encoded for a tab that nobody sees. */
  #watch(): void {
    this.#send({ type: "watch", pictures: !document.hidden });
  }

  #send(message: ClientMessage): void {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }
}
