import type { ScopeOutline, WorkflowNews } from "./workflow.js";

export type NodeNews = Extract<WorkflowNews, { type: "node" }>;

/** What has run of one scope. Only what the outline names is counted, so it is no larger than the graph. */
export interface ScopePath {
  readonly name: string;
  /** `state` is that of the latest visit. */
  readonly nodes: readonly { readonly name: string; readonly visits: number; readonly state: NodeNews["state"] }[];
  readonly edges: readonly { readonly from: string; readonly to: string; readonly times: number }[];
}

interface Tally {
  readonly nodes: Map<string, { name: string; visits: number; state: NodeNews["state"] }>;
  readonly edges: Map<string, { from: string; to: string; times: number; whens: (string | undefined)[] }>;
}

export const edgeKey = (from: string, to: string): string => JSON.stringify([from, to]);

/** Follows a workflow's news, and keeps the path that it has taken. */
export class Trail {
  readonly #scopes = new Map<string, Tally>();

  constructor(scopes: readonly ScopeOutline[]) {
    for (const { name, nodes, edges } of scopes) {
      const tally: Tally = { nodes: new Map(), edges: new Map() };
      for (const node of nodes) tally.nodes.set(node.name, { name: node.name, visits: 0, state: "finished" });
      for (const { from, to, when } of edges) {
        const edge = tally.edges.get(edgeKey(from, to)) ?? { from, to, times: 0, whens: [] };
        edge.whens.push(when);
        tally.edges.set(edgeKey(from, to), edge);
      }
      this.#scopes.set(name, tally);
    }
  }

  hear({ scope, node, state, from, route }: Omit<NodeNews, "visit">): void {
    const tally = this.#scopes.get(scope);
    const visited = tally?.nodes.get(node);
    if (tally === undefined || visited === undefined) return;
    visited.state = state;
    if (state === "started") {
      visited.visits += 1;
      const edge = tally.edges.get(edgeKey(from ?? "", node));
      if (edge) edge.times += 1;
    } else if (state === "finished") {
      // END is no node, so no news tells of arriving there.
      const edge = tally.edges.get(edgeKey(node, "END"));
      if (edge?.whens.some((when) => when === undefined || when === route)) edge.times += 1;
    }
  }

  path(): ScopePath[] {
    return [...this.#scopes].map(([name, { nodes, edges }]) => ({
      name,
      nodes: [...nodes.values()].filter(({ visits }) => visits > 0).map((node) => ({ ...node })),
      edges: [...edges.values()].filter(({ times }) => times > 0).map(({ from, to, times }) => ({ from, to, times })),
    }));
  }
}
