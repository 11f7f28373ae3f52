// Sends a policy one observation. No cell is driven, so nothing can move.

import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { NO_CELL } from "../../core/clock.js";
import { messageOf, Refusal } from "../../core/errors.js";
import { FaultError } from "../../core/faults.js";
import type { Frame } from "../../core/frames.js";
import type { Exchange } from "../../core/news.js";
import type { Pixels } from "../../core/pixels.js";
import type { Actions, Observation } from "../../core/policy.js";
import { suggest } from "../../core/suggest.js";
import { openPolicy } from "../../models/open.js";
import type { Preset } from "../../models/preset.js";
import { WorkerPixels } from "../../perception/pixels/index.js";
import { checkFit, presetFor } from "../config/presets.js";
import type { Config } from "../config/schema.js";
import { createLog } from "../log.js";
import { openCell } from "../open-cell.js";
import { requireUrl, startServerFor } from "../open-policy.js";
import { bodyFor, frameFrom } from "./observation.js";
import { unitWarnings } from "./units.js";

export interface ProbeOrder {
  /** A file for every camera, or `camera=file` for one. */
  readonly images: readonly string[];
  readonly joints: readonly number[] | undefined;
  readonly prompt: string;
  readonly out: string;
}

type Request = Extract<Exchange, { type: "policyRequest" }>;
type Reply = Extract<Exchange, { type: "policyReply" }>;

export interface Probe {
  readonly policy: string;
  readonly prompt: string | undefined;
  readonly state: Request["state"] | undefined;
  /** The file of each picture, pixel for pixel as it was sent, by the observation's key. */
  readonly pictures: Readonly<Record<string, string>>;
  /** As received, in the policy's units. */
  readonly actions: Reply["rows"];
  readonly latencyMs: number | undefined;
  readonly warnings: readonly string[];
  readonly error?: { readonly code: string; readonly message: string };
}

async function framesFor({ images }: Preset, given: readonly string[]): Promise<Map<string, Frame>> {
  const cameras = [...new Set(Object.values(images).map(({ camera }) => camera))];
  const shared = given.filter((word) => !cameras.some((camera) => word.startsWith(`${camera}=`)));
  if (shared.length > 1) {
    const hint = suggest(shared.at(-1)?.split("=")[0] ?? "", cameras);
    throw new Refusal("badUsage", `Give --image one file for every camera, or camera=file for each. ${hint}`);
  }
  const frames = cameras.map(async (camera): Promise<[string, Frame]> => {
    const file = given.findLast((word) => word.startsWith(`${camera}=`))?.slice(camera.length + 1) ?? shared[0];
    if (file === undefined) throw new Refusal("badUsage", `The policy needs a picture: --image ${camera}=FILE.`);
    return [camera, await frameFrom(file, camera)];
  });
  return new Map(await Promise.all(frames));
}

/** The stand-in lives in a simulator, whose time need not run for it to answer. */
async function ownServer(
  preset: Preset,
  config: Config,
): Promise<{ url?: string; close(): Promise<void> } | undefined> {
  const log = createLog(config.log.level);
  const server = await startServerFor(preset, config, log);
  if (server || !preset.standIn || config.policy.url !== undefined) return server;
  const { cell, simulator } = await openCell(config, log);
  return { ...(simulator && { url: simulator.policyUrl }), close: () => cell.close() };
}

function cannotWrite(out: string): (error: unknown) => never {
  return (error) => {
    throw new Refusal(
      "badOutFolder",
      `Cannot write under ${out}: ${messageOf(error)}. Name another folder with --out.`,
    );
  };
}

async function save(pictures: Request["pictures"], pixels: Pixels, out: string): Promise<Record<string, string>> {
  const saved = pictures.map(async ({ key, image }, index) => {
    const file = join(out, `probe-${index + 1}-${key.replace(/[^\w.-]+/g, "-").slice(0, 100)}.png`);
    await writeFile(file, await pixels.png(image)).catch(cannotWrite(out));
    return [key, file];
  });
  return Object.fromEntries(await Promise.all(saved));
}

async function ask(
  preset: Preset,
  config: Config,
  url: string,
  observation: Observation,
  pixels: Pixels,
  out: string,
): Promise<Probe> {
  const told: { request?: Request; reply?: Reply } = {};
  const settings = { ...config.policy, url, maxOpeningMetres: config.gripper.maxOpeningMetres };
  const policy = openPolicy(preset, settings, pixels, NO_CELL, (exchange) => {
    if (exchange.type === "policyRequest") told.request = exchange;
    else if (exchange.rows) told.reply = exchange;
  });
  const { warmUpSeconds } = config.policy;
  const signal = AbortSignal.timeout(Math.ceil(1000 * warmUpSeconds));
  let actions: Actions | undefined;
  let fault: FaultError | undefined;
  try {
    actions = await policy.infer(observation, signal);
  } catch (error) {
    if (signal.aborted)
      fault = new FaultError("policyLate", `no answer within policy.warmUpSeconds, ${warmUpSeconds} s`);
    else if (error instanceof FaultError) fault = error;
    else throw error;
  } finally {
    policy.reset();
  }
  const { request, reply } = told;
  const arm = `The arm was taken to have ${observation.body.joints.length} joints; for another, give --config or --joints.`;
  const hint =
    preset.actions.space === "joint" && ["policyInvalid", "policyFailed"].includes(fault?.code ?? "") ? ` ${arm}` : "";
  return {
    policy: policy.label,
    prompt: request?.prompt,
    state: request?.state,
    pictures: await save(request?.pictures ?? [], pixels, out),
    actions: reply?.rows,
    latencyMs: reply && Math.round(1e4 * reply.seconds) / 10,
    warnings: actions && reply?.rows ? unitWarnings(reply.rows, actions, observation.body, preset, config) : [],
    ...(fault && { error: { code: fault.code, message: `The policy gave no actions: ${fault.message}.${hint}` } }),
  };
}

/** Throws a `Refusal` for bad input. A server's failure is part of the result, beside what was sent to it. */
export async function probePolicy(config: Config, { images, joints, prompt, out }: ProbeOrder): Promise<Probe> {
  const preset = presetFor(config);
  const observation = { prompt, frames: await framesFor(preset, images), body: await bodyFor(preset, config, joints) };
  const { joints: pose } = observation.body;
  const posed = { ...config, policy: { ...config.policy, startJointsRad: pose } };
  checkFit(preset, posed, { cameras: [...observation.frames.keys()], jointNames: pose.map(String) });
  await mkdir(out, { recursive: true }).catch(cannotWrite(out));
  const server = await ownServer(preset, config);
  const pixels = new WorkerPixels();
  try {
    return await ask(preset, config, requireUrl(config, server?.url), observation, pixels, out);
  } finally {
    await Promise.all([pixels.close(), server?.close()]);
  }
}
