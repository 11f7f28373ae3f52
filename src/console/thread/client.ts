import type { WebSocket } from "ws";
import { LIMITS } from "./limits.js";

/**
 * One WebSocket's pace. The kernel would hide megabytes of old pictures ahead of a status, so each is followed by a
 * ping, whose pong says that it has been read. Until then, newer pictures replace those that wait.
 */
export class Client {
  watching = false;
  readonly #socket: WebSocket;
  readonly #dropped: () => void;
  readonly #waiting = new Map<string, Buffer>();
  #sentBytes = 0;
  #readBytes = 0;
  #heardAt = performance.now();
  #allowance: number = LIMITS.messageBurst;
  #allowedAt = performance.now();

  /** @param dropped hears of each picture that was replaced before its turn. */
  constructor(socket: WebSocket, dropped: () => void) {
    this.#socket = socket;
    this.#dropped = dropped;
    socket.on("pong", (data) => {
      this.#heardAt = performance.now();
      this.#readBytes = Math.max(this.#readBytes, Number(data.toString()) || 0);
      this.#pump();
    });
  }

  /** Whether one more message fits within the rate. */
  admit(): boolean {
    const now = performance.now();
    const earned = ((now - this.#allowedAt) / 1000) * LIMITS.messagesPerSecond;
    this.#allowedAt = now;
    this.#allowance = Math.min(LIMITS.messageBurst, this.#allowance + earned);
    if (this.#allowance < 1) return false;
    this.#allowance--;
    return true;
  }

  say(json: string): void {
    if (this.#socket.bufferedAmount > LIMITS.backlogBytes) this.#socket.terminate();
    else this.#socket.send(json);
  }

  show(slot: string, picture: Buffer): void {
    if (!this.watching) return;
    if (this.#waiting.has(slot)) this.#dropped();
    this.#waiting.set(slot, picture);
    this.#pump();
  }

  /** Call it every second or so. */
  probe(): void {
    if (performance.now() - this.#heardAt > 1000 * LIMITS.silenceSeconds) this.#socket.terminate();
    else this.#socket.ping(String(this.#sentBytes));
  }

  #pump(): void {
    if (!this.watching) this.#waiting.clear();
    for (const [slot, picture] of this.#waiting) {
      const unread = Math.max(this.#sentBytes - this.#readBytes, this.#socket.bufferedAmount);
      if (unread >= LIMITS.pictureWindowBytes) return;
      this.#waiting.delete(slot);
      this.#sentBytes += picture.length;
      this.#socket.send(picture);
      this.#socket.ping(String(this.#sentBytes));
    }
  }
}
