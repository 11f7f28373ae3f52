import type { Box } from "../../core/geometry.js";
import { workspaceProblems } from "../../robot/reflex/spec.js";
import { rosProblems } from "../../robot/ros/settings.js";
import type { Problem } from "./read-section.js";
import type { Config } from "./schema.js";

function checkBox(where: string, { minMetres, maxMetres }: Box): Problem[] {
  if (minMetres.every((low, axis) => low < (maxMetres[axis] ?? low))) return [];
  return [{ where, message: "has no inside: each of minMetres must be below the same axis of maxMetres." }];
}

/** What no single key can show. */
export function crossCheck(config: Config, _stated: unknown): Problem[] {
  const places = Object.entries(config.places).flatMap(([name, box]) => checkBox(`places.${name}`, box));
  return [
    ...places,
    ...workspaceProblems(config.workspace),
    ...(config.cell.kind === "ros" ? rosProblems(config) : []),
  ];
}
