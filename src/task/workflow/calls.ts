import type { Clock } from "../../core/clock.js";
import { type Inputs, type Tool, type ToolCall, type Tools, WorkflowStop } from "../../core/workflow.js";
import { armConflict, type Branch } from "./branches.js";
import { inputMistakes, unknownTool } from "./check-data.js";
import { NodeError } from "./values.js";

/** How long a cancelled tool has to settle. One that moves has to brake first. */
const GRACE_SECONDS = { moving: 10, still: 2 };

export interface Call extends ToolCall {
  /** None in a recovery, which follows all branches. */
  readonly branch?: Branch | undefined;
}

/** The one way from a node, a script or a recovery to a tool. */
export class Calls {
  #mover: string | undefined;

  /** @param stop ends the run. It is told before the caller is, so that no caller can keep a stop to itself. */
  constructor(
    private readonly clock: Clock,
    private readonly tools: Tools,
    private readonly stop: (why: WorkflowStop) => void,
  ) {}

  /** Whether a tool has the arm. */
  get moving(): boolean {
    return this.#mover !== undefined;
  }

  async call(name: string, inputs: Inputs, { branch, ...call }: Call): Promise<Inputs> {
    call.signal.throwIfAborted();
    const tool = this.tools.get(name);
    if (!tool) throw new NodeError("unknownTool", `It calls ${unknownTool(name, this.tools)}`);
    const [mistake] = inputMistakes(name, tool, inputs);
    if (mistake) throw new NodeError("badInputs", `It ${mistake}`);
    try {
      if (tool.moves) {
        if (this.#mover !== undefined) throw armConflict(this.#mover, call.node);
        branch?.among.claim(branch, call.node);
      }
      const output = await this.#withGrace(name, tool, this.#run(tool, inputs, call), call);
      // An answer that comes after its time is no success.
      call.signal.throwIfAborted();
      return output;
    } catch (error) {
      if (!(error instanceof WorkflowStop)) call.signal.throwIfAborted();
      else if (error !== call.signal.reason) this.stop(error);
      throw error;
    }
  }

  async #run(tool: Tool, inputs: Inputs, call: ToolCall): Promise<Inputs> {
    if (tool.moves) this.#mover = call.node;
    try {
      return await tool.run(inputs, call);
    } finally {
      if (tool.moves) this.#mover = undefined;
    }
  }

  #withGrace(name: string, { moves }: Tool, work: Promise<Inputs>, { node, signal }: ToolCall): Promise<Inputs> {
    const seconds = moves ? GRACE_SECONDS.moving : GRACE_SECONDS.still;
    const stuck = () =>
      new WorkflowStop("toolStuck", `${name} in ${node} kept the arm ${seconds} s after it was cancelled.`);
    return new Promise((resolve, reject) => {
      let cancel = (): void => {};
      const begin = (): void => {
        cancel = this.clock.after(seconds, () => reject(moves ? stuck() : signal.reason));
      };
      if (signal.aborted) begin();
      signal.addEventListener("abort", begin);
      work.then(resolve, reject).finally(() => {
        signal.removeEventListener("abort", begin);
        cancel();
      });
    });
  }
}
