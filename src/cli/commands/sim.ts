import { type Command, Option } from "commander";
import { parseOverride } from "../../app/config/load.js";
import type { Config } from "../../app/config/schema.js";
import { Refusal } from "../../core/errors.js";
import { openRosNode } from "../../robot/ros/rclnodejs.js";
import { GRIPPERS, OUTPUTS, type Service } from "../../sim/served/names.js";
import { type CellFlags, cellConfigFrom, describeCell, screenOf } from "../cell-flags.js";
import { addCommand, finish, parseNumber } from "../command.js";
import { onInterrupt } from "../signals.js";
import { Runs, type ServedTruth, summarise, truthOf } from "../sim-truth.js";
import { printable } from "../terminal.js";

interface Flags extends CellFlags, Pick<Service, "output" | "gripper" | "clock" | "policyPort"> {
  readonly rate: number;
  readonly speed?: number;
  readonly param?: readonly string[];
  readonly writeCell?: string;
  readonly judge?: string;
  readonly maxSeconds?: number;
}

const STAND_INS = ["stand-in", "stand-in-retrying", "stand-in-near-sighted"];

function refuseMisfits({ cell, policy }: Config, { judge, clock, param, maxSeconds = 1 }: Flags): void {
  const flaw = [
    cell.kind !== "embedded" && "pawl sim serves the embedded cell. Give this --config to pawl run or pawl daemon.",
    !STAND_INS.includes(policy.preset) && `pawl sim serves ${STAND_INS.join(" or ")}. Give another policy to pawl run.`,
    judge !== undefined && clock === "wall" && "--judge needs --clock sim, so that the recordings share its time.",
    param?.some((text) => !/^[^=]+=/.test(text)) && "--param takes name=value. docs/embedded-cell.md lists the names.",
    maxSeconds <= 0 && "--max-seconds must be above 0.",
  ].find(Boolean);
  if (flaw) throw new Refusal("badUsage", flaw);
}

async function serve(config: Config, flags: Flags, interrupted: () => boolean): Promise<ServedTruth> {
  const { ServedCell, checkService } = await import("../../sim/served/served-cell.js");
  const { writeCell } = await import("../../sim/served/cell-file.js");
  const { maxSeconds = Number.POSITIVE_INFINITY } = flags;
  const service = {
    ...flags,
    rateHz: flags.rate,
    parameters: Object.fromEntries(flags.param?.map(parseOverride) ?? []),
  };
  const say = (line: string): void => void screenOf(flags).write(`${printable(line)}\n`);
  checkService(config, service);
  const runs = flags.judge === undefined ? undefined : new Runs(flags.judge);
  const node = await openRosNode("pawl_sim");
  const errors: unknown[] = [];
  node.onError((error) => errors.push(error));
  try {
    const cell = await ServedCell.create(node, config, service, (why) => say(`dropped  ${why}`));
    try {
      if (flags.writeCell !== undefined) writeCell(flags.writeCell, config, service, cell.policyUrl);
      node.spin();
      say(`cell     ${describeCell(config)}`);
      say(`arm      ${OUTPUTS[service.output].topic}, in ROS domain ${process.env.ROS_DOMAIN_ID ?? 0}`);
      say(`policy   ${cell.policyUrl} (a scripted stand-in, not a learned policy)`);
      say(`task     ${cell.instruction}`);
      say("serving  Ctrl-C ends it, and prints the simulator's truth.");
      await cell.run(() => !interrupted() && errors.length === 0 && cell.now < maxSeconds);
      if (errors.length > 0) throw errors[0];
      return await truthOf(cell, runs, (text) => say(`skipped  ${text}`));
    } finally {
      await cell.close();
    }
  } finally {
    node.close();
  }
}

const choice = (flag: string, doc: string, of: readonly string[]): Option =>
  new Option(flag, doc).choices(of).default(of[0]);

export function addSim(program: Command): void {
  addCommand(program, "sim", "serve the embedded cell as a ROS 2 robot, to rehearse a deployment")
    .option("--scene <name>", "sort, stack, clear-table, drawer or push")
    .option("--seed <n>", "draws the layout, the noise and every disturbance", parseNumber)
    .option("--disturb <names>", "a comma list, such as miss,slip")
    .addOption(choice("--output <name>", "the arm's controller, as ros.arm.output names it", Object.keys(OUTPUTS)))
    .option("--param <name=value>", "sets one of its parameters; may repeat", (v, all: string[] = []) => [...all, v])
    .addOption(choice("--gripper <kind>", "how the fingers are commanded", GRIPPERS))
    .addOption(choice("--clock <kind>", "publish /clock, or stamp with the system's time", ["sim", "wall"]))
    .option("--speed <times>", "the most that /clock runs, as a multiple of real time (default: 1)", parseNumber)
    .option("--rate <hz>", "joint samples a second: 50, 100, 250 or 500", parseNumber, 100)
    .option("--policy <preset>", `the stand-in to serve: ${STAND_INS.join(" or ")}`)
    .option("--policy-port <n>", "its loopback port; 0 takes a free one", parseNumber, 8000)
    .option("--write-cell <file>", "write a cell file for this robot, with its URDF and preset beside it")
    .option("--judge <dir>", "at the end, score the verdicts of the recordings made in this folder meanwhile")
    .option("--max-seconds <n>", "end after this much of the cell's time", parseNumber)
    .action(async (flags: Flags) => {
      const config = cellConfigFrom(flags, { "embedded.speed": flags.speed });
      refuseMisfits(config, flags);
      let interrupted = false;
      const release = onInterrupt(() => {
        interrupted = true;
      });
      const truth = await serve(config, flags, () => interrupted).finally(release);
      finish(flags, truth, summarise(truth));
    });
}
