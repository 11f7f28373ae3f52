import type { Clock } from "../../core/clock.js";
import { type WorkflowNews, WorkflowStop } from "../../core/workflow.js";
import { inShort, NodeError } from "./values.js";
import { asNodeError, childOf } from "./waiting.js";

export interface Occasion {
  readonly scope: string;
  readonly node: string;
  readonly from: string;
  readonly signal: AbortSignal;
  readonly timeoutSeconds: number | undefined;
}

const idOf = (scope: string, node: string): string => (scope === "" ? node : `${scope}.${node}`);

/** Counts, times and tells of every visit of a node or of a recovery's step. */
export class Visits {
  readonly #counts = new Map<string, number>();

  constructor(
    private readonly clock: Clock,
    private readonly tell: (news: WorkflowNews) => void,
  ) {}

  count(id: string): number {
    return this.#counts.get(id) ?? 0;
  }

  /** Throws a `NodeError` that names its node, a `WorkflowStop`, or the reason for which it was cancelled. */
  async run<T extends { readonly output: unknown; readonly route?: string | undefined }>(
    { scope, node, from, signal, timeoutSeconds }: Occasion,
    work: (signal: AbortSignal, visit: number) => Promise<T>,
  ): Promise<T> {
    signal.throwIfAborted();
    const id = idOf(scope, node);
    const visit = this.count(id) + 1;
    this.#counts.set(id, visit);
    const stamp = () => ({ type: "node", at: this.clock.now(), scope, node, visit }) as const;
    const life = childOf(signal);
    const advice = `It ran past its ${timeoutSeconds} s. Raise its timeout_seconds if it needs longer.`;
    const expire = (): void => life.end(new NodeError("nodeTimeout", advice, id));
    const cancel = timeoutSeconds === undefined ? undefined : this.clock.after(timeoutSeconds, expire);
    try {
      this.tell({ ...stamp(), state: "started", from });
      const result = await work(life.signal, visit);
      const { output, route } = result;
      this.tell({ ...stamp(), state: "finished", ...(route !== undefined && { route }), output: inShort(output) });
      return result;
    } catch (thrown) {
      const isOthers = signal.aborted && thrown === signal.reason;
      const error = isOthers || thrown instanceof WorkflowStop ? thrown : asNodeError(thrown, id);
      // A stop leaves its cause on every node that it ends.
      if (isOthers && !(error instanceof WorkflowStop)) this.tell({ ...stamp(), state: "cancelled" });
      else this.tell({ ...stamp(), state: "failed", error: (error as Error).message });
      throw error;
    } finally {
      cancel?.();
      life.end();
    }
  }
}
