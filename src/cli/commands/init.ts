import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import type { Command } from "commander";
import { blanksIn, yamlOf } from "../../app/init/draft.js";
import { draftCell } from "../../app/init/survey.js";
import { messageOf, Refusal } from "../../core/errors.js";
import { readUserText } from "../../core/files.js";
import { printable } from "../../core/words.js";
import { MAX_URDF_BYTES } from "../../robot/description/urdf.js";
import { openRosNode } from "../../robot/ros/rclnodejs.js";
import { addCommand, type CommonFlags, finish } from "../command.js";

const LISTEN_SECONDS = 1;
const HEADING = [
  "Written by `pawl init` from the ROS graph. Replace each FILL IN, then run `pawl doctor`.",
  "Positions are in metres, in the frame of robot.rootLink. docs/configuration.md lists every key.",
];

interface InitFlags extends CommonFlags {
  readonly urdf?: string;
  readonly tip?: string;
}

function save(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx" });
  } catch (error) {
    throw new Refusal("badFile", `Cannot write ${file}: ${messageOf(error)}. Name another file.`);
  }
}

export function addInit(program: Command): void {
  addCommand(program, "init", "write a commented cell file from what is on the ROS graph; moves nothing")
    .argument("[file]", "the file to write; the same as --config, and cell.yaml without either")
    .option("--urdf <file>", "the arm's URDF, where no robot_description is published")
    .option("--tip <link>", "the link at the end of the arm, where the guess is wrong")
    .action(async (named: string | undefined, flags: InitFlags) => {
      const file = named ?? flags.config ?? "cell.yaml";
      if (flags.set) throw new Refusal("badUsage", "--set changes nothing here. Edit the file once it is written.");
      if (existsSync(file))
        throw new Refusal("fileExists", `${file} is already there, and is kept. Name another file.`);
      const urdf = flags.urdf
        ? { text: readUserText(flags.urdf, MAX_URDF_BYTES), path: relative(dirname(file), flags.urdf) }
        : undefined;
      const node = await openRosNode("pawl_init");
      const hints = { urdf, tipLink: flags.tip, seconds: LISTEN_SECONDS };
      const draft = await draftCell(node, hints).finally(() => node.close());
      save(file, yamlOf(draft, HEADING));
      const toFill = blanksIn(draft);
      const lines = [
        `Wrote ${file}. The graph cannot tell these, so fill them in:`,
        ...toFill.map((key) => `  ${key}`),
      ];
      finish(flags, { file, toFill }, [...lines, `Then run: pawl doctor --config ${file}`].map(printable).join("\n"));
    });
}
