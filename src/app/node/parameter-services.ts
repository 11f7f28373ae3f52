import type { RosNode } from "../../robot/ros/node.js";
import { USE_SIM_TIME } from "../../robot/ros/ros-parameters.js";
import { isMap } from "../config/fields.js";
import type { Config } from "../config/schema.js";
import { knownPart } from "../config/stored.js";

/** rcl_interfaces's `ParameterType`. */
const TYPES = { unset: 0, bool: 1, double: 3, string: 4, doubles: 8, strings: 9 } as const;
const READ_ONLY = { successful: false, reason: "Pawl reads its parameters once. Change them, and restart it." };
/** rclnodejs encodes each value on the reflex's thread, so a moving arm has no time for more than these. */
const NAMES_WHILE_MOVING = 8;
const MAX_NAMES = 1000;

interface Value {
  readonly type: number;
  readonly [field: `${string}_value`]: unknown;
}

function encode(value: unknown): Value {
  if (typeof value === "boolean") return { type: TYPES.bool, bool_value: value };
  if (typeof value === "number") return { type: TYPES.double, double_value: value };
  if (typeof value === "string") return { type: TYPES.string, string_value: value };
  if (!Array.isArray(value)) return { type: TYPES.unset };
  if (value.every((item) => typeof item === "number")) return { type: TYPES.doubles, double_array_value: value };
  return { type: TYPES.strings, string_array_value: value };
}

/** ROS has no parameter for a list of maps, and its tools cannot read an empty one back. */
function flatten(value: unknown, name: string): [string, unknown][] {
  if (isMap(value))
    return Object.entries(value).flatMap(([key, inner]) => flatten(inner, name ? `${name}.${key}` : key));
  const plain = !Array.isArray(value) || (value.length > 0 && value.every((item) => typeof item !== "object"));
  return plain ? [[name, value]] : [];
}

function isListed(name: string, prefixes: readonly string[], depth: number): boolean {
  const near = (rest: string): boolean => depth === 0 || rest.split(".").length <= depth;
  if (prefixes.length === 0) return near(name);
  return prefixes.some(
    (start) => name === start || (name.startsWith(`${start}.`) && near(name.slice(start.length + 1))),
  );
}

/** Shows the config in force, less its secrets, as read-only parameters. */
export function serveParameters(node: RosNode, config: Config, moving: () => boolean): void {
  const values = new Map([[USE_SIM_TIME, config.ros.useSimTime || node.useSimTime], ...flatten(knownPart(config), "")]);
  const serve = <Request>(type: string, name: string, answer: (request: Request) => object): void =>
    node.answer<Request>(`rcl_interfaces/srv/${type}`, `~/${name}`, async (request) => answer(request));
  // An empty answer is how a node says that it cannot give these.
  const few = <T>(asked: readonly T[]): readonly T[] =>
    asked.length > (moving() ? NAMES_WHILE_MOVING : MAX_NAMES) ? [] : asked;
  const typeOf = (name: string): number => encode(values.get(name)).type;
  type Names = { readonly names: readonly string[] };

  serve<{ prefixes: string[]; depth: bigint }>("ListParameters", "list_parameters", ({ prefixes, depth }) => {
    const names = few([...values.keys()].filter((name) => isListed(name, prefixes, Number(depth))));
    return { result: { names, prefixes: [...new Set(names.flatMap((name) => /^.+(?=\.)/.exec(name) ?? []))] } };
  });
  serve<Names>("GetParameters", "get_parameters", ({ names }) => ({
    values: few(names).map((name) => encode(values.get(name))),
  }));
  serve<Names>("GetParameterTypes", "get_parameter_types", ({ names }) => ({ types: few(names).map(typeOf) }));
  serve<Names>("DescribeParameters", "describe_parameters", ({ names }) => ({
    descriptors: few(names).map((name) => ({ name, type: typeOf(name), read_only: true })),
  }));
  serve<{ parameters: unknown[] }>("SetParameters", "set_parameters", ({ parameters }) => ({
    results: few(parameters).map(() => READ_ONLY),
  }));
  serve("SetParametersAtomically", "set_parameters_atomically", () => ({ result: READ_ONLY }));
}
