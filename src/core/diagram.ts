import { Graph, layout } from "@dagrejs/dagre";
import type { Diagram } from "./drawing.js";
import { edgeKey } from "./trail.js";
import type { ScopeOutline } from "./workflow.js";

/** Laying out takes more than linear time, and nobody can read a larger drawing. */
const MOST = { nodes: 80, edges: 160, letters: 28, drawn: 600 } as const;
/** In pixels, for the monospaced type that both pages use. */
const SIZE = { name: 7.3, small: 6.1, padding: 20, node: 38, terminal: 20, label: 13 } as const;

function short(text: string): string {
  const letters = [...text];
  return letters.length > MOST.letters ? `${letters.slice(0, MOST.letters - 1).join("")}…` : text;
}

function draw({ name, nodes, edges }: ScopeOutline): Diagram {
  const graph = new Graph().setGraph({ nodesep: 18, ranksep: 22, edgesep: 14, marginx: 14, marginy: 10 });
  const ends = new Set(edges.flatMap(({ from, to }) => [from, to]));
  const terminals = ["START", "END"].filter((end) => ends.has(end) && !nodes.some((node) => node.name === end));
  // Numbered, since the library keeps nodes as an object's keys and a graph's names are anybody's.
  const boxes = [...terminals.map((end) => ({ name: end, type: "terminal" as const, detail: "" })), ...nodes].map(
    (node, index) => {
      const [title, detail] = [short(node.name), short(node.detail)];
      const width = Math.max(title.length * SIZE.name, detail.length * SIZE.small) + SIZE.padding;
      const height = node.type === "terminal" ? SIZE.terminal : SIZE.node;
      graph.setNode(`n${index}`, { width, height });
      return { id: `n${index}`, name: node.name, type: node.type, title, detail, width, height };
    },
  );
  const ids = new Map(boxes.map((box) => [box.name, box.id]));
  const arrows = new Map<string, { from: string; to: string; v: string; w: string; whens: string[] }>();
  for (const { from, to, when } of edges) {
    const [v, w] = [ids.get(from), ids.get(to)];
    if (v === undefined || w === undefined) continue;
    const arrow = arrows.get(edgeKey(from, to)) ?? { from, to, v, w, whens: [] };
    if (when !== undefined) arrow.whens.push(when);
    arrows.set(edgeKey(from, to), arrow);
  }
  const labelled = [...arrows.values()].map(({ whens, ...arrow }) => ({ ...arrow, label: short(whens.join(", ")) }));
  for (const { v, w, label } of labelled)
    graph.setEdge(v, w, label === "" ? {} : { width: label.length * SIZE.small, height: SIZE.label, labelpos: "c" });
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    name,
    width: Math.ceil(width),
    height: Math.ceil(height),
    nodes: boxes.map(({ id, ...box }) => ({ ...box, x: graph.node(id).x, y: graph.node(id).y })),
    edges: labelled.map(({ v, w, ...arrow }) => {
      const { points, x = 0, y = 0 } = graph.edge(v, w) as { points: Point[]; x?: number; y?: number };
      return { ...arrow, line: curveThrough(points), x, y };
    }),
  };
}

interface Point {
  readonly x: number;
  readonly y: number;
}

/** An SVG path that rounds each corner. */
function curveThrough(points: readonly Point[]): string {
  const at = ({ x, y }: Point): string => `${x.toFixed(1)} ${y.toFixed(1)}`;
  const steps = points.map((point, i) => {
    const next = points[i + 1];
    if (i === 0 || next === undefined) return `${i === 0 ? "M" : "L"}${at(point)}`;
    return `Q${at(point)} ${at({ x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 })}`;
  });
  return steps.join("");
}

/** A drawing of each scope. One that is too large has no nodes. It may take seconds. */
export function layOut(scopes: readonly ScopeOutline[]): Diagram[] {
  let drawn = 0;
  return scopes.map((scope) => {
    const { name, nodes, edges } = scope;
    if (nodes.length > MOST.nodes || edges.length > MOST.edges || drawn + nodes.length > MOST.drawn)
      return { name, width: 0, height: 0, nodes: [], edges: [] };
    drawn += nodes.length;
    return draw(scope);
  });
}
