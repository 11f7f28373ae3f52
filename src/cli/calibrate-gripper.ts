import { createInterface } from "node:readline/promises";
import type { Command } from "commander";
import { Document } from "yaml";
import type { Config } from "../app/config/schema.js";
import { refuseKeptStop } from "../app/kept-stop.js";
import { createLog } from "../app/log.js";
import { openCell } from "../app/open-cell.js";
import { Refusal } from "../core/errors.js";
import { printable } from "../core/words.js";
import { calibrateGripper, type GripperCalibration } from "../robot/grippers/calibration.js";
import { type Stroke, Strokes, Unmeasured } from "../robot/grippers/strokes.js";
import { millimetres } from "../robot/grippers/travel.js";
import { withoutParking } from "../robot/serial/settings.js";
import { cellConfigFrom, screenOf } from "./cell-flags.js";
import { addCommand, type CommonFlags, EXIT, finish } from "./command.js";
import { onInterrupt } from "./signals.js";

interface Flags extends CommonFlags {
  readonly empty?: boolean;
}

const WARNING = "The fingers will close and open with their full force, and drop whatever they hold.";

/** No signal shows a thin thing, or a finger in the way, so a person must say. */
async function confirmEmpty(): Promise<void> {
  let answer = "";
  if (process.stdin.isTTY) {
    const terminal = createInterface({ input: process.stdin, output: process.stderr });
    answer = await terminal.question(`${WARNING} Is the hand empty and clear? [y/N] `).catch(() => "");
    terminal.close();
  }
  if (/^y(es)?$/i.test(answer.trim())) return;
  throw new Refusal("handNotEmpty", `${WARNING} Make sure that the hand is empty and clear, then add --empty.`);
}

async function measure(config: Config, flags: Flags): Promise<GripperCalibration> {
  const say = (text: string): void => void screenOf(flags).write(`${text}\n`);
  // Only the fingers were announced to move, and the person may be right beside them with a rule.
  const settings = { ...withoutParking(config), cameras: {} };
  const { cell, simulator, identity } = await openCell(settings, createLog(config.log.level));
  let started = false;
  const release = onInterrupt((signal) => {
    cell.reflex.raise("interrupted", signal);
    if (!started && !simulator) void cell.close();
  });
  try {
    if (!cell.reflex.output.signals.opening) {
      throw new Refusal("signalMissing", "This gripper's opening is not measured. Set ros.gripper.joint.");
    }
    refuseKeptStop(config, flags.out, identity);
    await cell.start();
    started = true;
    return await calibrateGripper(new Strokes(cell.clock, cell.reflex), config, say);
  } finally {
    await cell.close();
    release();
  }
}

function describe({ open, emptyClose, keys, notes }: GripperCalibration): string {
  const line = ({ openingMetres, seconds, startSeconds = 0, effort }: Stroke): string =>
    `${millimetres(openingMetres)} after ${seconds.toFixed(2)} s, having started after ${startSeconds.toFixed(2)} s` +
    (effort === undefined ? "" : `, at ${Math.round(100 * effort)}% effort`);
  const file = new Document({});
  const unset: string[] = [];
  for (const [key, value] of Object.entries(keys)) {
    if (value === null) unset.push(`Leave ${key} out.`);
    else file.setIn(key.split("."), value);
  }
  const measured = [`open         ${line(open)}`, `empty close  ${line(emptyClose)}`];
  return [...measured, "", "Set these in the cell file:", "", String(file), ...unset, ...notes].join("\n");
}

export function addCalibrateGripper(calibrate: Command): void {
  addCommand(calibrate, "gripper", "measure the gripper's range and how it closes on nothing; moves the fingers")
    .option("--empty", "the hand is empty and clear, so do not ask")
    .action(async (flags: Flags) => {
      const config = cellConfigFrom(flags);
      if (config.task.shadow)
        throw new Refusal("badConfig", "Calibration has to move the fingers. Turn task.shadow off.");
      if (config.cell.kind !== "embedded" && !flags.empty) await confirmEmpty();
      try {
        const result = await measure(config, flags);
        const held = config.serial.arm.driver ? ["The arm keeps its torque, until pawl park."] : [];
        const told = { ...result, notes: [...result.notes, ...held] };
        finish(flags, told, describe(told));
      } catch (error) {
        if (!(error instanceof Unmeasured)) throw error;
        const { code, message, fault } = error;
        finish(flags, { error: { code, message } }, printable(message), fault ? EXIT.stopped : EXIT.notAchieved);
      }
    });
}
