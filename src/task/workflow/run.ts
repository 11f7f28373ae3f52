import type { Clock } from "../../core/clock.js";
import { messageOf } from "../../core/errors.js";
import { type Tools, type WorkflowNews, WorkflowStop } from "../../core/workflow.js";
import { Calls } from "./calls.js";
import { type Node, outline, reachIn, type Scope, START, type Workflow } from "./graph.js";
import { type Caught, Nodes, STREAM_TOKEN, type WorkflowSettings } from "./nodes.js";
import { Outputs } from "./outputs.js";
import { Scripts } from "./scripts/scripts.js";
import { NodeError } from "./values.js";
import { Visits } from "./visits.js";
import { asNodeError, childOf, type Lifetime } from "./waiting.js";
import { Walk } from "./walk.js";

export type { WorkflowSettings };

export interface Ending {
  /** An end node's status, an error that nothing caught, or a `WorkflowStop`. */
  readonly status: "success" | "failure" | "error" | "stopped";
  /** The end node, or where it broke. */
  readonly node?: string | undefined;
  /** Absent only on success. */
  readonly cause?: { readonly code: string; readonly message: string } | undefined;
  /** The errors that became `on_error` exits. A graph may have routed one to success. */
  readonly caught: readonly Caught[];
}

export interface WorkflowEnd extends Ending {
  /** The steps that were begun. */
  readonly recovery: readonly { readonly tool: string; readonly error?: string }[];
}

export interface RunOptions {
  readonly clock: Clock;
  readonly tools: Tools;
  readonly settings: WorkflowSettings;
  readonly tell: (news: WorkflowNews) => void;
  /** Ends the run, but not its recovery. Give a `WorkflowStop` as the reason. */
  readonly signal?: AbortSignal | undefined;
  readonly recoverySignal?: AbortSignal | undefined;
  /** Asked before each step of a recovery. It must say no while a stop is latched. */
  readonly mayRecover?: (() => boolean) | undefined;
  /** Called on every way out, with the arm free, unless there may be no recovery. If it throws, there is none. */
  readonly beforeRecovery?: ((ending: Ending) => Promise<void>) | undefined;
  /** What scripts write to their console. */
  readonly log?: ((node: string, text: string) => void) | undefined;
}

/** Resolves once the graph and its recovery are over, however they end. */
export function runWorkflow(workflow: Workflow, options: RunOptions): Promise<WorkflowEnd> {
  return new WorkflowRun(workflow, options).run();
}

class WorkflowRun {
  readonly #calls: Calls;
  readonly #visits: Visits;
  readonly #outputs: Outputs;
  /** The graph's, and then the recovery's. */
  #life: Lifetime;

  constructor(
    private readonly workflow: Workflow,
    private readonly options: RunOptions,
  ) {
    const { clock, tools, tell } = options;
    this.#life = stoppedBy(options.signal);
    this.#calls = new Calls(clock, tools, (why) => this.#life.end(why));
    this.#visits = new Visits(clock, tell);
    this.#outputs = new Outputs(clock, { ...STREAM_TOKEN, ...workflow.inputs });
  }

  async run(): Promise<WorkflowEnd> {
    const { workflow } = this;
    const { clock, settings, tell, log = () => {} } = this.options;
    const scripts = new Scripts(clock, workflow.source.scripts, settings);
    const life = this.#life;
    const parts = { workflow, clock, settings, scripts, log, calls: this.#calls, visits: this.#visits };
    const nodes = new Nodes({ ...parts, stop: life.end });
    const { caught } = nodes;
    let ending: Ending;
    let end: Node | undefined;
    try {
      tell({ type: "graph", at: clock.now(), name: workflow.name, scopes: outline(workflow) });
      await scripts.prepare();
      end = await new Walk(clock, workflow.top, this.#outputs, life, nodes.visit).run();
      life.signal.throwIfAborted();
      if (end?.type !== "end")
        throw new NodeError("noEnd", "The graph ran out of nodes before an end node.", nodes.latest.id);
      ending = endingAt(end, caught);
    } catch (thrown) {
      ending = { ...broken(life.signal.aborted ? life.signal.reason : thrown, nodes.latest.id), caught };
      end = nearestFailure(workflow.top, nodes.latest.top);
    }
    life.end();
    scripts.close();
    this.#life = stoppedBy(this.options.recoverySignal);
    return this.#recover(end, ending).finally(() => this.#life.end());
  }

  async #recover(end: Node | undefined, ending: Ending): Promise<WorkflowEnd> {
    const { settings, mayRecover = () => true, beforeRecovery } = this.options;
    const { signal } = this.#life;
    const recovery: { tool: string; error?: string }[] = [];
    // A tool that is stuck still has the arm.
    const may = (): boolean => !signal.aborted && !this.#calls.moving && mayRecover();
    try {
      if (may()) await beforeRecovery?.(ending);
      for (const [index, { tool, inputs }] of end?.recovery.entries() ?? []) {
        if (!end || !may()) break;
        const node = `${end.name}.recovery[${index}]`;
        const timeoutSeconds = end.timeoutSeconds ?? settings.nodeSeconds;
        const step = this.#visits.run({ scope: "", node, from: end.name, signal, timeoutSeconds }, async (signal) => {
          const call = { node, signal, recovering: true, publish: () => {} };
          return { output: await this.#calls.call(tool, await this.#outputs.resolve(inputs, signal), call) };
        });
        recovery.push({
          tool,
          ...(await step.then(
            () => ({}),
            (error) => ({ error: messageOf(error) }),
          )),
        });
      }
      signal.throwIfAborted();
    } catch (error) {
      // The first stop is the one to name, and a failure's cause says more than a slip in tidying up after it.
      const outranks = error instanceof WorkflowStop ? ending.status !== "stopped" : ending.status === "success";
      if (outranks) return { ...ending, ...broken(error, ending.node), recovery };
    }
    return { ...ending, recovery };
  }
}

/** Whatever the caller's reason, nothing in the graph may catch it. */
function stoppedBy(signal: AbortSignal | undefined): Lifetime {
  const life = childOf(undefined);
  const stop = (): void =>
    life.end(
      signal?.reason instanceof WorkflowStop ? signal.reason : new WorkflowStop("cancelled", "The run was cancelled."),
    );
  if (signal?.aborted) stop();
  else signal?.addEventListener("abort", stop, { signal: life.signal });
  return life;
}

function endingAt({ name, detail }: Node, caught: readonly Caught[]): Ending {
  if (detail === "success") return { status: "success", node: name, caught };
  const last = caught.at(-1);
  const message = `The graph ended at "${name}".${last ? ` Its last error was in ${last.node}: ${last.message}` : ""}`;
  return { status: "failure", node: name, cause: { code: "failureEnd", message }, caught };
}

function broken(error: unknown, at: string | undefined): Omit<Ending, "caught"> {
  if (error instanceof WorkflowStop)
    return { status: "stopped", node: at, cause: { code: error.code, message: error.message } };
  const { code, message, node } = asNodeError(error, at);
  return { status: "error", node, cause: { code, message: `${node ?? "The graph"} failed: ${message}` } };
}

/** The failure end that the fewest edges lead to, or else the first in the file. */
function nearestFailure(top: Scope, from = START): Node | undefined {
  const nodes = [...reachIn(top, [from]), ...top.nodes.keys()].map((name) => top.nodes.get(name));
  return nodes.find((node) => node?.type === "end" && node.detail === "failure");
}
