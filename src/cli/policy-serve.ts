import { once } from "node:events";
import { resolve } from "node:path";
import type { Command } from "commander";
import { loadPreset } from "../app/config/presets.js";
import { PolicyServer } from "../app/policy-server.js";
import { fillCommand, LEROBOT_COMMAND } from "../app/policy-server-command.js";
import { freePort } from "../app/policy-server-port.js";
import { Refusal } from "../core/errors.js";
import { printable } from "../core/words.js";
import { localUrl } from "../models/open.js";
import { screenOf } from "./cell-flags.js";
import { addCommand, type CommonFlags, configFrom, EXIT, finish, parsePort } from "./command.js";
import { onInterrupt } from "./signals.js";

interface Flags extends CommonFlags {
  readonly port: number;
  readonly checkpoint?: string;
  readonly python?: string;
}

const LEROBOT = "lerobot";
const USUAL_PORT = 8000;

function serverOf(name: string): { command: readonly string[]; urlAt: (port: number) => string } {
  if (name === LEROBOT) return { command: LEROBOT_COMMAND, urlAt: (port) => `ws://127.0.0.1:${port}` };
  const preset = loadPreset(name);
  const { command } = preset.serve;
  if (command) return { command, urlAt: (port) => localUrl(preset, port) };
  const step = preset.standIn
    ? "A stand-in needs its simulator, so pawl run and pawl sim serve it themselves."
    : "Copy it, and add serve.command.";
  throw new Refusal("noServeCommand", `The preset ${preset.name} has no start command. ${step}`);
}

async function serve(name: string, more: readonly string[], flags: Flags): Promise<void> {
  const { checkpoint, python } = flags;
  const { serving } = configFrom(flags, {
    "serving.checkpoint": checkpoint && resolve(checkpoint),
    "serving.python": python?.includes("/") ? resolve(python) : python,
  });
  const { command: stated, urlAt } = serverOf(name);
  for (const [flag, given] of Object.entries({ checkpoint, python })) {
    if (given !== undefined && !stated.some((word) => word.includes(`{${flag}}`)))
      throw new Refusal("badUsage", `The start command of ${name} has no {${flag}}. Leave --${flag} out, or add it.`);
  }
  const port = await freePort(flags.port);
  const [command, url] = [[...fillCommand(stated, port, serving), ...more], urlAt(port)];
  const say = (text: string): void => void screenOf(flags).write(`${printable(text)}\n`);
  const output = (text: string): void => void process.stderr.write(text);
  const stop = new AbortController();
  const stopped = once(stop.signal, "abort").then(() => undefined);
  const release = onInterrupt(() => stop.abort());
  try {
    say(`starting ${command.join(" ")}`);
    const server = await PolicyServer.start({ ...serving, command, url, output, signal: stop.signal });
    say(`serving  ${url}`);
    const lost = await Promise.race([server.lost, stopped]);
    await server.close();
    if (lost === undefined) return finish(flags, { url }, "The server has stopped.");
    const error = { code: "policyServerEnded", message: lost };
    finish(flags, { url, error }, lost.split("\n").map(printable).join("\n"), EXIT.stopped);
  } finally {
    release();
  }
}

export function addServe(policy: Command): void {
  addCommand(policy, "serve", "run a preset's start command, until stopped")
    .argument("<preset>", `a preset's name or file, or "${LEROBOT}" for Pawl's server of a LeRobot checkpoint`)
    .argument("[arguments...]", "after --, more arguments for the server")
    .option("--port <n>", "stands for {port}; 0 takes a free one", parsePort, USUAL_PORT)
    .option("--checkpoint <dir>", "stands for {checkpoint}")
    .option("--python <program>", "stands for {python}")
    .action(serve);
}
