import { relative } from "node:path";
import { parseOverride } from "../app/config/load.js";
import { RELEASE } from "../app/release.js";
import { replayRecording } from "../app/replay.js";
import { Refusal } from "../core/errors.js";
import { counted, printable } from "../core/words.js";
import type { ReplayedVerdict, ReplayResult } from "../record/replay/result.js";
import { type CommonFlags, EXIT, finish } from "./common.js";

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

function describe(result: ReplayResult): string {
  const { identical, release, verdicts, difference, gaps, compared, seconds, driftRadians } = result;
  const lines = [...verdicts.flatMap(verdictLines), ...gaps.map(({ at, message }) => `${time(at)}  gap: ${message}`)];
  const counts = `${counted(compared.rulings, "ruling")}, ${counted(compared.events, "trigger or fault", "triggers and faults")}, and ${counted(compared.commands, "command")}`;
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
    if (driftRadians > 0)
      lines.push(`Commands were off by up to ${driftRadians.toPrecision(2)} rad, too little to count.`);
  }
  if (release !== RELEASE) lines.push(`Pawl ${release} recorded it, and this is ${RELEASE}.`);
  return lines.map(printable).join("\n");
}

function headline({ identical, difference, gaps }: ReplayResult): string {
  if (difference === undefined) return identical ? "identical" : `the same where it is whole: ${gaps[0]?.message}`;
  const { kind, at, recorded, replayed } = difference;
  return `a ${kind} changes at ${at.toFixed(2)} s: "${recorded}" becomes "${replayed}"`;
}

function replayWith(file: string, task: string | undefined, flags: CommonFlags): Promise<ReplayResult> {
  if (task !== undefined) throw new Refusal("badUsage", `${file} is Pawl's, and holds its own task. Leave it out.`);
  return replayRecording(file, { file: flags.config, overrides: flags.set?.map(parseOverride) });
}

/** `pawl replay` on one of Pawl's own recordings. */
export async function replayFile(file: string, task: string | undefined, flags: CommonFlags): Promise<void> {
  const result = await replayWith(file, task, flags);
  finish(flags, result, describe(result), result.identical ? EXIT.done : EXIT.notAchieved);
}

/** `pawl replay` on a folder that holds nothing else: which of these runs would a setting have changed? */
export async function replayFolder(
  folder: string,
  files: readonly string[],
  task: string | undefined,
  flags: CommonFlags,
): Promise<void> {
  const recordings: ({ recording: string } & (ReplayResult | { error: { code: string; message: string } }))[] = [];
  for (const file of files) {
    const recording = relative(folder, file);
    process.stderr.write(`${recordings.length + 1} of ${files.length}: ${printable(recording)}\n`);
    try {
      recordings.push({ recording, ...(await replayWith(file, task, flags)) });
    } catch (error) {
      if (!(error instanceof Refusal) || error.code === "badUsage") throw error;
      recordings.push({ recording, error: { code: error.code, message: error.message } });
    }
  }
  const errors = recordings.flatMap((row) => ("error" in row ? [row.error] : []));
  if (errors[0] && errors.length === files.length) throw new Refusal(errors[0].code, errors[0].message);
  const same = recordings.filter((row) => "identical" in row && row.identical).length;
  const width = recordings.reduce((widest, { recording }) => Math.max(widest, recording.length), 0);
  const lines = recordings.map(
    (row) => `${row.recording.padEnd(width)}  ${"error" in row ? row.error.message : headline(row)}`,
  );
  const identical = same === files.length;
  const text = [...lines, `${same} of ${files.length} identical.`].map(printable).join("\n");
  finish(flags, { identical, recordings }, text, identical ? EXIT.done : EXIT.notAchieved);
}
