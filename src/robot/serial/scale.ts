import { clamp } from "../../core/geometry.js";
import type { Scale } from "./device.js";

export function scaleOf(open: number | undefined, closed: number | undefined, strokeMetres: number): Scale | undefined {
  if (open === undefined || closed === undefined || open === closed) return undefined;
  return {
    openingAt: (position) => clamp((position - closed) / (open - closed), 0, 1) * strokeMetres,
    positionFor: (metres) => Math.round(closed + clamp(metres / strokeMetres, 0, 1) * (open - closed)),
  };
}
