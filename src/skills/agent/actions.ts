import type { ActionAdapter, AgentCell, CommandLayout, Goal } from "../../core/agent.js";
import { type Box, type Pose, scale, type Vec3 } from "../../core/geometry.js";
import { rounded, toolOf, valueNames } from "./layout.js";

/** Two decimals pass, as in 0.71. A rotation that was guessed does not. */
const QUATERNION_TOLERANCE = 0.01;
const SMALLER_UNITS = [
  ["centimetres", 100],
  ["millimetres", 1000],
] as const;
/** No arm that Pawl drives reaches this far, so it is no near miss. */
const FAR_METRES = 3;
/** The guard slides along the table, so a goal that only grazes it still arrives. */
const GRAZE_METRES = 0.002;

const list = (values: readonly number[]): string => `[${rounded(values).join(", ")}]`;
const inside = ({ minMetres, maxMetres }: Box, point: Vec3): boolean =>
  point.every((value, i) => value >= (minMetres[i] as number) && value <= (maxMetres[i] as number));

/** Decodes absolute poses or joint positions, and a binary gripper. */
export class AbsoluteActions implements ActionAdapter {
  constructor(
    private readonly cell: AgentCell,
    private readonly layout: CommandLayout,
  ) {}

  decode({ values }: Readonly<Record<string, unknown>>): Goal | string {
    const names = valueNames(this.layout, this.cell.arm.ranges);
    if (!Array.isArray(values) || values.length !== names.length) {
      const given = Array.isArray(values) ? `has ${values.length}` : "is missing";
      return `"values" must have ${names.length} numbers, [${names.join(", ")}], and ${given}`;
    }
    if (!values.every(Number.isFinite)) return 'each of "values" must be a finite number';
    const { open, closed } = this.layout.gripper;
    const [target, fingers]: [number[], number] = [values.slice(0, -1), values.at(-1)];
    if (fingers !== open && fingers !== closed)
      return `the gripper must be exactly ${open} (open) or ${closed} (closed), not ${fingers}`;
    const gripper = fingers === open ? "open" : "closed";
    if (this.layout.space === "joints") return this.#jointProblem(target) ?? { joints: target, gripper };
    const tool = this.#tool(target);
    return typeof tool === "string" ? tool : { tool, gripper };
  }

  #jointProblem(joints: readonly number[]): string | undefined {
    for (const [i, { name, lower, upper }] of this.cell.arm.ranges.entries()) {
      const value = joints[i] as number;
      if (value >= lower && value <= upper) continue;
      const hint = Math.abs(value) > 2 * Math.PI ? ". That looks like degrees: give radians" : "";
      return `${name} cannot go to ${value}: its range is ${list([lower, upper])}${hint}`;
    }
    return undefined;
  }

  #tool(values: readonly number[]): Pose | string {
    const { workspace, toolRadiusMetres } = this.cell;
    const position = values.slice(0, 3) as unknown as Vec3;
    const length = Math.hypot(...values.slice(3));
    if (Math.abs(length - 1) > QUATERNION_TOLERANCE)
      return `the quaternion ${list(values.slice(3))} has length ${rounded([length])}, and must have length 1`;
    const [unit] = SMALLER_UNITS.find(([, factor]) => inside(workspace, scale(position, 1 / factor))) ?? [];
    if (unit && Math.hypot(...position) > FAR_METRES)
      return `the position ${list(position)} looks like ${unit}: give metres`;

    const tool = toolOf(this.layout, values);
    const lowest = workspace.tableHeightMetres + toolRadiusMetres;
    const [z, least] = rounded([tool.position[2], lowest]);
    if (tool.position[2] < lowest - GRAZE_METRES)
      return `the fingers would go below the table: the grasp point would be at z = ${z}, and its lowest is ${least}`;
    if (inside(workspace, tool.position)) return tool;
    const bounds = `${list(workspace.minMetres)} to ${list(workspace.maxMetres)}`;
    return `the grasp point would be at ${list(tool.position)}, outside the workspace of ${bounds}`;
  }
}
