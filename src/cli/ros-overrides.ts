import { inspectConfig, type Override } from "../app/config/load.js";
import { schema } from "../app/config/schema.js";
import { Refusal } from "../core/errors.js";
import { suggest } from "../core/suggest.js";
import { readRosArguments } from "../robot/ros/ros-arguments.js";
import { parametersFor, USE_SIM_TIME, usesSimTime } from "../robot/ros/ros-parameters.js";

/** ROS's own, which tools hand to any node. */
const NOT_CONFIG = [USE_SIM_TIME, "qos_overrides", "start_type_description_service"];

/**
 * The ROS parameters on a command line, as config keys. Those meant for every node may be another node's, so only a
 * stranger that was given to Pawl by name is refused.
 */
export function rosOverrides(
  words: readonly string[],
  file: string | undefined,
  flags: readonly Override[],
  warn: (text: string) => void,
): Override[] {
  const given = readRosArguments(words);
  if (given.sources.length === 0) return [];
  const { nodeName } = inspectConfig(file, flags).config.ros;
  const { node, parameters, unread } = parametersFor(given, String(nodeName));
  for (const name of unread) warn(`${name} has no parameters for ${node}. Head them "${node}:" or "/**:".`);
  const keys = parameters.flatMap(({ name, value, addressed }): Override[] => {
    const [section = ""] = name.split(".");
    if (NOT_CONFIG.includes(section)) return [];
    if (name === "ros.nodeName" && value !== nodeName && `/${value}` !== node.slice(node.lastIndexOf("/")))
      throw new Refusal("badConfig", "A parameter cannot name its own node. Use -r __node:=NAME for ros.nodeName.");
    if (Object.hasOwn(schema, section) && (addressed || name !== section)) {
      if (value === null)
        throw new Refusal("badConfig", `The ROS parameter ${name} has no value. Give one, or remove it.`);
      return [[name, value]];
    }
    const problem = `The ROS parameter ${name} is not a key of the cell file.`;
    if (addressed) throw new Refusal("badConfig", `${problem} ${suggest(section, Object.keys(schema))}`);
    warn(`${problem} It is ignored.`);
    return [];
  });
  // A shadow has another name, and so would not find this for itself.
  return usesSimTime(parameters) ? [...keys, ["ros.useSimTime", true]] : keys;
}
