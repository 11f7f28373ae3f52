import { readdir, readFile, readlink } from "node:fs/promises";

const orNothing = (): undefined => undefined;

async function holds(pid: string, device: string): Promise<boolean> {
  const descriptors = (await readdir(`/proc/${pid}/fd`).catch(orNothing)) ?? [];
  const files = await Promise.all(descriptors.map((fd) => readlink(`/proc/${pid}/fd/${fd}`).catch(orNothing)));
  // A bridge such as socat keeps both ends of its pseudo-terminal open. It is the cable, not a rival.
  const isCable = device.startsWith("/dev/pts/") && files.some((file) => file?.endsWith("/ptmx"));
  return files.includes(device) && !isCable;
}

/**
 * Names a process that has the device open, whether or not it took a lock: pyserial, and so LeRobot, takes none. Linux
 * hides other users' open files from all but root.
 */
export async function holderOf(device: string): Promise<string | undefined> {
  const pids = ((await readdir("/proc").catch(orNothing)) ?? []).filter((name) => /^\d+$/.test(name));
  for (const pid of pids) {
    if (!(await holds(pid, device))) continue;
    // Its name only: a command line may hold a secret.
    const name = await readFile(`/proc/${pid}/comm`, "utf8").catch(orNothing);
    return `process ${pid} (${name?.trim()})`;
  }
  return undefined;
}
