import type { Command } from "commander";
import { Refusal } from "../../core/errors.js";
import { isOwnRecording } from "../../record/audit/own-recording.js";
import { addCommand, type CommonFlags } from "../common.js";

export function addReplay(program: Command): void {
  addCommand(program, "replay", "decide again from what a recording sensed; --set or --config tries other settings")
    .argument("<recording>", "an .mcap file or a folder of them; or a rosbag2 bag or a folder of them, to audit")
    .argument("[task]", "the same as --task")
    .option("--task <text>", "for a bag that Pawl did not record: what the robot was to do")
    .action(async (file: string, words: string | undefined, flags: CommonFlags & { task?: string }) => {
      if (words !== undefined && flags.task !== undefined) throw new Refusal("badUsage", "Give the task only once.");
      const task = flags.task ?? words;
      if (await isOwnRecording(file)) await (await import("../replay.js")).replayFile(file, task, flags);
      else await (await import("../audit.js")).audit(file, task, flags);
    });
}
