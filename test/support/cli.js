import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const BIN = fileURLToPath(new URL("../../bin/pawl.js", import.meta.url));

/** The test runner's loaders stay out, so that the command starts as it does for a user. */
export const start = (args, cwd) =>
  spawn(process.execPath, [BIN, ...args], { cwd, env: { ...process.env, NODE_OPTIONS: "" } });

export async function pawl(args, cwd) {
  const child = start(args, cwd);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { status, stdout, stderr, json: args.includes("--json") ? JSON.parse(stdout) : undefined };
}
