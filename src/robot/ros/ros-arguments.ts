import { Refusal } from "../../core/errors.js";

/** `-p name:=value`, or `--params-file FILE`. */
export type ParameterSource = { readonly assignment: string } | { readonly file: string };

/** A command line, by who reads each part of it. */
export interface RosArguments {
  /** All that is outside `--ros-args … [--]`. */
  readonly own: readonly string[];
  /** For rcl, which checks them. */
  readonly withoutParameters: readonly string[];
  readonly sources: readonly ParameterSource[];
  readonly remappings: readonly string[];
}

export function readRosArguments(words: readonly string[]): RosArguments {
  const [own, withoutParameters, remappings]: [string[], string[], string[]] = [[], [], []];
  const sources: ParameterSource[] = [];
  let inside = false;
  for (let at = 0; at < words.length; at++) {
    const [word = "", value] = words.slice(at, at + 2);
    if (!inside && word !== "--ros-args") {
      own.push(word);
    } else if (["-p", "--param", "--params-file"].includes(word)) {
      if (value === undefined) throw new Refusal("badUsage", `${word} needs a value after it.`);
      sources.push(word === "--params-file" ? { file: value } : { assignment: value });
      at++;
    } else {
      if (["-r", "--remap"].includes(word) && value !== undefined) remappings.push(value);
      withoutParameters.push(word);
      inside = word !== "--";
    }
  }
  return { own, withoutParameters, sources, remappings };
}

/** What rcl will call a node that asks for `name`, with its namespace. The first rule that fits is the one used. */
export function fullNameOf({ remappings }: RosArguments, name: string): string {
  const replacement = (node: string, targets: readonly string[]): string | undefined =>
    remappings
      .map((rule) => /^(?:(\w+):)?(\w+):=(.*)$/.exec(rule) ?? [])
      .find(([, only = node, target = ""]) => only === node && targets.includes(target))?.[3];
  const renamed = replacement(name, ["__node", "__name"]) ?? name;
  return `${(replacement(renamed, ["__ns"]) ?? "").replace(/\/$/, "")}/${renamed}`;
}
