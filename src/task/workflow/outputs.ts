import { type Clock, withDeadline } from "../../core/clock.js";
import type { Inputs } from "../../core/workflow.js";
import { IN } from "./graph.js";
import { follow, mapValues, NodeError, referencesIn, segmentsOf, substitute } from "./values.js";
import { unlessAborted } from "./waiting.js";

const FIRST_VALUE_SECONDS = 60;

/** What references can read in one visit of a scope: its inputs, and each node's newest output. */
export class Outputs {
  readonly #values = new Map<string, unknown>();
  /** Streams that have yet to publish. */
  readonly #expected = new Map<string, { readonly first: Promise<void>; readonly arrive: () => void }>();

  constructor(
    private readonly clock: Clock,
    inputs: Inputs,
  ) {
    this.#values.set(IN, inputs);
  }

  has(node: string): boolean {
    return this.#values.has(node);
  }

  set(node: string, value: unknown): void {
    this.#values.set(node, value);
    this.#expected.get(node)?.arrive();
    this.#expected.delete(node);
  }

  expect(stream: string): void {
    let arrive = (): void => {};
    const first = new Promise<void>((resolve) => {
      arrive = resolve;
    });
    this.#expected.set(stream, { first, arrive });
  }

  read(path: string): unknown {
    const [head = ""] = segmentsOf(path);
    if (!this.has(head)) throw new NodeError("badReference", `The reference "${path}" fails: ${head} has not run.`);
    return follow(path, this.#values.get(head));
  }

  /** Waits for the first value of any stream that is referred to. */
  async resolve(inputs: Inputs, signal: AbortSignal): Promise<Inputs> {
    for (const path of referencesIn(Object.values(inputs))) {
      const [head = ""] = segmentsOf(path);
      const first = this.#expected.get(head)?.first;
      const late = () => new NodeError("badReference", `The stream ${head} gave nothing in ${FIRST_VALUE_SECONDS} s.`);
      if (first) await withDeadline(this.clock, FIRST_VALUE_SECONDS, unlessAborted(first, signal), late);
    }
    return mapValues(inputs, (value) => substitute(value, (path) => this.read(path)));
  }
}
