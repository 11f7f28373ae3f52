import type { Command } from "commander";
import { Refusal } from "../../core/errors.js";
import { suggest } from "../../core/suggest.js";
import { type Description, readDescription } from "../../robot/description/description.js";
import { type Kinematics, loadAddon } from "../../robot/reflex/addon.js";
import { addCommand, type CommonFlags, EXIT, finish } from "../command.js";

interface Flags extends CommonFlags {
  readonly tip: string;
  readonly root?: string;
  readonly joints?: string;
}

function parseJoints(text: string, names: readonly string[]): number[] {
  const values = new Map<string, number>();
  for (const pair of text.split(",").filter((part) => part.trim() !== "")) {
    const [name = "", value = "", ...rest] = pair.split("=").map((part) => part.trim());
    if (value === "" || rest.length > 0 || !Number.isFinite(Number(value))) {
      throw new Refusal("badUsage", `--joints cannot use "${pair}". Write name=number, such as ${names[0]}=0.1.`);
    }
    if (!names.includes(name)) {
      throw new Refusal("unknownJoint", `The chain has no joint "${name}". ${suggest(name, names)}`);
    }
    if (values.has(name)) throw new Refusal("badUsage", `--joints names ${name} twice. Keep one.`);
    values.set(name, Number(value));
  }
  return names.map((name) => values.get(name) ?? 0);
}

function format({ rootLink, tipLink, joints }: Description, q: readonly number[], found: Kinematics): string {
  const width = Math.max(...joints.map((joint) => joint.name.length), "rotation wxyz".length);
  const cell = (value: number | string): string =>
    (typeof value === "string" ? value : Number.isFinite(value) ? value.toFixed(4) : "none").padStart(10);
  const line = (label: string, cells: readonly (number | string)[]): string =>
    label.padEnd(width) + cells.map(cell).join("");
  const { w, x, y, z } = found.rotation;
  return [
    `${rootLink} to ${tipLink}, in metres, radians, seconds and newton metres`,
    "",
    line("joint", ["value", "lower", "upper", "speed", "gravity"]),
    ...joints.map((joint, index) =>
      line(joint.name, [q[index] ?? 0, joint.lower, joint.upper, joint.maxVelocity, found.gravity[index] ?? 0]),
    ),
    "",
    line("position", found.position),
    line("rotation wxyz", [w, x, y, z]),
    "",
    ...found.jacobian.map((row, index) => line(`jacobian ${index < 3 ? "v" : "w"}${"xyz"[index % 3]}`, row)),
  ].join("\n");
}

export function addDescribe(program: Command): void {
  addCommand(program, "describe", "show a URDF's chain as Pawl reads it; moves nothing")
    .argument("<urdf>")
    .requiredOption("--tip <link>", "the link that ends the arm")
    .option("--root <link>", "the link of the base frame (default: the URDF's root)")
    .option("--joints <values>", "such as a=0.1,b=-2; the rest are zero")
    .action((file: string, flags: Flags) => {
      const description = readDescription(file, { tipLink: flags.tip, rootLink: flags.root });
      const joints = description.joints.map((joint) => joint.name);
      const q = parseJoints(flags.joints ?? "", joints);
      const found = loadAddon().kinematics(description, q);
      const document = { root: description.rootLink, tip: description.tipLink, joints, q, ...found };
      finish(flags, document, format(description, q, found), EXIT.done);
    });
}
