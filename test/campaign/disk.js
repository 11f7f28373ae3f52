// A disk that fills under the recording's writer, at its two system calls. The writer must be on this thread.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const BLOCK_BYTES = 4096;
/** Under every share of `recording.minFreeMegabytes`. */
const NEARLY_FULL_BYTES = 100e6;

/** Returns the function that gives the real disk back. */
export function fillDisk(schedule) {
  const { writeSync, statfsSync } = fs;
  fs.writeSync = (fd, bytes, offset, length, position) => {
    const fault = typeof position === "number" ? schedule.on("disk-full") : undefined;
    if (fault === undefined || fault.how === "nearly") return writeSync(fd, bytes, offset, length, position);
    // As the kernel does: what fits in the file's last block is written, and the next call fails.
    const room = BLOCK_BYTES * Math.ceil(fs.fstatSync(fd).size / BLOCK_BYTES) - position;
    if (room > 0) return writeSync(fd, bytes, offset, Math.min(length, room), position);
    fault.struck = true;
    const code = fault.how === "quota" ? "EDQUOT" : "ENOSPC";
    throw Object.assign(new Error(`${code}: no room, write`), { code });
  };
  fs.statfsSync = (path) => {
    const fault = schedule.strike("disk-full", ({ how }) => how !== "quota");
    return fault ? { bsize: 1, bavail: fault.how === "full" ? 0 : NEARLY_FULL_BYTES } : statfsSync(path);
  };
  syncBuiltinESMExports();
  return () => {
    Object.assign(fs, { writeSync, statfsSync });
    syncBuiltinESMExports();
  };
}
