import { type ChildProcess, fork } from "node:child_process";
import type { Turnstile } from "../core/chat.js";
import { INTERRUPTS } from "../core/child.js";
import { messageOf } from "../core/errors.js";
import type { EpisodeResult } from "./episode.js";
import { grantTurns, isTurnMessage } from "./turnstile.js";

export interface Failure {
  readonly error: string;
  /** Its process was asked to end. */
  readonly interrupted?: boolean;
}

export interface PoolSettings {
  /** A module that calls `serveEpisodes`. */
  readonly worker: URL;
  readonly processes: number;
  /** By the wall clock. An episode that takes longer is an error. */
  readonly timeoutSeconds: number;
  /** What the workers' `parentTurnstile` leads to. */
  readonly turnstile?: Turnstile | undefined;
}

/** A process that plays one episode at a time. It is replaced after any error, whose leftovers could taint the next. */
class Player<Result extends object> {
  readonly #settings: PoolSettings;
  #child: ChildProcess | undefined;
  #settle = (_: Result | Failure): void => {};

  constructor(settings: PoolSettings) {
    this.#settings = settings;
  }

  async play(request: object): Promise<Result | Failure> {
    const { timeoutSeconds } = this.#settings;
    this.#child ??= this.#fork();
    const child = this.#child;
    let timer: NodeJS.Timeout | undefined;
    const result = await new Promise<Result | Failure>((resolve) => {
      timer = setTimeout(() => resolve({ error: `no result within ${timeoutSeconds} s` }), timeoutSeconds * 1000);
      this.#settle = resolve;
      child.send(request);
    });
    clearTimeout(timer);
    if ("error" in result) this.end();
    return result;
  }

  #fork(): ChildProcess {
    const { worker, turnstile } = this.#settings;
    // A worker's standard output goes to standard error, so that nothing can spoil the JSON.
    const child = fork(worker, { stdio: ["ignore", 2, 2, "ipc"], serialization: "advanced" });
    const settle = (result: Result | Failure) => child === this.#child && this.#settle(result);
    child.on("message", (message) => isTurnMessage(message) || settle(message as Result));
    child.on("exit", (code, signal) => {
      const error = `the process ended with ${signal ?? `status ${code}`}`;
      settle(signal && INTERRUPTS.includes(signal) ? { error, interrupted: true } : { error });
    });
    child.on("error", (error) => settle({ error: error.message }));
    if (turnstile) grantTurns(child, turnstile);
    return child;
  }

  end(): void {
    this.#child?.kill("SIGKILL");
    this.#child = undefined;
    this.#settle({ error: "the run has ended" });
  }
}

/**
 * Plays every request, in processes so that even a native crash costs one episode. Results keep the requests' order.
 * If `onResult` throws, nothing more is played.
 */
export async function playAll<Request extends object, Result extends object = EpisodeResult>(
  requests: readonly Request[],
  settings: PoolSettings,
  onResult: (request: Request, result: Result | Failure) => void,
): Promise<(Result | Failure)[]> {
  const results: (Result | Failure)[] = [];
  const queue = requests.entries();
  let over = false;
  const work = async (player: Player<Result>) => {
    for (const [index, request] of queue) {
      const result = await player.play(request);
      if (over) return;
      results[index] = result;
      onResult(request, result);
    }
    player.end();
  };
  const players = Array.from({ length: settings.processes }, () => new Player<Result>(settings));
  try {
    await Promise.all(players.map(work));
  } finally {
    over = true;
    for (const player of players) player.end();
  }
  return results;
}

/** The worker's side of `playAll`. */
export function serveEpisodes<Request>(play: (request: Request) => Promise<object>): void {
  // After the other listeners, which may have a command of the user's to end.
  process.on("disconnect", () => setImmediate(() => process.exit()));
  process.on("message", async (request) => {
    if (isTurnMessage(request)) return;
    const result = await play(request as Request).catch((error: unknown) => ({ error: messageOf(error) }));
    process.send?.(result);
  });
}
