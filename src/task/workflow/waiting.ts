import { setMaxListeners } from "node:events";
import type { Clock } from "../../core/clock.js";
import { messageOf } from "../../core/errors.js";
import { NodeError } from "./values.js";

/** Work that was ended for the sake of something else. */
export class Cancelled extends NodeError {
  constructor() {
    super("cancelled", "It was cancelled.");
  }
}

export interface Lifetime {
  readonly signal: AbortSignal;
  /** The first reason stands. Call it when the work is over, too. */
  end(reason?: unknown): void;
}

/** Ends with its parent or before. */
export function childOf(parent: AbortSignal | undefined): Lifetime {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const follow = (): void => end(parent?.reason);
  const end = (reason: unknown = new Cancelled()): void => {
    parent?.removeEventListener("abort", follow);
    controller.abort(reason);
  };
  if (parent?.aborted) follow();
  else parent?.addEventListener("abort", follow);
  return { signal: controller.signal, end };
}

/** Rejects with the signal's reason as soon as it has one. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

export function wait(clock: Clock, seconds: number, signal: AbortSignal): Promise<void> {
  let cancel = (): void => {};
  const time = new Promise<void>((resolve) => {
    cancel = clock.after(seconds, resolve);
  });
  return unlessAborted(time, signal).finally(cancel);
}

/** Keeps the code of an error of ours, and the node that it first arose in. */
export function asNodeError(error: unknown, node?: string): NodeError {
  if (error instanceof NodeError && error.node !== undefined) return error;
  const { code } = Object(error);
  return new NodeError(typeof code === "string" && /^[a-z]/.test(code) ? code : "nodeFailed", messageOf(error), node);
}
