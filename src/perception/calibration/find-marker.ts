import { MARKER_CORNERS, MARKER_DOTS } from "../../core/marker.js";
import { boxOf, regionsOf, type Size } from "../pixels/regions.js";
import { type Pixel, pixelDistance } from "../view.js";
import { solveLinear } from "./least-squares.js";

/** The light is unknown, so each of these grey levels is tried as the one between paper and ink. */
const LEVELS = [128, 96, 160, 64, 192, 40];
const MIN_DOT_PIXELS = 4;
/** Of the distance between neighbours: how far a dot may be from its place in the grid. */
const MAX_STRAY = 0.25;

/** Weighted by darkness, which finds it to a small part of a pixel. */
function centreOf(dot: Int32Array, grey: Uint8Array, size: Size): Pixel {
  const { width } = size;
  const grown = (pixels: Iterable<number>): Set<number> =>
    new Set([...pixels].flatMap((at) => [at, at - 1, at + 1, at - width, at + width]));
  const blurred = grown(dot);
  const around = [...grown(blurred)].filter((at) => !blurred.has(at)).map((at) => grey[at] ?? 0);
  const paper = around.sort((a, b) => a - b)[around.length >> 1] ?? 0;
  let [sumX, sumY, sum] = [0, 0, 0];
  for (const at of blurred) {
    const ink = Math.max(paper - (grey[at] ?? paper), 0);
    sumX += ink * (at % width);
    sumY += ink * Math.floor(at / width);
    sum += ink;
  }
  return [sumX / sum, sumY / sum];
}

/** The dark patches within each light region, where there are as many as the marker has. */
function fieldsAt(level: number, grey: Uint8Array, size: Size): Int32Array[][] {
  const owner = new Int32Array(grey.length);
  const light = grey.map((value) => Number(value >= level));
  for (const [label, region] of regionsOf(light, size).entries()) for (const at of region) owner[at] = label;
  const fields = new Map<number | undefined, Int32Array[]>();
  const dark = light.map((value) => 1 - value);
  for (const patch of regionsOf(dark, size)) {
    const { left, top, right, bottom } = boxOf(patch, size);
    const inside = left > 1 && top > 1 && right < size.width - 2 && bottom < size.height - 2;
    if (!inside || patch.length < MIN_DOT_PIXELS) continue;
    // A patch's first pixel is in its top row, so what lies above that surrounds it.
    const field = owner[(patch[0] as number) - size.width];
    if (!fields.get(field)?.push(patch)) fields.set(field, [patch]);
  }
  return [...fields.values()].flatMap((patches) => {
    const typical = patches.sort((a, b) => b.length - a.length)[MARKER_DOTS.length >> 1]?.length ?? 0;
    const dots = patches.filter(({ length }) => length > typical / 4 && length < typical * 4);
    return dots.length === MARKER_DOTS.length ? [dots] : [];
  });
}

/** The four that span the largest area, clockwise in the picture. */
function outermost(points: readonly Pixel[]): Pixel[] {
  let best = { area: 0, corners: [] as Pixel[] };
  for (const a of points) {
    for (const c of points) {
      const side = ([x, y]: Pixel): number => (c[0] - a[0]) * (y - a[1]) - (c[1] - a[1]) * (x - a[0]);
      const sorted = points.toSorted((p, q) => side(p) - side(q));
      const [b = a, d = a] = [sorted[0], sorted.at(-1)];
      if (side(d) - side(b) > best.area) best = { area: side(d) - side(b), corners: [a, b, c, d] };
    }
  }
  return best.corners;
}

/** The homography that takes the marker's corner dots to these. */
function perspective(corners: readonly Pixel[]): (dot: Pixel) => Pixel {
  const rows = MARKER_CORNERS.flatMap(([x, y], i) => {
    const [u, v] = corners[i] ?? [0, 0];
    return [
      [x, y, 1, 0, 0, 0, -u * x, -u * y],
      [0, 0, 0, x, y, 1, -v * x, -v * y],
    ];
  });
  const [a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0] = solveLinear(rows, corners.flat());
  return ([x, y]) => [(a * x + b * y + c) / (g * x + h * y + 1), (d * x + e * y + f) / (g * x + h * y + 1)];
}

function inOrder(points: readonly Pixel[]): Pixel[] | undefined {
  const corners = outermost(points);
  for (let turn = 0; turn < corners.length; turn++) {
    const expected = MARKER_DOTS.map(perspective([...corners.slice(turn), ...corners.slice(0, turn)]));
    const dots = expected.flatMap((place) => {
      const pitch = Math.min(...expected.map((other) => (other === place ? Infinity : pixelDistance(other, place))));
      return points.filter((point) => pixelDistance(point, place) < MAX_STRAY * pitch).slice(0, 1);
    });
    if (dots.length === MARKER_DOTS.length) return dots;
  }
  return undefined;
}

/** In packed RGB, the dots in the order of `MARKER_DOTS`. Undefined unless exactly one marker is seen whole. */
export function findMarker(rgb: Uint8Array, size: Size): Pixel[] | undefined {
  const grey = new Uint8Array(size.width * size.height);
  for (let at = 0; at < grey.length; at++)
    grey[at] = ((rgb[3 * at] as number) + 2 * (rgb[3 * at + 1] as number) + (rgb[3 * at + 2] as number)) >> 2;
  for (const level of LEVELS) {
    const markers = fieldsAt(level, grey, size)
      .map((dots) => inOrder(dots.map((dot) => centreOf(dot, grey, size))))
      .filter((dots) => dots !== undefined);
    if (markers.length > 0) return markers.length === 1 ? markers[0] : undefined;
  }
  return undefined;
}
