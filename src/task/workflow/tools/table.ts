import type { Inputs, Tool, Tools } from "../../../core/workflow.js";
import { AGENT } from "./agent.js";
import type { Definition, ToolSpec } from "./define.js";
import { GEOMETRY } from "./geometry.js";
import { MOVING } from "./moving.js";
import type { ToolParts } from "./parts.js";
import { SEEING } from "./seeing.js";
import { SENSING } from "./sensing.js";
import { STEERING } from "./steering.js";
import { TURN } from "./turn.js";
import { VLM } from "./vlm.js";

export type { ToolSpec };

/** In `policy.run`, it means whichever policy the cell has. */
export const OWN_POLICY = "policy";

const DEFINITIONS: ReadonlyMap<string, Definition> = new Map(
  Object.entries({
    [`${OWN_POLICY}.run`]: TURN,
    ...SENSING,
    ...MOVING,
    ...VLM,
    ...SEEING,
    ...GEOMETRY,
    ...STEERING,
    ...AGENT,
  }),
);

export const TOOL_TABLE: ReadonlyMap<string, ToolSpec> = DEFINITIONS;

const withPolicies = (policies: readonly string[]): ReadonlyMap<string, Definition> =>
  new Map([...DEFINITIONS, ...policies.map((policy) => [`${policy}.run`, TURN] as const)]);

/** The table, with a turn under each of these names too. */
export const toolSignatures = (...policies: readonly string[]): ReadonlyMap<string, ToolSpec> => withPolicies(policies);

/** Without a cell, any `<policy>.run` may be its policy's. */
export const describeTool = (name: string): ToolSpec | undefined =>
  DEFINITIONS.get(name) ?? (/.\.run$/.test(name) ? TURN : undefined);

const NOT_PROVIDED: readonly (readonly [RegExp, string])[] = [
  [/^sim\./, "It reads the simulator's truth or passes the guard by. Use gate.verify and policy.run."],
  [/^curobo\.|^geometry\.build_world_config$/, "Pawl has no motion planner. Use robot.go_to_pose, or pawl.place."],
  [/^geometry\.(top_down_grasp_candidates|select_top_down_grasp)$/, "It feeds a motion planner. Use pawl.grasp."],
  [/^geometry\.front_grasp_from_obb$/, "Pawl's geometric grasps are from above. Leave handles to the policy."],
  [/^geometry\.exclude_robot_points$/, "It knows one arm's shape. pawl.find leaves the cell's own arm out."],
  [/^sam3\.(segment_(text|point)|tracker_\w+)$/, "The segmenter takes a box. Use sam3.segment_box, or pawl.find."],
  [/^(molmo|gemini-er)\./, "The cell file chooses the models. Use vlm.query or grounding-dino.detect."],
];

/** For a tool of GaP's that Pawl leaves out: why, and what to use. */
export const whyNotProvided = (name: string): string | undefined =>
  NOT_PROVIDED.find(([pattern]) => pattern.test(name))?.[1];

export interface CellTools {
  readonly tools: Tools;
  /** Why this cell cannot serve a call with these inputs, of which any may be left out. It moves nothing. */
  lacks(name: string, inputs?: Inputs): string | undefined;
}

/** `policies` are the names that the cell's policy goes by. */
export function bindTools(parts: ToolParts, policies: readonly string[]): CellTools {
  const definitions = withPolicies(policies);
  const bind = ({ moves, required, optional, run }: Definition): Tool => ({
    moves,
    required,
    optional,
    run: (inputs, call) => run(parts, inputs, call),
  });
  return {
    tools: new Map([...definitions].map(([name, definition]) => [name, bind(definition)])),
    lacks(name, inputs = {}) {
      const definition = definitions.get(name);
      if (definition !== undefined) return definition.lacks(parts, inputs);
      if (describeTool(name) === undefined) return whyNotProvided(name);
      return `${name} is not this cell's policy. Write ${OWN_POLICY}.run, or choose that preset with --policy.`;
    },
  };
}
