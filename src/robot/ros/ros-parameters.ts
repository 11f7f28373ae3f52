// The parameters that `--ros-args` gives a node. They are needed before there is a node to ask.
import { messageOf, Refusal } from "../../core/errors.js";
import { readUserText } from "../../core/files.js";
import { BadYaml, readYaml } from "../../core/yaml.js";
import { fullNameOf, type RosArguments } from "./ros-arguments.js";

/** A shared file may hold a whole URDF. */
const MAX_FILE_BYTES = 1024 * 1024;
const MAX_DEPTH = 16;
const BLOCK = "ros__parameters";
export const USE_SIM_TIME = "use_sim_time";

export interface RosParameter {
  /** Dotted. */
  readonly name: string;
  readonly value: unknown;
  /** It was given to this node by name, and not to any node that reads it. */
  readonly addressed: boolean;
}

type Tree = Readonly<Record<string, unknown>>;

const isTree = (value: unknown): value is Tree => typeof value === "object" && value !== null && !Array.isArray(value);

/** Unknown tags pass, since launch marks its lists `!!python/tuple`. No message quotes the text, which may be secret. */
function valueIn(text: string, source: string): unknown {
  try {
    return readYaml(text);
  } catch (error) {
    const where = error instanceof BadYaml ? ` at line ${error.line}` : "";
    throw new Refusal("badConfig", `${source} is not valid YAML${where}: ${messageOf(error)}.`);
  }
}

/** In a pattern, one star stands for one part of a name and two for any number. A bare name fits in any namespace. */
function fits(pattern: string, node: string): boolean {
  const names = node.split("/").filter(Boolean);
  if (pattern === names.at(-1)) return true;
  let reached = [0];
  for (const part of pattern.split("/").filter(Boolean)) {
    reached =
      part === "**"
        ? [...names.keys(), names.length].filter((to) => reached.some((from) => from <= to))
        : reached.filter((at) => at < names.length && (part === "*" || part === names[at])).map((at) => at + 1);
  }
  return reached.includes(names.length);
}

/** Each value that is no map, or that is under the key `last`, with the keys that lead to it. */
function leavesOf(value: unknown, source: string, last?: string, keys: string[] = []): [string[], unknown][] {
  if (!isTree(value) || (last !== undefined && keys.at(-1) === last)) return [[keys, value]];
  if (keys.length > MAX_DEPTH) throw new Refusal("badConfig", `${source} is nested over ${MAX_DEPTH} levels deep.`);
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, source, last, [...keys, key]));
}

const parametersIn = (tree: unknown, source: string, addressed: boolean): RosParameter[] =>
  leavesOf(tree, source).map(([keys, value]) => ({ name: keys.join("."), value, addressed }));

/** Undefined if the file has no block for the node. */
function readFile(file: string, node: string): RosParameter[] | undefined {
  const blocks = leavesOf(valueIn(readUserText(file, MAX_FILE_BYTES), file) ?? {}, file, BLOCK).map(([keys, tree]) => {
    if (keys.at(-1) === BLOCK && keys.length > 1 && isTree(tree ?? {}))
      return { pattern: keys.slice(0, -1).join("/"), tree: tree ?? {} };
    throw new Refusal(
      "badConfig",
      `${file} is not a ROS parameter file: ${keys.join(".") || "its text"} is not inside "NODE: ${BLOCK}:". ` +
        "A cell file goes to --config.",
    );
  });
  const ours = blocks.filter(({ pattern }) => fits(pattern, node));
  if (ours.length === 0) return undefined;
  return ours.flatMap(({ pattern, tree }) => parametersIn(tree, file, !pattern.endsWith("*")));
}

function readAssignment(assignment: string, node: string): RosParameter[] {
  const [, only, name, text] = /^(?:(\w+):)?([^:=]+):=(.*)$/s.exec(assignment) ?? [];
  if (name === undefined || text === undefined)
    throw new Refusal("badUsage", "-p takes name:=value, such as -p limits.speedScale:=0.1.");
  if (only !== undefined && !fits(only, node)) return [];
  return parametersIn({ [name]: valueIn(text, `-p ${name}`) }, `-p ${name}`, only !== undefined);
}

/** In the order given, so that a later one wins. `unread` has the files that say nothing to this node. */
export function parametersFor(
  given: RosArguments,
  nodeName: string,
): { readonly node: string; readonly parameters: RosParameter[]; readonly unread: string[] } {
  const node = fullNameOf(given, nodeName);
  const unread: string[] = [];
  const parameters = given.sources.flatMap((source) => {
    if ("assignment" in source) return readAssignment(source.assignment, node);
    const found = readFile(source.file, node);
    if (found === undefined) unread.push(source.file);
    return found ?? [];
  });
  return { node, parameters, unread };
}

export function usesSimTime(parameters: readonly RosParameter[]): boolean {
  const value = parameters.findLast(({ name }) => name === USE_SIM_TIME)?.value ?? false;
  // ROS reads YAML 1.1, which has more words for these.
  if (/^(true|yes|y|on)$/i.test(String(value))) return true;
  if (/^(false|no|n|off)$/i.test(String(value))) return false;
  throw new Refusal("badConfig", `The ROS parameter ${USE_SIM_TIME} must be true or false.`);
}
