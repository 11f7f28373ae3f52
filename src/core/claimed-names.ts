// Names in Linux's abstract socket space, which the kernel frees however their process ends.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";

export type Release = () => Promise<void>;

/** Undefined if the name is taken. */
export async function claimName(name: string): Promise<Release | undefined> {
  const server = createServer((socket) => socket.destroy())
    .listen(`\0pawl-${name}`)
    .unref();
  try {
    await once(server, "listening");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return undefined;
    throw error;
  }
  return () => new Promise((resolve) => void server.close(() => resolve()));
}

/** What follows `prefix` in each name that a live process holds. */
export function claimedNames(prefix: string): string[] {
  const names = readFileSync("/proc/net/unix", "utf8").match(new RegExp(`(?<=@pawl-${prefix})[^@\\s]+`, "g"));
  return [...new Set(names)];
}
