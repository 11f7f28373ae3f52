import { Refusal } from "../../core/errors.js";
import type { NewsOf } from "../format.js";
import { readHeader } from "../opening.js";
import { Recording } from "../recording.js";
import { type Gap, rounded } from "./gaps.js";
import { type AuditResult, type AuditVerdict, subgoalsOf, verdictOf } from "./result.js";

/** What one of Pawl's recordings says of its last task. It was judged and guarded as it ran. */
export type OwnResult = Omit<AuditResult, "triggers" | "guard" | "notes" | "startedAt"> & {
  readonly ownRecording: true;
};

/** One in a newer format, or damaged, counts too, so that its reader says so. */
export function isOwnRecording(path: string): Promise<boolean> {
  return readHeader(path).then(
    () => true,
    (error) => error instanceof Refusal && ["newerRecording", "damagedRecording"].includes(error.code),
  );
}

export async function ownResult(path: string): Promise<OwnResult> {
  const recording = await Recording.open(path);
  const { origin } = recording.header;
  const gaps: Gap[] = [];
  let task: NewsOf<"task"> | undefined;
  let result: NewsOf<"result"> | undefined;
  let verdicts: AuditVerdict[] = [];
  /** Those that are about the plan as it stands. */
  let standing: AuditVerdict[] = [];
  let seconds = 0;
  for await (const item of recording.items()) {
    const at = rounded(item.at - origin);
    seconds = Math.max(seconds, at);
    if (item.type === "task") {
      // A task is told again after a pause and after a replan.
      if (result || item.instruction !== task?.instruction) [verdicts, standing] = [[], []];
      [task, result] = [item, undefined];
    } else if (item.type === "request" && item.request.call === "plan") {
      const { kept = 0 } = item.request;
      standing = standing.filter(({ subgoal }) => subgoal < kept);
    } else if (item.type === "verdict") {
      for (const list of [verdicts, standing]) list.push(verdictOf(item, origin));
    } else if (item.type === "result") result = item;
    else if (item.type === "gap") {
      gaps.push({ source: "file", from: at, to: rounded((item.until ?? item.at) - origin), message: item.message });
    }
  }
  if (task === undefined) throw new Refusal("badBag", "This recording of Pawl's holds no task. Try pawl replay on it.");
  const unended = { code: "gap", message: "The recording stops before the task's result." };
  return {
    bag: path,
    ownRecording: true,
    task: task.instruction,
    outcome: result?.outcome ?? "unverified",
    cause: result ? result.cause : unended,
    pointer: result?.pointer ?? verdicts.at(-1)?.pointer ?? 0,
    subgoals: subgoalsOf(task.subgoals, standing),
    verdicts,
    gaps,
    seconds,
  };
}
