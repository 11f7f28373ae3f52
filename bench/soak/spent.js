import { readFileSync } from "node:fs";

const TICKS_PER_SECOND = 100;

function secondsIn(stat) {
  const [user, system] = readFileSync(stat, "utf8").split(") ")[1].split(" ").slice(11).map(Number);
  return (user + system) / TICKS_PER_SECOND;
}

/** A process's CPU time so far, that of its main thread, and the most memory that it has held. */
export function spentBy(pid) {
  const [, kibibytes] = /^VmHWM:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"));
  return {
    cpuSeconds: secondsIn(`/proc/${pid}/stat`),
    mainSeconds: secondsIn(`/proc/${pid}/task/${pid}/stat`),
    peakMegabytes: (kibibytes * 1024) / 1e6,
  };
}
