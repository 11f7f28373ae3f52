import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { OWN_USER } from "./systemd-service.js";

const OTHERS = { read: 0o004, enter: 0o001 } as const;
/** What systemd/udp-only.xml asks for. */
const UDP_BUFFER_BYTES = 4194304;
const BUFFER_CAP_FILE = "/proc/sys/net/core/rmem_max";

const bufferCap = (): number =>
  existsSync(BUFFER_CAP_FILE) ? Number(readFileSync(BUFFER_CAP_FILE, "utf8")) : Infinity;

function closedToOthers(path: string, needed: number = OTHERS.read): string | undefined {
  if ((statSync(path).mode & needed) === 0) return path;
  return path === dirname(path) ? undefined : closedToOthers(dirname(path), OTHERS.enter);
}

/** What would keep the service from working, though its files are sound. `needed` are the files that it reads. */
export function pitfallsOf(
  user: string,
  needed: readonly string[],
  env: NodeJS.ProcessEnv,
  capBytes = bufferCap(),
): string[] {
  const pitfalls = needed.flatMap((given) => {
    const path = realpathSync(given);
    if (/^(\/var)?\/tmp\//.test(path)) return `The service has a /tmp of its own, and will not see ${path}. Move it.`;
    const closed = user === OWN_USER ? closedToOthers(path) : undefined;
    if (closed === undefined) return [];
    return `${closed} is closed to other users, so ${user} may not reach ${path}. Move that, or name its owner with --user.`;
  });
  const local = env.ROS_LOCALHOST_ONLY === "1" || env.ROS_AUTOMATIC_DISCOVERY_RANGE === "LOCALHOST";
  if (user === OWN_USER && local && (env.RMW_IMPLEMENTATION ?? "fastrtps").includes("fastrtps")) {
    pitfalls.push(
      "On localhost only, Fast DDS always uses shared memory, which fails between users. Name the drivers' user with --user.",
    );
  }
  if (user === OWN_USER && capBytes < UDP_BUFFER_BYTES) {
    pitfalls.push(
      `Frames over UDP may crowd out joint samples, since net.core.rmem_max is ${capBytes}. ` +
        `Set it to ${UDP_BUFFER_BYTES} in /etc/sysctl.d, or name the drivers' user with --user.`,
    );
  }
  return pitfalls;
}
