import type { Vec3 } from "../../core/geometry.js";
import type { PixelBox } from "../../core/vision.js";
import { pixelsPerMetre, project, type View } from "../../perception/view.js";

/** The hand, a thing in it and what that is put on. */
const SIDE_METRES = 0.28;
const MIN_PIXELS = 16;

/** A square of the picture around the point, moved in from the edges. Undefined if the point is out of sight. */
export function actionBox(view: View, point: Vec3): PixelBox | undefined {
  const { width, height } = view.frame;
  const [x = -1, y = -1] = project(view, point) ?? [];
  if (!(x >= 0 && y >= 0 && x < width && y < height)) return undefined;
  const side = Math.min(Math.max(Math.round(SIDE_METRES * pixelsPerMetre(view, point)), MIN_PIXELS), width, height);
  const first = (centre: number, whole: number): number =>
    Math.min(Math.max(Math.round(centre - side / 2), 0), whole - side);
  const [left, top] = [first(x, width), first(y, height)];
  return { left, top, right: left + side - 1, bottom: top + side - 1 };
}
