import type { Command } from "commander";
import { parseOverride } from "../../app/config/load.js";
import { replayRecording } from "../../app/replay.js";
import { Refusal } from "../../core/errors.js";
import { isOwnRecording } from "../../record/audit/own-recording.js";
import type { ReplayedVerdict, ReplayResult } from "../../record/replay/result.js";
import { addCommand, type CommonFlags, EXIT, finish } from "../command.js";
import { printable } from "../terminal.js";

const time = (seconds: number): string => `${seconds.toFixed(2).padStart(7)} s`;

function verdictLines({
  at,
  effect,
  recorded,
  replayed,
  identical,
  claims,
  recordedClaims = [],
}: ReplayedVerdict): string[] {
  const outcome = identical ? recorded : `${recorded}, ${replayed === null ? "not replayed" : `now ${replayed}`}`;
  const changes = claims.flatMap(({ witness, stance, reason }) => {
    const before = recordedClaims.find((claim) => claim.witness === witness)?.stance ?? stance;
    return before === stance ? [] : [`${" ".repeat(13)}${witness}: ${before}, now ${stance}: ${reason}`];
  });
  return [`${time(at)}  ${effect}: ${outcome}`, ...changes];
}

function describe({ identical, verdicts, difference, gaps, compared, seconds }: ReplayResult): string {
  const lines = [...verdicts.flatMap(verdictLines), ...gaps.map(({ at, message }) => `${time(at)}  gap: ${message}`)];
  const counts = `${compared.rulings} rulings, ${compared.events} triggers and faults, and ${compared.commands} commands`;
  if (difference) {
    const { kind, at, recorded, replayed } = difference;
    lines.push(
      `The first decision that changes is a ${kind}, at ${at.toFixed(2)} s.`,
      `  recorded  ${recorded}`,
      `  replayed  ${replayed}`,
      "What was sensed after it followed from the recorded one, so the replay ends there.",
    );
  } else {
    const verdict = identical ? "Identical" : "The recording has gaps. The same where it is whole";
    lines.push(`${verdict}: ${counts} in ${seconds.toFixed(1)} s.`);
  }
  return lines.map(printable).join("\n");
}

export function addReplay(program: Command): void {
  addCommand(program, "replay", "decide again from what a recording sensed; --set or --config tries other settings")
    .argument("<recording>", "an .mcap file; or a rosbag2 bag or a folder of them, to audit")
    .argument("[task]", "the same as --task")
    .option("--task <text>", "for a bag that Pawl did not record: what the robot was to do")
    .action(async (file: string, words: string | undefined, flags: CommonFlags & { task?: string }) => {
      if (words !== undefined && flags.task !== undefined) throw new Refusal("badUsage", "Give the task only once.");
      const task = flags.task ?? words;
      if (!(await isOwnRecording(file))) return (await import("../audit.js")).audit(file, task, flags);
      if (task !== undefined) throw new Refusal("badUsage", `${file} is Pawl's, and holds its own task. Leave it out.`);
      const result = await replayRecording(file, { file: flags.config, overrides: flags.set?.map(parseOverride) });
      finish(flags, result, describe(result), result.identical ? EXIT.done : EXIT.notAchieved);
    });
}
