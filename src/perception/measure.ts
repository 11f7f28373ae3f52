import type { Box, Vec3 } from "../core/geometry.js";
import type { Blob } from "../core/pixels.js";
import { atHeight, backProject, type Pixel, project, rayThrough, type View } from "./view.js";

/** Enough for a percentile, and few enough for the reflex's thread. */
const SAMPLES_PER_SIDE = 32;
/** A thing's centre may rest this far above a drawn place's floor. */
const PLACE_HEIGHT_METRES = 0.08;

function share(values: readonly number[], below: number): number {
  return values.toSorted((a, b) => a - b)[Math.round(below * (values.length - 1))] ?? Number.NaN;
}

function pixelsIn({ left, top, right, bottom }: Blob["box"]): Pixel[] {
  const along = (from: number, to: number): number[] => [
    ...new Set(
      Array.from({ length: SAMPLES_PER_SIDE }, (_, i) => Math.round(from + ((to - from) * i) / (SAMPLES_PER_SIDE - 1))),
    ),
  ];
  return along(top, bottom).flatMap((y) => along(left, right).map((x): Pixel => [x, y]));
}

function pointsByDepth(view: View, pixels: readonly Pixel[]): Vec3[] {
  const { depth, width } = view.frame;
  const points = pixels.flatMap(([x, y]) => {
    const metres = (depth?.data[y * width + x] ?? 0) * (depth?.metresPerUnit ?? 0);
    return metres > 0 && Number.isFinite(metres) ? [backProject(view, [x, y], metres)] : [];
  });
  return 2 * points.length > pixels.length ? points : [];
}

/** The sides of the smallest level rectangle around the points, less strays. */
function footprint(points: readonly Vec3[]): readonly [number, number] {
  const extent = (angle: number): number => {
    const along = points.map(([x, y]) => x * Math.cos(angle) + y * Math.sin(angle));
    return share(along, 0.97) - share(along, 0.03);
  };
  const rectangles = [0, 1, 2, 3, 4, 5].map(
    (i) => [extent((i * Math.PI) / 12), extent(((i + 6) * Math.PI) / 12)] as const,
  );
  return rectangles.reduce((a, b) => (b[0] * b[1] < a[0] * a[1] ? b : a));
}

/** Without depth, the thing is taken to stand on the table and to be as tall as it is wide. */
export function measureObject(
  view: View,
  blob: Blob,
  tableHeight: number,
): { sizeMetres: number; heightMetres: number | undefined } | undefined {
  const pixels = pixelsIn(blob.box).filter(([x, y]) => blob.mask[y * view.frame.width + x] === 1);
  const points = pointsByDepth(view, pixels);
  if (points.length > 0) {
    const heightMetres =
      share(
        points.map(([, , z]) => z),
        0.9,
      ) - tableHeight;
    return { sizeMetres: Math.max(heightMetres, ...footprint(points)), heightMetres };
  }
  const shadow = pixels
    .map((pixel) => atHeight(rayThrough(view, pixel), tableHeight))
    .filter((point) => point !== undefined);
  // A slanted view draws the outline out along the line of sight, but not across it.
  return shadow.length === pixels.length
    ? { sizeMetres: Math.min(...footprint(shadow)), heightMetres: undefined }
    : undefined;
}

/** The largest region along the base's axes whose floor lies wholly within the drawn box, so that none of it is a surprise. */
export function measurePlace(view: View, box: Blob["box"], tableHeight: number): Box | undefined {
  const heights = pointsByDepth(view, pixelsIn(box)).map(([, , z]) => z);
  const floor = heights.length > 0 ? Math.max(tableHeight, share(heights, 0.25)) : tableHeight;
  const corners = [box.left, box.right].flatMap((x) =>
    [box.top, box.bottom].map((y) => atHeight(rayThrough(view, [x, y]), floor)),
  );
  if (!corners.every((corner) => corner !== undefined)) return undefined;
  const within = (point: Vec3): boolean => {
    const [x = Number.NaN, y = Number.NaN] = project(view, point) ?? [];
    return x >= box.left - 0.5 && x <= box.right + 0.5 && y >= box.top - 0.5 && y <= box.bottom + 0.5;
  };
  for (let kept = 1; kept > 0.2; kept -= 0.01) {
    const range = (axis: 0 | 1): [number, number] => {
      const all = corners.map((corner) => corner[axis]);
      const cut = ((1 - kept) * (Math.max(...all) - Math.min(...all))) / 2;
      return [Math.min(...all) + cut, Math.max(...all) - cut];
    };
    const [xs, ys] = [range(0), range(1)];
    if (!xs.every((x) => ys.every((y) => within([x, y, floor])))) continue;
    return { minMetres: [xs[0], ys[0], floor], maxMetres: [xs[1], ys[1], floor + PLACE_HEIGHT_METRES] };
  }
  return undefined;
}
