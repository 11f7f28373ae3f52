import type { WebSocket } from "ws";
import { messageOf, Refusal } from "../../core/errors.js";
import type { WorkflowNews } from "../../core/workflow.js";
import { type FromConsole, type RawPicture, type Start, slotOf, type ToConsole } from "../link.js";
import type { Answered, ClientMessage, ServerMessage } from "../protocol.js";
import { Client } from "./client.js";
import { encode } from "./encode.js";
import { LIMITS } from "./limits.js";
import { Metrics } from "./metrics.js";
import { Orders, refused } from "./orders.js";
import { parseMessage } from "./parse.js";
import { Present } from "./present.js";

const PROBE_MS = 1000;

/** Tells every client what the reflex's thread reports, and takes their messages. */
export class Hub {
  readonly metrics = new Metrics();
  readonly present: Present;
  readonly orders: Orders;
  readonly #post: (message: FromConsole) => void;
  readonly #clients = new Set<Client>();
  /** By slot, for those who start to watch. */
  readonly #pictures = new Map<string, Buffer>();
  readonly #warned = new Set<string>();
  readonly #prober = setInterval(() => {
    for (const client of this.#clients) client.probe();
  }, PROBE_MS);
  #watched = false;

  constructor(start: Start, post: (message: FromConsole) => void) {
    this.present = new Present(start);
    this.orders = new Orders(post);
    this.#post = post;
  }

  get size(): number {
    return this.#clients.size;
  }

  hear(message: Exclude<ToConsole, { type: "close" }>): void {
    if (message.type === "answer") this.orders.answer(message.ticket, message.answer);
    else if (message.type === "picture") void this.#show(message.picture);
    else if (message.type === "report") {
      this.metrics.report(message.report);
      this.#tell(this.present.pulse(message.report));
    } else if (message.type === "workflow") {
      const { news } = message;
      if (news.type === "graph") void this.#draw(news);
      else this.present.workflow.hear(news);
      if (news.type === "node" && news.state === "failed") this.hear({ type: "news", news });
    } else if (message.type === "news") {
      if (message.news.type === "order" && message.news.order.order === "task" && this.present.workflow.forget())
        this.#tell({ type: "workflow" });
      // A resting arm fires noProgress for ever, which would push all else out of the news.
      if (message.news.type === "trigger" && this.present.status.state !== "running") return;
      this.metrics.hear(message.news);
      this.present.hear(message.news);
      this.#tell(message);
    } else if (JSON.stringify(message.status) !== JSON.stringify(this.present.status)) {
      this.present.status = message.status;
      this.#tell(message);
    }
  }

  join(socket: WebSocket, by: string): void {
    const client = new Client(socket, () => this.metrics.dropped.inc());
    this.#clients.add(client);
    // ws has closed the socket by then, with a code that says why.
    socket.on("error", () => {});
    socket.on("close", () => {
      this.#clients.delete(client);
      this.#countWatchers();
    });
    socket.on("message", async (data, isBinary) => {
      const { id, message } = parseMessage(isBinary ? "" : data.toString());
      const answer = await this.#take(client, message, by);
      if (answer) client.say(JSON.stringify({ type: "reply", id, ...answer } satisfies ServerMessage));
    });
    client.say(JSON.stringify(this.present.hello()));
  }

  close(): void {
    clearInterval(this.#prober);
  }

  #take(client: Client, message: ClientMessage | Refusal, by: string): Promise<Answered> | Answered | undefined {
    if ("order" in message && message.order === "stop") return this.orders.give({ order: "stop" }, by);
    if (!client.admit())
      return refused("tooFast", `Send at most ${LIMITS.messagesPerSecond} messages a second. A stop is always taken.`);
    if (message instanceof Refusal) return refused(message.code, message.message);
    if (message.type === "watch") {
      client.watching = message.pictures;
      for (const [slot, picture] of this.#pictures) client.show(slot, picture);
      this.#countWatchers();
      return undefined;
    }
    const { type: _type, id: _id, beat, ...order } = message;
    if (beat !== undefined && this.present.secondsSince(beat) > LIMITS.orderAgeSeconds)
      return refused("orderLate", "The order was held up on its way, so it was not taken. Look, and give it again.");
    return this.orders.give(order, by);
  }

  #tell(message: ServerMessage): void {
    if (this.#clients.size === 0) return;
    const json = JSON.stringify(message);
    for (const client of this.#clients) client.say(json);
  }

  #countWatchers(): void {
    const watched = [...this.#clients].some(({ watching }) => watching);
    if (watched !== this.#watched) this.#post({ type: "watched", watched });
    this.#watched = watched;
  }

  async #draw(graph: Extract<WorkflowNews, { type: "graph" }>): Promise<void> {
    const { workflow } = this.present;
    await workflow.begin(graph).catch((error: unknown) => {
      this.#post({ type: "warning", text: `The console cannot draw the workflow: ${messageOf(error)}` });
    });
    this.#tell({ type: "workflow", workflow: workflow.drawn() });
  }

  async #show(raw: RawPicture): Promise<void> {
    const slot = slotOf(raw.label);
    try {
      const picture = await encode(raw);
      this.#pictures.set(slot, picture);
      for (const client of this.#clients) client.show(slot, picture);
    } catch (error) {
      if (!this.#warned.has(slot))
        this.#post({ type: "warning", text: `The console cannot show the picture ${slot}: ${messageOf(error)}` });
      this.#warned.add(slot);
    }
    this.#post({ type: "encoded" });
  }
}
