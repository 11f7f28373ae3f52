import type { Inputs } from "../../../core/workflow.js";

/**
 * A script runs in turns: one request, then all that it can do without an answer, then one reply. It has no timers,
 * so between turns nothing of it runs, and the embedded clock is free to move.
 */

export interface Program {
  readonly entry: string;
  readonly sources: Readonly<Record<string, string>>;
}

export interface Failure {
  readonly code: string;
  readonly message: string;
}

export type Answer = { readonly id: number } & ({ readonly value: unknown } | { readonly failure: Failure });

export type Request =
  | { readonly type: "ping" }
  | ({ readonly type: "link" } & Program)
  | ({ readonly type: "start"; now: number; node: string; visit: number; inputs: Inputs } & Program)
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
