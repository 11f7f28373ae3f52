import { layOut } from "../../core/diagram.js";
import { pathInWords, type Shape, scopeTitle, shapesOf, TOO_LARGE } from "../../core/drawing.js";
import type { Digest } from "./digest.js";
import { type Content, html, type Markup } from "./html.js";

export const PATH_KEY = "The path taken is blue, with a count where a node ran more than once. A failure is red.";

/** An arrow's head cannot take its line's colour in every browser, so there is one of each. */
export const ARROWHEADS = html`<svg class="arrowheads" aria-hidden="true">${["edge", "taken"].map(
  (id) => html`<marker id="head-${id}" class="${id}" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8"
    markerHeight="8" markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>`,
)}</svg>`;

function markupOf(one: Shape): Markup {
  const { classes } = one;
  if (one.shape === "path")
    return html`<path class="${classes}" d="${one.line}" marker-end="url(#head-${one.taken ? "taken" : "edge"})"/>`;
  const [x, y] = [one.x.toFixed(1), one.y.toFixed(1)];
  if (one.shape === "text") return html`<text class="${classes}" x="${x}" y="${y}">${one.text}</text>`;
  return html`<rect class="${classes}" x="${x}" y="${y}" width="${one.width.toFixed(1)}" height="${one.height}" rx="7"/>`;
}

/** The recording's last workflow, with the path that it took. The page needs `ARROWHEADS` once. */
export function workflowOf({ workflow }: Digest): Content {
  if (workflow === undefined) return undefined;
  const path = workflow.trail.path();
  const scopes = layOut(workflow.scopes).map((diagram) => {
    const { name, width, height, nodes } = diagram;
    const drawing =
      nodes.length === 0
        ? html`<p class="faint">${TOO_LARGE}</p>`
        : html`<svg viewBox="0 0 ${width} ${height}" width="${width}" role="img"
            aria-label="${pathInWords(name, path)}">${shapesOf(diagram, path).map(markupOf)}</svg>`;
    return html`<div><h3>${name === "" ? workflow.name : scopeTitle(name)}</h3>${drawing}</div>`;
  });
  return html`<div class="workflow panel">${scopes}</div>`;
}
