import { Refusal } from "../core/errors.js";
import type { Vec3 } from "../core/geometry.js";
import { across, type Scene, type SceneName } from "./scenes.js";

/** `familiar` and `shifted` part the layouts of `any` by where the task's cubes are. */
export const LAYOUTS = ["any", "familiar", "shifted"] as const;
export type Layout = (typeof LAYOUTS)[number];

/** The table under the hand at its start pose, and how far from it a familiar cube lies at most. */
const FAMILIAR = { centre: [0.42, 0, 0] as Vec3, metres: 0.12 };

/** The other scenes' cubes do not fit in the familiar area. */
const SCENES: readonly SceneName[] = ["sort", "stack"];

export function checkLayout(layout: Layout, scene: SceneName): void {
  if (layout === "any" || SCENES.includes(scene)) return;
  throw new Refusal(
    "badConfig",
    `The scene ${scene} has no ${layout} layout. Use ${SCENES.join(" or ")}, or leave it out.`,
  );
}

export const laidOut =
  (layout: Layout) =>
  ({ goal, cubes }: Scene): boolean =>
    layout === "any" ||
    cubes
      .filter(({ name }) => goal.some(({ subject, target }) => name === subject || name === target))
      .every(({ position }) => across(position, FAMILIAR.centre) <= FAMILIAR.metres === (layout === "familiar"));
