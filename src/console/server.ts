import { Worker } from "node:worker_threads";
import { messageOf, Refusal } from "../core/errors.js";
import type { NewsSource } from "../core/news.js";
import type { Controls, Order } from "../core/operator.js";
import type { FromConsole, Post, Start } from "./link.js";
import { Lookout, type Watched } from "./lookout.js";
import type { Answered } from "./protocol.js";
import { type ConsoleSettings, checkExposure, tokenOf, urlOf } from "./settings.js";

export interface ConsoleParts {
  readonly settings: ConsoleSettings;
  readonly cell: Watched;
  readonly news: NewsSource;
  readonly controls: Controls;
  readonly warn: (text: string) => void;
}

export interface ServedConsole {
  /** Never holds the token. */
  readonly url: string;
  /** Tells each client the last status, and hangs up. */
  close(): Promise<void>;
}

async function answerOf({ controls, warn }: ConsoleParts, order: Order, by: string): Promise<Answered> {
  try {
    return { ok: true, message: await controls.give(order, by) };
  } catch (error) {
    if (error instanceof Refusal) return { ok: false, error: { code: error.code, message: error.message } };
    warn(`The order "${order.order}" failed: ${messageOf(error)}`);
    return { ok: false, error: { code: "internalError", message: messageOf(error) } };
  }
}

/**
 * Serves the console from a thread of its own, so that no client, however slow or loud, takes the reflex's time.
 * Throws a `Refusal`: `portTaken`, `cannotListen`, `tokenNeeded` or `badToken`.
 */
export async function serveConsole(parts: ConsoleParts): Promise<ServedConsole> {
  const { settings, cell, news, controls, warn } = parts;
  const token = tokenOf(settings);
  checkExposure(settings, token);
  // sharp's libraries would be unloaded under their own threads if only a worker had loaded them.
  await import("sharp");

  const { host, port, allowedHosts } = settings;
  const workerData: Start = {
    settings: { host, port, allowedHosts, token },
    cameras: cell.cameras.map(({ name, mount }) => ({ name, mount })),
    status: controls.status(),
  };
  const worker = new Worker(new URL("./thread/main.js", import.meta.url), { workerData, execArgv: [] });
  const post: Post = (message, moved = []) => worker.postMessage(message, [...moved]);
  const lookout = new Lookout(cell, news, post);
  const endStatus = controls.onStatus((status) => post({ type: "status", status }));
  const ended = new Promise<void>((resolve) => worker.once("exit", () => resolve())).then(() => {
    lookout.close();
    endStatus();
  });
  lookout.report();

  async function obey(ticket: number, order: Order, by: string): Promise<void> {
    const answer = await answerOf(parts, order, by);
    // A client that has its reply has the status that the order left.
    post({ type: "status", status: controls.status() });
    post({ type: "answer", ticket, answer });
  }

  async function close(): Promise<void> {
    post({ type: "status", status: controls.status() });
    post({ type: "close" });
    await ended;
  }

  return new Promise((resolve, reject) => {
    let listening = false;
    worker.on("error", (error) => {
      if (!listening) return reject(error);
      // Its operators have just lost their stop.
      void answerOf(parts, { order: "stop" }, "the failed console");
      warn(`The console has failed, so the arm is stopped: ${messageOf(error)}. Restart Pawl to get it back.`);
    });
    worker.on("message", (message: FromConsole) => {
      if (message.type === "order") void obey(message.ticket, message.order, message.by);
      else if (message.type === "watched") lookout.tray.watch(message.watched);
      else if (message.type === "encoded") lookout.tray.encoded();
      else if (message.type === "warning") warn(message.text);
      else if (message.type === "refused")
        void close().then(() => reject(new Refusal(message.error.code, message.error.message)));
      else {
        listening = true;
        resolve({ url: urlOf({ host, port: message.port }), close });
      }
    });
  });
}
