// The console's page shares this file, so it uses nothing of Node's.
import type { ScopePath } from "./trail.js";
import type { NodeType } from "./workflow.js";

/** One scope of a workflow, laid out. `x` and `y` are a box's or a label's centre, in pixels. */
export interface Diagram {
  readonly name: string;
  readonly width: number;
  readonly height: number;
  readonly nodes: readonly {
    readonly name: string;
    readonly type: NodeType | "terminal";
    readonly title: string;
    readonly detail: string;
    readonly x: number;
    readonly y: number;
    readonly width: number;
    readonly height: number;
  }[];
  readonly edges: readonly {
    readonly from: string;
    readonly to: string;
    readonly label: string;
    /** An SVG path. */
    readonly line: string;
    readonly x: number;
    readonly y: number;
  }[];
}

/** One stroke of a drawing. The console makes an element of it, and the report markup. */
export type Shape = { readonly classes: string } & (
  | { readonly shape: "path"; readonly line: string; readonly taken: boolean }
  | { readonly shape: "rect"; readonly x: number; readonly y: number; readonly width: number; readonly height: number }
  | { readonly shape: "text"; readonly x: number; readonly y: number; readonly text: string }
);

export const TOO_LARGE = "It is too large to draw.";
export const scopeTitle = (name: string): string => (name === "" ? "The workflow" : `Subgraph ${name}`);
export const nodeName = ({ scope, node }: { readonly scope: string; readonly node: string }): string =>
  scope === "" ? node : `${scope}.${node}`;

/** The diagram with the path marked on it, from the back to the front. */
export function shapesOf({ name, nodes, edges }: Diagram, path: readonly ScopePath[]): Shape[] {
  const run = path.find((scope) => scope.name === name);
  const timesOf = ({ from, to }: Diagram["edges"][number]): number =>
    run?.edges.find((edge) => edge.from === from && edge.to === to)?.times ?? 0;
  const arrows = edges.map((edge): Shape => {
    const taken = timesOf(edge) > 0;
    return { shape: "path", classes: taken ? "edge taken" : "edge", line: edge.line, taken };
  });
  const labels = edges
    .filter(({ label }) => label !== "")
    .map((edge): Shape => {
      return { shape: "text", classes: timesOf(edge) > 0 ? "when taken" : "when", ...edge, text: edge.label };
    });
  const boxes = nodes.flatMap(({ name: node, type, title, detail, x, y, width, height }): Shape[] => {
    const { visits = 0, state = "unvisited" } = run?.nodes.find((one) => one.name === node) ?? {};
    const failure = type === "end" && detail === "failure" && visits > 0;
    const look = type === "terminal" ? type : failure ? "failed" : state;
    const [left, top] = [x - width / 2, y - height / 2];
    const texts = [
      { classes: `name ${look}`, x, y: detail === "" ? y : y - 7, text: title },
      { classes: `detail ${look}`, x, y: y + 8, text: detail },
      { classes: "visits", x: left + width, y: top, text: visits > 1 ? `×${visits}` : "" },
    ];
    return [
      { shape: "rect", classes: `node ${look}`, x: left, y: top, width, height },
      ...texts.filter(({ text }) => text !== "").map((text): Shape => ({ shape: "text", ...text })),
    ];
  });
  return [...arrows, ...labels, ...boxes];
}

/** The path in words, for those who cannot see the drawing. */
export function pathInWords(name: string, path: readonly ScopePath[]): string {
  const nodes = path.find((scope) => scope.name === name)?.nodes ?? [];
  const visited = nodes.map(({ name: node, visits, state }) => `${node} ×${visits}, ${state}`);
  return `${scopeTitle(name)}: ${visited.join("; ") || "not entered"}`;
}
