export type Inputs = Readonly<Record<string, unknown>>;

export interface ToolCall {
  /** `subgraph.node`, or at the top level `node`. */
  readonly node: string;
  /** Aborted by a timeout, a pause, a stop or the scope's end. A tool that moves then brakes before it settles. */
  readonly signal: AbortSignal;
  /** It is an end node's recovery. */
  readonly recovering: boolean;
  /** For a streaming node: its newest value. */
  publish(value: unknown): void;
}

/** What a graph or a script may call, under a flat name such as `robot.go_to_pose`. */
export interface Tool {
  /** It commands the arm or the gripper, which has one owner at a time. */
  readonly moves: boolean;
  /** The names of its inputs, for checks before anything moves. */
  readonly required: readonly string[];
  readonly optional: readonly string[];
  /** Gives plain data, in which pixels and points are typed arrays. What it throws may become an `on_error` exit. */
  run(inputs: Inputs, call: ToolCall): Promise<Inputs>;
}

export type Tools = ReadonlyMap<string, Tool>;

/** Thrown by a tool or by the engine to end the whole run: no `on_error` and no script can catch it. */
export class WorkflowStop extends Error {
  override readonly name = "WorkflowStop";

  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const NODE_TYPES = ["tool", "script", "router", "noop", "subgraph", "end"] as const;
export type NodeType = (typeof NODE_TYPES)[number];

export interface ScopeOutline {
  /** The subgraph's name, or "" for the top level. */
  readonly name: string;
  /** `detail` is the tool, the script, the subgraph or an end's status. */
  readonly nodes: readonly { readonly name: string; readonly type: NodeType; readonly detail: string }[];
  /** Between nodes, `START` and `END`. A conditional edge has the value that it is taken on. */
  readonly edges: readonly { readonly from: string; readonly to: string; readonly when?: string | undefined }[];
}

/** A workflow as it runs: the graph once, and then the path through it. */
export type WorkflowNews = { readonly at: number } & (
  | { readonly type: "graph"; readonly name: string; readonly scopes: readonly ScopeOutline[] }
  | {
      readonly type: "node";
      readonly scope: string;
      readonly node: string;
      /** From 1, for each node over the whole run. */
      readonly visit: number;
      readonly state: "started" | "finished" | "failed" | "cancelled";
      /** With `started`: the node, or `START`, whose edge led here. */
      readonly from?: string | undefined;
      /** With `finished`: the value that it was routed on, and its output in short, without pixels or points. */
      readonly route?: string | undefined;
      readonly output?: unknown;
      readonly error?: string | undefined;
    }
);

/** A workflow to run, as a flag, an operator or a program gives it. */
export interface WorkflowOrder {
  /** A `workflow.json` or its folder, or the name of one that is shipped. */
  readonly file: string;
  readonly inputs?: Inputs | undefined;
  /** A task, which names the effects that must hold at the end. */
  readonly instruction?: string | undefined;
  /** With `instruction`: a question that takes the place of its effects. */
  readonly until?: string | undefined;
}
