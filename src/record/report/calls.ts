import { clip } from "./shapes.js";
import type { ToldOf } from "./source.js";

export interface Call {
  readonly serial: number;
  readonly id: number;
  readonly at: number;
  readonly prompt: string;
  readonly state: string;
  /** Absent if none came. */
  reply?: string;
}

const SAMPLED = 8;
const MAX_KEPT = 64;
const MAX_FIGURES = 32;

function figures(values: readonly (number | null | undefined)[]): string {
  const shown = values.slice(0, MAX_FIGURES).map((value) => (typeof value === "number" ? +value.toFixed(3) : "?"));
  return `${shown.join(" ")}${values.length > MAX_FIGURES ? " …" : ""}`;
}

/** Counts the calls to the policy, and keeps a few that are evenly spread over them. */
export class Calls {
  count = 0;
  failed = 0;
  #kept: Call[] = [];
  #stride = 1;

  get sample(): Call[] {
    const step = Math.max(1, (this.#kept.length - 1) / (SAMPLED - 1));
    return Array.from({ length: SAMPLED }, (_, i) => this.#kept[Math.round(i * step)] ?? []).flat();
  }

  ask({ serial, id, at, prompt, state }: ToldOf<"policyRequest">): void {
    if (this.count++ % this.#stride !== 0) return;
    const parts = Object.entries(state).map(([key, values]) => `${key}: ${figures(values)}`);
    this.#kept.push({ serial, id, at, prompt, state: clip(parts.join("; "), 600) });
    if (this.#kept.length <= MAX_KEPT) return;
    this.#kept = this.#kept.filter((_, i) => i % 2 === 0);
    this.#stride *= 2;
  }

  answer({ id, seconds, rows = [], error }: ToldOf<"policyReply">): void {
    if (error !== undefined) this.failed += 1;
    const call = this.#kept.findLast((sampled) => sampled.id === id);
    if (call === undefined) return;
    const answer = error ?? `${rows.length} rows, the first ${figures(rows[0] ?? [])}`;
    call.reply = `after ${Math.round(1000 * seconds)} ms, ${answer}`;
  }
}
