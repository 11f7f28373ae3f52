// What must be true of an episode's recording.
import { readFile } from "node:fs/promises";
import { McapStreamReader } from "@mcap/core";
import { replayRecording } from "#pawl/app/replay.js";
import { Recording } from "#pawl/record/recording.js";

/** The MCAP library must find every record in its place, from the first magic to the last. */
async function isWhole(file) {
  const reader = new McapStreamReader({
    includeChunks: true,
    validateCrcs: false,
    decompressHandlers: { zstd: () => new Uint8Array() },
  });
  reader.append(await readFile(file));
  while (reader.nextRecord());
  return reader.done();
}

/**
 * Gives the breaches by promise. Only a full disk excuses a gap, and only if Pawl said so at the time.
 * @param verdicts those that the run reported.
 */
export async function checkRecording(file, { verdicts, mayHaveGaps, replays }) {
  const excused = ({ kind }) => mayHaveGaps && kind !== "damaged";
  const kept = [];
  let gaps = 0;
  try {
    if (!(await isWhole(file))) return { unreadable: "it has no footer" };
    for await (const item of (await Recording.open(file)).items()) {
      if (item.type === "verdict") kept.push(item.ruling.verdict);
      if (item.type !== "gap") continue;
      if (!excused(item)) return { unreadable: item.message };
      gaps += 1;
    }
  } catch (error) {
    return { unreadable: error.message };
  }
  if (gaps === 0 && kept.join() !== verdicts.join())
    return { unreadable: `it has the verdicts ${kept}, not ${verdicts}` };
  if (!replays) return {};
  const replayed = await replayRecording(file);
  const wrong = replayed.difference ?? replayed.gaps.find((gap) => !excused(gap));
  return wrong ? { replayDiffers: JSON.stringify(wrong) } : {};
}
