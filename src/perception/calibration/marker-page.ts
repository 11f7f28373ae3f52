import { MARKER_DOT_RADIUS, MARKER_DOTS, MARKER_FIELD_WIDTH } from "../../core/marker.js";

const MARGIN = 0.05;

/** The marker as an SVG file that prints at this width. */
export function markerPage(widthMillimetres: number): string {
  const side = 1 + 2 * MARGIN;
  const paper = `${(side * widthMillimetres).toFixed(1)}mm`;
  const square = (width: number, fill: string): string =>
    `<rect x="${-width / 2}" y="${-width / 2}" width="${width}" height="${width}" fill="${fill}"/>`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${paper}" height="${paper}" viewBox="${-side / 2} ${-side / 2} ${side} ${side}">`,
    "<title>Pawl's calibration marker</title>",
    square(side, "white"),
    square(1, "black"),
    square(MARKER_FIELD_WIDTH, "white"),
    ...MARKER_DOTS.map(([x, y]) => `<circle cx="${x}" cy="${y}" r="${MARKER_DOT_RADIUS}"/>`),
    "</svg>\n",
  ].join("\n");
}
