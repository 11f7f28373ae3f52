import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";

const KEPT_CHARACTERS = 4000;

export interface Ending {
  readonly status: number | null;
  readonly signal: NodeJS.Signals | null;
  readonly printed: string;
  /** The last line on standard error, where a script says why it failed. */
  readonly lastWords: string;
}

export const lastLine = (all: string): string => all.trim().split("\n").at(-1) ?? "";

/** Waits for a child process, and passes its standard error to `show`. Rejects if it could not be started. */
export async function endingOf(
  child: ChildProcess & { readonly stdout: Readable; readonly stderr: Readable },
  show?: (text: string) => void,
): Promise<Ending> {
  let said = "";
  child.stderr.setEncoding("utf8").on("data", (part: string) => {
    said = (said + part).slice(-KEPT_CHARACTERS);
    show?.(part);
  });
  const [printed, [status, signal]] = await Promise.all([text(child.stdout), once(child, "close")]);
  return { status, signal, printed, lastWords: lastLine(said) };
}

/** The signals by which a process is asked to end. */
export const INTERRUPTS: readonly string[] = ["SIGINT", "SIGTERM", "SIGHUP"];
