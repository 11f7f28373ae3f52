import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Diagram } from "../../core/drawing.js";
import { type NodeNews, type ScopePath, Trail } from "../../core/trail.js";
import type { WorkflowNews } from "../../core/workflow.js";
import type { DrawnWorkflow } from "../protocol.js";

interface Shown {
  readonly name: string;
  readonly trail: Trail;
  /** Once it has been laid out. */
  scopes?: readonly Diagram[];
}

/** The workflow in hand, or else the last. Its path goes out with the pulse, however fast the graph loops. */
export class WorkflowShown {
  #shown: Shown | undefined;
  #grown = false;

  /** Resolves once it is laid out. */
  async begin({ name, scopes }: Extract<WorkflowNews, { type: "graph" }>): Promise<void> {
    const shown: Shown = { name, trail: new Trail(scopes) };
    this.#shown = shown;
    [shown.scopes] = await once(new Worker(new URL("lay-out.js", import.meta.url), { workerData: scopes }), "message");
  }

  hear(news: NodeNews): void {
    this.#shown?.trail.hear(news);
    this.#grown = true;
  }

  /** Whether there was one. */
  forget(): boolean {
    const had = this.#shown !== undefined;
    this.#shown = undefined;
    return had;
  }

  drawn(): DrawnWorkflow | undefined {
    const shown = this.#shown;
    return shown?.scopes && { name: shown.name, scopes: shown.scopes, path: shown.trail.path() };
  }

  /** The path, once after each change. */
  grown(): readonly ScopePath[] | undefined {
    const path = this.#grown ? this.drawn()?.path : undefined;
    this.#grown = false;
    return path;
  }
}
