import { Refusal } from "../../../core/errors.js";
import { suggest } from "../../../core/suggest.js";
import type { ControllerHost } from "./controller.js";

type Value = boolean | number | string | readonly string[];

/** An `rcl_interfaces/ParameterValue`. Every number here is a double. */
function valueMessage(value: Value): object {
  if (typeof value === "boolean") return { type: 1, bool_value: value };
  if (typeof value === "number") return { type: 3, double_value: value };
  return typeof value === "string" ? { type: 4, string_value: value } : { type: 9, string_array_value: value };
}

function check(node: string, own: Readonly<Record<string, Value>>, name: string, value: unknown): void {
  const names = Object.keys(own);
  if (!names.includes(name)) {
    const next = names.length > 0 ? suggest(name, names) : "It has none; leave the flag out.";
    throw new Refusal("badUsage", `--param ${name}: ${node} has no such parameter to set. ${next}`);
  }
  const sound = typeof value !== "number" || (value >= 0 && value <= 1000);
  if (typeof value === typeof own[name] && sound) return;
  const kind = typeof own[name] === "number" ? "number from 0 to 1000" : typeof own[name];
  throw new Refusal("badUsage", `--param ${name} must be a ${kind}, such as ${own[name]}.`);
}

/** Lays the user's values over those that can be set, and answers `get_parameters` for these and the fixed ones. */
export function declare<Settable extends Readonly<Record<string, Value>>>(
  { bus, parameters }: ControllerHost,
  node: string,
  settable: Settable,
  fixed: Readonly<Record<string, Value>>,
): Settable {
  for (const [name, value] of Object.entries(parameters)) check(node, settable, name, value);
  const values = { ...settable, ...parameters };
  const all = new Map<string, Value>(Object.entries({ ...fixed, ...(values as Settable) }));
  bus.node.answer<{ names: readonly string[] }>(
    "rcl_interfaces/srv/GetParameters",
    `${node}/get_parameters`,
    // As in rclcpp, one undeclared name empties the whole answer.
    async ({ names }) => ({
      values: names.every((name) => all.has(name)) ? names.map((name) => valueMessage(all.get(name) as Value)) : [],
    }),
  );
  return values;
}
