import type { Clock } from "../../core/clock.js";
import { type Inputs, WorkflowStop } from "../../core/workflow.js";
import { type Branch, Branches } from "./branches.js";
import { END, type Node, reach, reachIn, type Scope, START } from "./graph.js";
import type { Outputs } from "./outputs.js";
import { Cancelled, childOf, type Lifetime, wait } from "./waiting.js";

const MAX_AT_ONCE = 8;

/** One visit of one node. */
export interface Visit {
  readonly scope: Scope;
  readonly node: Node;
  readonly from: string;
  readonly outputs: Outputs;
  readonly branch: Branch;
  readonly signal: AbortSignal;
  /** From a router, in place of the node's own. */
  readonly sent?: Inputs | undefined;
}

export interface Outcome {
  readonly output: unknown;
  /** Where its conditional edge leads. */
  readonly target?: string | undefined;
}

/** Runs a few at a time, and gives the results in order. The first error ends `life`, and is thrown once all settle. */
export async function together<T, R>(items: readonly T[], life: Lifetime, work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const queue = items.entries();
  const lane = async (): Promise<void> => {
    for (const [index, item] of queue) if (!life.signal.aborted) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: Math.min(MAX_AT_ONCE, items.length) }, () => lane().catch(life.end)));
  life.signal.throwIfAborted();
  return results;
}

type Frontier = Map<string, { readonly from: string; readonly known: number }>;

/** One visit of a scope. It goes in steps: all nodes that are due run together, and then their edges are followed. */
export class Walk {
  readonly #done = new Set<string>();
  readonly #streams = new Map<string, Promise<void>>();
  readonly #branches: Branches;
  readonly #life: Lifetime;
  #streamFailure: unknown;

  constructor(
    private readonly clock: Clock,
    private readonly scope: Scope,
    private readonly outputs: Outputs,
    { signal, branch }: { readonly signal: AbortSignal; readonly branch?: Branch },
    private readonly visit: (visit: Visit) => Promise<Outcome>,
  ) {
    const plain = (name: string): readonly string[] => scope.edges.get(name) ?? [];
    this.#branches = new Branches(branch, (first, second) => reach(plain(first), plain).has(second));
    this.#life = childOf(signal);
  }

  /** Gives the end node, or the last node that led to `END`. Its streams have ended by then. */
  async run(): Promise<Node | undefined> {
    const last = await this.#steps().finally(() => {
      this.#life.end();
      return Promise.all(this.#streams.values());
    });
    if (this.#streamFailure !== undefined) throw this.#streamFailure;
    return last;
  }

  async #steps(): Promise<Node | undefined> {
    const { scope, outputs } = this;
    const { signal } = this.#life;
    let frontier: Frontier = new Map(scope.edges.get(START)?.map((name) => [name, { from: START, known: 0 }]));
    let last: Node | undefined;
    while (frontier.size > 0) {
      const due = [...frontier].flatMap(([name, { from, known }]): Visit[] => {
        const node = scope.nodes.get(name);
        if (!node || this.#done.has(name) || this.#streams.has(name)) return [];
        return [{ scope, node, from, outputs, signal, branch: this.#branches.open(name, known) }];
      });
      this.#startStreams(due.filter(({ node }) => node.streaming));
      const visits = due.filter(({ node }) => !node.streaming && node.type !== "end");
      const outcomes = await together(visits, this.#life, this.visit);
      for (const [index, { node }] of visits.entries()) outputs.set(node.name, outcomes[index]?.output);

      // An end waits for the nodes beside it, and a failure outranks a success.
      const ends = due.filter(({ node }) => node.type === "end");
      const end = ends.find(({ node }) => node.detail === "failure") ?? ends[0];
      if (end) return this.visit(end).then(() => end.node);

      frontier = new Map();
      let looped = false;
      for (const [index, { node, branch }] of visits.entries()) {
        const target = outcomes[index]?.target;
        branch.over = true;
        this.#done.add(node.name);
        if (target !== undefined && this.#done.has(target)) {
          looped = true;
          for (const name of reachIn(scope, [target])) this.#done.delete(name);
        }
        for (const to of [...(scope.edges.get(node.name) ?? []), ...(target === undefined ? [] : [target])]) {
          const { from, known } = frontier.get(to) ?? { from: node.name, known: 0 };
          if (to === END) last = node;
          else frontier.set(to, { from, known: Math.max(known, branch.known) });
        }
      }
      // A loop of nodes that take no time must not keep the reflex from its turn.
      if (looped) await wait(this.clock, 0, signal);
    }
    return last;
  }

  #startStreams(visits: readonly Visit[]): void {
    for (const { node } of visits) this.outputs.expect(node.name);
    for (const visit of visits) {
      const { name } = visit.node;
      const finish = ({ output }: Outcome): void => {
        visit.branch.over = true;
        if (!this.outputs.has(name)) this.outputs.set(name, output);
      };
      // A stream that has failed would go on serving its last value, so it fails its scope.
      const fail = (error: unknown): void => {
        if (!(error instanceof Cancelled) && (!visit.signal.aborted || error instanceof WorkflowStop))
          this.#streamFailure ??= error;
        this.#life.end(error);
      };
      this.#streams.set(name, this.visit(visit).then(finish, fail));
    }
  }
}
