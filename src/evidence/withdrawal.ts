import { add, distance } from "../core/geometry.js";
import type { Shot } from "../perception/view.js";
import type { EvidenceSettings, Subject } from "./look.js";

/** A slide is looked at eagerly for this long after the hand withdraws, and otherwise only this often. */
export const SLIDE_SECONDS = 1.5;

/** Whether the hand has just left where the handle should be; with no drawer, whether it has just risen. */
export function justWithdrew(
  { drawer, effect }: Subject,
  views: readonly Shot[],
  { withdrawMetres }: EvidenceSettings,
): boolean {
  const end = drawer && (effect.kind === "open" ? add(drawer.closedAt, drawer.travel) : drawer.closedAt);
  const from = (views.at(-1)?.frame.observedAt ?? 0) - SLIDE_SECONDS;
  const gaps = views
    .filter(({ frame }) => frame.observedAt >= from)
    .map(({ tool: { position } }) => (end ? distance(position, end) : position[2]));
  return (gaps.at(-1) ?? 0) - Math.min(...gaps) >= withdrawMetres / 2;
}
