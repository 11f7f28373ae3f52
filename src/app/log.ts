import { destination, type Logger, pino } from "pino";
import type { Progress } from "../core/progress.js";

/** JSON lines on standard error, which leaves standard output to results. */
export const createLog = (level: string): Logger => pino({ level, name: "pawl" }, destination({ dest: 2, sync: true }));

export function logProgress(log: Logger, progress: Progress): void {
  if (progress.type === "verdict") log.info({ ...progress, pictures: undefined }, progress.type);
  else log.info(progress, progress.type);
}
