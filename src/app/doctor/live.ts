// The checks that need the cell as Pawl itself senses it.
import type { Cell } from "../../core/cell.js";
import { Refusal } from "../../core/errors.js";
import type { FaultCode } from "../../core/faults.js";
import type { Frame } from "../../core/frames.js";
import type { Pixels } from "../../core/pixels.js";
import { Witnesses } from "../../evidence/witnesses.js";
import type { CameraFeed } from "../../perception/camera-feed.js";
import { ColourRecogniser } from "../../perception/colour-recogniser.js";
import { WorkerPixels } from "../../perception/pixels/index.js";
import { Senses } from "../../perception/senses.js";
import type { NativeReflex } from "../../robot/reflex/native-reflex.js";
import { checkFit, presetFor, usesPolicy } from "../config/presets.js";
import type { Config } from "../config/schema.js";
import { createLog } from "../log.js";
import { commandFor, policyFor, startServerFor } from "../open-policy.js";
import { within } from "../survey/listen.js";
import { Things } from "../things.js";
import { type Check, failed, passed } from "./check.js";
import { checkEffects } from "./effects.js";
import { checkAim, checkWorkspace } from "./frames.js";
import { checkPicture, type Training } from "./pictures.js";
import { checkPolicy } from "./policy.js";

export type LiveCell = Cell & { readonly reflex: NativeReflex };

const FRAME_SECONDS = 3;
const ROBOTS_OWN: readonly FaultCode[] = ["emergencyStop", "robotStopped", "controllerFault", "gripperFault"];

async function checkServer(
  cell: LiveCell,
  config: Config,
  frames: Map<string, Frame>,
  pixels: Pixels,
  { askPolicy = true, standInUrl }: Asking,
): Promise<Check[]> {
  const { reflex } = cell;
  const preset = presetFor(config);
  const starts = commandFor(preset, config) !== undefined;
  const standIn = preset.standIn ? standInUrl : undefined;
  if (!starts && (config.policy.url ?? standIn) === undefined)
    return [failed("policy.server", "The policy has no server.", "Set policy.url.")];
  checkFit(preset, config, { cameras: cell.cameras.map(({ name }) => name), jointNames: reflex.jointNames });
  const body = reflex.body();
  if (!askPolicy || body === undefined || !Object.values(preset.images).every(({ camera }) => frames.has(camera)))
    return [];
  return orRefusal("policy.server", async () => {
    const server = await startServerFor(preset, config, createLog(config.log.level));
    try {
      const policy = policyFor(preset, config, { cell, pixels, ownUrl: server?.url ?? standIn });
      const joints = policy.startJoints;
      const start = joints && { ...body, joints, tool: reflex.toolAt(joints) };
      const prompt = `pick up the ${Object.keys(config.objects)[0] ?? "object"}`;
      return await checkPolicy(policy, { prompt, body, frames }, start, config);
    } finally {
      await server?.close();
    }
  });
}

/** Gives a failed check in place of a `Refusal`. */
export async function orRefusal(name: string, checks: () => Promise<Check[]>): Promise<Check[]> {
  try {
    return await checks();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return [failed(name, error.message, "")];
  }
}

export interface Asking {
  readonly askPolicy?: boolean;
  /** Where the embedded cell serves its stand-in. */
  readonly standInUrl?: string | undefined;
}

/** A check whose signal is absent is left out, since an earlier one has said why. */
export async function checkLive(cell: LiveCell, config: Config, training: Training, asking: Asking): Promise<Check[]> {
  const { clock, reflex } = cell;
  const senses = new Senses(cell, config.evidence.maxFrameAgeSeconds);
  const pixels = new WorkerPixels(clock);
  try {
    await within(FRAME_SECONDS, () => senses.feeds.every(({ frames, pulse }) => frames.length > 2 || pulse.repeating));
    const frames = new Map(senses.feeds.flatMap((feed) => feed.frames.slice(-1).map((frame) => [frame.camera, frame])));
    const tool = reflex.body()?.tool;
    const sensed = tool !== undefined && frames.size === senses.feeds.length;
    const judged = async (): Promise<Check[]> => {
      const things = new Things(config, await ColourRecogniser.appearances(config.objects));
      const witnesses = new Witnesses({ clock, senses, ...things.panelParts(pixels) });
      const lost = witnesses.lost().map(({ witness, why }) => passed(`witness.${witness}`, "It is lost.", why));
      return [...lost, ...checkEffects(config, witnesses, reflex)];
    };
    const pictured = (feed: CameraFeed) =>
      orRefusal(`camera.${feed.camera.name}.view`, () => checkPicture(feed, training));
    const stop = reflex.stop();
    const drives = !config.task.shadow;
    return [
      ...(stop && ROBOTS_OWN.includes(stop.code) ? [failed("stop", stop.message, "")] : []),
      ...(tool && drives ? [checkWorkspace(tool, config, reflex.description)] : []),
      ...(await Promise.all(senses.feeds.map(pictured))).flat(),
      ...cell.cameras.flatMap(({ name, mount, pose = frames.get(name)?.pose }) =>
        tool && pose ? [checkAim(name, mount, pose, tool, config)] : [],
      ),
      ...(usesPolicy(config)
        ? await orRefusal("policy.preset", () => checkServer(cell, config, frames, pixels, asking))
        : []),
      ...(sensed ? await orRefusal("effects", judged) : []),
    ];
  } finally {
    senses.close();
    await pixels.close();
  }
}
