import { Jaw } from "../grippers/jaw.js";
import type { Scale } from "./device.js";
import type { SerialCellSettings } from "./settings.js";

/** Undefined until both ends are known. */
export function scaleOf(
  open: number | undefined,
  closed: number | undefined,
  shape: SerialCellSettings["gripper"],
): Scale | undefined {
  if (open === undefined || closed === undefined || open === closed) return undefined;
  const jaw = new Jaw(shape);
  return {
    openingAt: (position) => jaw.openingAt((position - closed) / (open - closed)),
    positionFor: (metres) => Math.round(closed + jaw.shareFor(metres) * (open - closed)),
  };
}
