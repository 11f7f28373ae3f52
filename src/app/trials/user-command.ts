import { spawn } from "node:child_process";
import { once } from "node:events";
import { messageOf } from "../../core/errors.js";
import { endGroup } from "../process-group.js";
import type { UserCommand } from "./fields.js";

export interface CommandOrder {
  readonly folder: string;
  readonly timeoutSeconds: number;
  /** Text goes to the command this way, so that no shell ever reads it. */
  readonly environment: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal | undefined;
  /** Whether what it starts may outlive it, as a mail's delivery does. Otherwise nothing of it is left running. */
  readonly mayLinger?: boolean;
}

/** Runs a command of the user's to its end. Gives why it failed, if it did. */
export async function runUserCommand(command: UserCommand, order: CommandOrder): Promise<string | undefined> {
  const { folder: cwd, timeoutSeconds, environment } = order;
  const [program = "", ...words] = typeof command === "string" ? ["sh", "-c", command] : command;
  const timeout = AbortSignal.timeout(1000 * timeoutSeconds);
  const signal = AbortSignal.any([timeout, ...(order.signal ? [order.signal] : [])]);
  if (signal.aborted) return "it was stopped";
  // Its standard output goes to standard error, so that nothing can spoil the JSON.
  const child = spawn(program, words, {
    cwd,
    env: { ...process.env, ...environment },
    stdio: ["ignore", 2, 2],
    detached: true,
  });
  try {
    const [status, killedBy] = await once(child, "exit", { signal });
    return status === 0 ? undefined : `it ended with ${killedBy ?? `status ${status}`}`;
  } catch (error) {
    if (!signal.aborted) return `it cannot be started: ${messageOf(error)}`;
    return timeout.aborted ? `it took over ${timeoutSeconds} s` : "it was stopped";
  } finally {
    if (child.pid !== undefined && (signal.aborted || !order.mayLinger)) await endGroup(child.pid);
  }
}
