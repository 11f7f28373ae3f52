import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { NODE_FLAGS } from "./node-flags.js";

const BIN = fileURLToPath(new URL("../../bin/pawl.js", import.meta.url));

/** The test runner puts its loaders into every child's environment. They catch signals, and a user has none. */
const plainly = (args) => ["-u", "NODE_OPTIONS", process.execPath, ...NODE_FLAGS, BIN, ...args];

export const start = (args, cwd) => spawn("env", plainly(args), { cwd });

/** What to spawn so that no file of the command's can pass this many kilobytes. */
export const withFilesUpTo = (kilobytes, args) => [
  "bash",
  ["-c", `ulimit -f ${kilobytes}; exec env "$@"`, "-", ...plainly(args)],
];

export async function pawl(args, cwd) {
  const child = start(args, cwd);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { status, stdout, stderr, json: args.includes("--json") ? JSON.parse(stdout) : undefined };
}
