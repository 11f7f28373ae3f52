import type { Inputs } from "../../../core/workflow.js";

/**
 * A script runs in turns: one request, then all that it can do without an answer, then one reply. It has no timers,
 * so between turns nothing of it runs, and the embedded clock is free to move.
 */

export interface Program {
  readonly entry: string;
  readonly sources: Readonly<Record<string, string>>;
}

/** What a script is told of its node. */
export interface Standing {
  readonly node: string;
  readonly visit: number;
  /** What it returned on its last visit. */
  readonly previous: Inputs | undefined;
}

export interface Failure {
  readonly code: string;
  readonly message: string;
}

export type Answer = { readonly id: number } & ({ readonly value: unknown } | { readonly failure: Failure });

export type Request =
  | { readonly type: "ping" }
  | ({ readonly type: "link" } & Program)
  | ({ readonly type: "start"; readonly now: number; readonly inputs: Inputs } & Program & Standing)
  | ({ readonly type: "answer"; readonly now: number } & Answer);

export type Ask = { readonly id: number } & (
  | { readonly tool: string; readonly inputs: Inputs }
  | { readonly seconds: number }
);

export interface Reply {
  asks: Ask[];
  logs: string[];
  published?: { readonly value: unknown };
  returned?: { readonly value: unknown };
  failure?: Failure;
  /** A file that is imported, and is not among the sources. */
  missing?: string;
}
