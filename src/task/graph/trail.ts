import { nodeName } from "../../core/drawing.js";
import { messageOf } from "../../core/errors.js";
import type { Tool, WorkflowNews } from "../../core/workflow.js";
import type { Cause } from "../run.js";

const MAX_PATH = 1000;

/** The path that a graph has taken, and what went wrong on it that nothing has made good. */
export class Trail {
  readonly #path: string[] = [];
  readonly #lapses = new Map<string, Cause>();

  get path(): string[] {
    return this.#path.slice(-MAX_PATH);
  }

  get lapse(): Cause | undefined {
    return [...this.#lapses.values()].at(-1);
  }

  /** The pointer has advanced since, so the graph has found another way. */
  makeGood(): void {
    this.#lapses.clear();
  }

  hear(news: WorkflowNews): void {
    if (news.type !== "node") return;
    const node = nodeName(news);
    if (news.state === "started" && this.#path.push(node) > 2 * MAX_PATH) this.#path.splice(0, MAX_PATH);
    else if (news.state === "finished") this.#lapses.delete(`node ${node}`);
    else if (news.state === "failed") this.#failed(`node ${node}`, node, news.error ?? "");
  }

  /** A script may catch a tool's error, and then no node fails. */
  watch(name: string, tool: Tool): Tool {
    const run: Tool["run"] = async (inputs, call) => {
      try {
        const output = await tool.run(inputs, call);
        this.#lapses.delete(`tool ${name}`);
        if (output.status === "max_windows") {
          this.#lapses.set("turn", { code: "windowsSpent", message: `the policy spent its windows in ${call.node}` });
        }
        return output;
      } catch (error) {
        if (!call.signal.aborted) this.#failed(`tool ${name}`, call.node, messageOf(error));
        throw error;
      }
    };
    return { ...tool, run };
  }

  #failed(key: string, node: string, why: string): void {
    this.#lapses.set(key, { code: "errorIgnored", message: `${node} failed (${why.replace(/\.$/, "")})` });
  }
}
