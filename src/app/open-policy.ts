// Finds the policy's server, and starts it if no one else has.
import type { Logger } from "pino";
import type { Cell } from "../core/cell.js";
import { Refusal } from "../core/errors.js";
import type { Exchange } from "../core/news.js";
import type { Pixels } from "../core/pixels.js";
import type { Policy } from "../core/policy.js";
import { localUrl, openPolicy } from "../models/open.js";
import type { Preset } from "../models/preset.js";
import { CAMERAS } from "../sim/cameras.js";
import { checkFit } from "./config/presets.js";
import type { Config } from "./config/schema.js";
import { PolicyServer } from "./policy-server.js";
import { fillCommand } from "./policy-server-command.js";
import { freePort } from "./policy-server-port.js";

/** The preset's start command, unless a URL says that the server is someone else's. */
export const commandFor = (preset: Preset, { policy }: Config): readonly string[] | undefined =>
  policy.url === undefined ? preset.serve.command : undefined;

/** On a free port, and resolved once it listens. Undefined if there is none to start. Throws a `Refusal`. */
export async function startServerFor(preset: Preset, config: Config, log: Logger): Promise<PolicyServer | undefined> {
  const command = commandFor(preset, config);
  if (command === undefined) return undefined;
  const port = await freePort();
  const filled = fillCommand(command, port, config.serving);
  const url = localUrl(preset, port);
  log.warn(`Starting the server of ${preset.name} at ${url}. Nothing moves until it is up.`);
  const output = (text: string): void => log.info({ text }, "policyServer");
  const server = await PolicyServer.start({ ...config.serving, command: filled, url, output });
  void server.lost.then((how) => log.error(how));
  return server;
}

/** As `startServerFor`, but a missing camera is refused first: a model may take minutes to load. */
export function startServerForCell(preset: Preset, config: Config, log: Logger): Promise<PolicyServer | undefined> {
  const { kind } = config.cell;
  if (kind !== "driver" && commandFor(preset, config)) {
    const cameras = kind === "embedded" ? CAMERAS.map(({ name }) => name) : Object.keys(config.cameras);
    checkFit(preset, config, { cameras });
  }
  return startServerFor(preset, config, log);
}

export function requireUrl({ policy }: Config, ownUrl: string | undefined): string {
  const url = policy.url ?? ownUrl;
  if (url !== undefined) return url;
  const step = "Give --policy-url, set policy.url, or put serve.command in its preset.";
  throw new Refusal("noPolicyUrl", `The policy has no server. ${step}`);
}

export interface PolicyParts {
  readonly cell: Cell;
  readonly pixels: Pixels;
  /** Where a server that Pawl has started listens, or the embedded cell's stand-in. */
  readonly ownUrl: string | undefined;
  readonly tell?: (exchange: Exchange) => void;
}

/** Connects to nothing yet. Throws a `Refusal` for a policy that has no server or does not fit the cell. */
export function policyFor(preset: Preset, config: Config, { cell, pixels, ownUrl, tell }: PolicyParts): Policy {
  const url = requireUrl(config, ownUrl);
  checkFit(preset, config, { cameras: cell.cameras.map(({ name }) => name), jointNames: cell.reflex.jointNames });
  const settings = { ...config.policy, url, maxOpeningMetres: config.gripper.maxOpeningMetres };
  return openPolicy(preset, settings, pixels, cell.clock, tell);
}
