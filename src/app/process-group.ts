import { setTimeout as sleep } from "node:timers/promises";

const GRACE_MS = 5000;
const POLL_MS = 25;

/** Gives whether the group still has a member. */
function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

/** Asks each process of a group to end, and kills those that have not within five seconds. */
export async function endGroup(group: number): Promise<void> {
  // To the kernel, 0 is the caller's own group and -1 is every process.
  if (!(Number.isInteger(group) && group > 1)) throw new Error(`${group} is not a process group`);
  const deadline = performance.now() + GRACE_MS;
  signalGroup(group, "SIGTERM");
  while (signalGroup(group, 0)) {
    if (performance.now() > deadline) return void signalGroup(group, "SIGKILL");
    await sleep(POLL_MS);
  }
}
