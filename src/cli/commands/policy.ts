import { type Command, InvalidArgumentError } from "commander";
import { loadPreset, presetNames } from "../../app/config/presets.js";
import type { Probe } from "../../app/probe/probe.js";
import { counted, printable } from "../../core/words.js";
import { MAX_JOINTS } from "../../robot/description/description.js";
import { addCommand, type CommonFlags, configFrom, EXIT, finish, parseNumber } from "../command.js";
import { addServe } from "../policy-serve.js";

interface ProbeFlags extends CommonFlags {
  readonly policy?: string;
  readonly policyUrl?: string;
  readonly image?: readonly string[];
  readonly joints?: readonly number[];
  readonly prompt?: string;
}

const USUAL_PROMPT = "pick up the red cube";

function list(flags: CommonFlags): void {
  const presets = presetNames().map((name) => {
    const { standIn, images, actions, serve } = loadPreset(name);
    const { space, mode, rateHz } = actions;
    const cameras = [...new Set(Object.values(images).map(({ camera }) => camera))];
    return { name, standIn, cameras, space, mode, rateHz, command: serve.command };
  });
  const width = Math.max(...presets.map(({ name }) => name.length));
  const lines = presets.flatMap(({ name, standIn, cameras, space, mode, rateHz, command }) => {
    const server = standIn ? "a script that the embedded cell serves" : (command?.join(" ") ?? "no start command");
    return [
      `${name.padEnd(width)}  ${mode} ${space} actions at ${rateHz} Hz; sees ${cameras.join(", ")}`,
      `${"".padEnd(width)}  ${server}`,
    ];
  });
  finish(flags, { presets }, lines.join("\n"));
}

function parseJoints(text: string): number[] {
  const joints = text.split(",").map(parseNumber);
  if (joints.length <= MAX_JOINTS && joints.every((value) => Math.abs(value) <= 10)) return joints;
  throw new InvalidArgumentError(`It must be up to ${MAX_JOINTS} values in radians, each from -10 to 10.`);
}

function describe({ policy, prompt, state = {}, pictures, actions, latencyMs, warnings, error }: Probe): string {
  const row = (values: readonly number[]): string => values.map((value) => value.toFixed(3).padStart(9)).join(" ");
  return [
    `policy   ${policy}`,
    `prompt   ${prompt ?? ""}`,
    ...Object.entries(pictures).map(([key, file]) => `picture  ${key}: ${file}`),
    ...Object.entries(state).map(([key, values]) => `state    ${key}: ${values.map((v) => v.toFixed(3)).join(" ")}`),
    ...(actions
      ? [`actions  ${counted(actions.length, "row")} in ${latencyMs} ms, as received`, ...actions.map(row)]
      : []),
    ...warnings.map((warning) => `warning  ${warning}`),
    ...(error ? [`FAIL     ${error.message}`] : []),
  ]
    .map(printable)
    .join("\n");
}

async function probe(flags: ProbeFlags): Promise<void> {
  const { policy, policyUrl, prompt, image: images = [], joints, out } = flags;
  const config = configFrom(flags, { "policy.preset": policy, "policy.url": policyUrl, "policy.prompt": prompt });
  const { probePolicy } = await import("../../app/probe/probe.js");
  const found = await probePolicy(config, { images, joints, out, prompt: USUAL_PROMPT });
  finish(flags, found, describe(found), found.error ? EXIT.notAchieved : EXIT.done);
}

export function addPolicy(program: Command): void {
  const policy = program.command("policy").description("list presets, start a policy's server, or try one");
  addCommand(policy, "list", "show the presets that come with Pawl, and their start commands").action(list);
  addServe(policy);
  addCommand(policy, "probe", "send one observation, and save the pictures as they were sent; moves nothing")
    .option("--policy <preset>", "a preset's name or file")
    .option("--policy-url <url>", "its server; without it, the preset's is started")
    .option(
      "--image <[camera=]file>",
      "the picture for every camera, or for one; may repeat",
      (word, all: string[] = []) => [...all, word],
    )
    .option("--joints <values>", "where the arm is, such as 0,-0.8,1.2,0,0; without it, at the start pose", parseJoints)
    .option("--prompt <text>", `sent word for word; without it, "${USUAL_PROMPT}"`)
    .action(probe);
}
