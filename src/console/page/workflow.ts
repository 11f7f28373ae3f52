import { pathInWords, type Shape, scopeTitle, shapesOf, TOO_LARGE } from "../../core/drawing.js";
import type { ScopePath } from "../../core/trail.js";
import type { DrawnWorkflow } from "../protocol.js";
import { byId, make, write } from "./dom.js";

function svg(
  tag: string,
  attributes: Readonly<Record<string, string | number>>,
  ...children: readonly (Node | string)[]
): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

function elementOf(one: Shape): SVGElement {
  const { classes } = one;
  if (one.shape === "path")
    return svg("path", { class: classes, d: one.line, "marker-end": `url(#head-${one.taken ? "taken" : "edge"})` });
  const { x, y } = one;
  if (one.shape === "text") return svg("text", { class: classes, x, y }, one.text);
  return svg("rect", { class: classes, x, y, width: one.width, height: one.height, rx: 7 });
}

/** The graph of the workflow in hand, or else the last, with the path so far. */
export class WorkflowView {
  #workflow: DrawnWorkflow | undefined;

  set(workflow: DrawnWorkflow | undefined): void {
    this.#workflow = workflow;
    byId("workflow-panel").hidden = workflow === undefined;
    write(byId("workflow-name"), workflow?.name ?? "");
    this.mark(workflow?.path ?? []);
  }

  mark(path: readonly ScopePath[]): void {
    const scopes = (this.#workflow?.scopes ?? []).map((diagram) => {
      const { name, width, height, nodes } = diagram;
      const attributes = {
        viewBox: `0 0 ${width} ${height}`,
        width,
        role: "img",
        "aria-label": pathInWords(name, path),
      };
      const drawing =
        nodes.length === 0
          ? make("p", { class: "quiet" }, TOO_LARGE)
          : svg("svg", attributes, ...shapesOf(diagram, path).map(elementOf));
      return make("div", {}, make("h3", { class: "quiet" }, scopeTitle(name)), drawing);
    });
    byId("workflow").replaceChildren(...scopes);
  }
}
