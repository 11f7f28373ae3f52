// Boxes as they are seen from above.
import { type Box, subtract, type Vec3 } from "../../core/geometry.js";
import type { OrientedBox } from "../../core/grounding.js";

export const isOver = ({ minMetres: low, maxMetres: high }: Box, point: Vec3, margin = 0): boolean =>
  point[0] >= low[0] - margin &&
  point[0] <= high[0] + margin &&
  point[1] >= low[1] - margin &&
  point[1] <= high[1] + margin;

export function isOverSolid({ centre, yaw, halfMetres }: OrientedBox, point: Vec3, margin = 0): boolean {
  const [x, y] = subtract(point, centre);
  const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
  return Math.abs(x * cos + y * sin) <= halfMetres[0] + margin && Math.abs(y * cos - x * sin) <= halfMetres[1] + margin;
}

export const grown = ({ minMetres: low, maxMetres: high }: Box, margin: number): Box => ({
  minMetres: [low[0] - margin, low[1] - margin, low[2] - margin],
  maxMetres: [high[0] + margin, high[1] + margin, high[2] + margin],
});

export const longestSide = ({ halfMetres }: OrientedBox): number => 2 * Math.max(...halfMetres);
