// Writes one recording's demonstrations as plain files, which python/lerobot_export.py reads.
import { appendFile, mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import sharp from "sharp";
import { configOver } from "../../app/config/load.js";
import { checkFit } from "../../app/config/presets.js";
import type { Config } from "../../app/config/schema.js";
import { Refusal } from "../../core/errors.js";
import type { Pixels } from "../../core/pixels.js";
import { Random } from "../../core/random.js";
import type { Preset, PresetImage, PresetState } from "../../models/preset.js";
import { stateOf } from "../../models/state.js";
import { WorkerPixels } from "../../perception/pixels/index.js";
import { type Picture, Recording } from "../../record/recording.js";
import { type Description, parseDescription } from "../../robot/description/description.js";
import { toolOf } from "../../robot/description/skeleton.js";
import { actionRow, type Posture } from "./action-row.js";
import { actionNames, STATE_KEY, stateNames } from "./layout.js";
import { type Moment, momentsOf, withoutIdling } from "./moments.js";
import { type Stretch, verifiedStretches } from "./stretches.js";

export const CUT_VERSION = 1;
export const INDEX_FILE = "demonstrations.json";

/** With a picture older than this, a demonstration shows motion for no visible reason. */
const PICTURE_AGE_SECONDS = 0.5;
/** Fewer frames are only the gate catching up with a policy that ran ahead. */
const FEWEST_FRAMES = 3;
/** Pawl holds the arm once a task is over. Without such an ending, a policy would never learn to stop. */
const REST_SECONDS = 0.6;

interface Parts {
  readonly preset: Preset;
  readonly description: Description;
  readonly config: Config;
  readonly pixels: Pixels;
}

async function policyPng({ data }: Picture, wanted: PresetImage, pixels: Pixels): Promise<Uint8Array> {
  const { sizePixels: size, heightPixels: height = size, fit, filter, keptArea, rotate180, mirror } = wanted;
  const { data: rgb, info } = await sharp(data).raw().toBuffer({ resolveWithObject: true });
  const frame = {
    width: info.width,
    height: info.height,
    encoding: "rgb8",
    stride: 3 * info.width,
    data: rgb,
  } as const;
  const fitted = await pixels.policyImage(frame, { size, height, fit, filter, keptArea, rotate180, mirror });
  return sharp(fitted, { raw: { width: size, height, channels: 3 } })
    .png({ compressionLevel: 1 })
    .toBuffer();
}

/** One stretch's folder. A frame is written once the next moment, which is its action, is known. */
class Demonstration {
  frames = 0;
  #previous: Moment | undefined;
  #blind = false;

  constructor(
    readonly stretch: Stretch,
    private readonly folder: string,
    private readonly parts: Parts,
  ) {}

  async add(moment: Moment): Promise<void> {
    const seen = Object.values(this.parts.preset.images).every(
      ({ camera }) => moment.at - (moment.pictures.get(camera)?.at ?? Number.NEGATIVE_INFINITY) <= PICTURE_AGE_SECONDS,
    );
    // The first frame may be still on its way when a run begins.
    this.#blind ||= !seen && moment.at > this.stretch.from + PICTURE_AGE_SECONDS;
    if (!seen || this.#blind) return;
    if (this.#previous) await this.#write(this.#previous, moment);
    this.#previous = moment;
  }

  /** Gives whether it is kept. */
  async finish(): Promise<boolean> {
    const last = this.#previous;
    if (last === undefined || this.#blind || this.frames < FEWEST_FRAMES) {
      await rm(this.folder, { recursive: true, force: true });
      return false;
    }
    const rests = this.stretch.last ? Math.ceil(REST_SECONDS * this.parts.preset.actions.rateHz) : 0;
    for (let i = 0; i < rests; i++) await this.#write(last, last);
    return true;
  }

  async #write(moment: Moment, next: Moment): Promise<void> {
    const { preset, description, config, pixels } = this.parts;
    const posture = (joints: readonly number[]): Posture => ({ joints, tool: toolOf(description, joints) });
    const now = posture(moment.joints);
    const body = {
      ...now,
      openingMetres: moment.openingMetres,
      gripperCommand: moment.closed ? "closed" : "open",
    } as const;
    const state = stateOf(body, preset.state[STATE_KEY] as PresetState, preset, config.gripper.maxOpeningMetres);
    // Steps add up from the measured arm, so they are measured too. A shadow commands no joints.
    const commanded = preset.actions.mode === "absolute" && !config.task.shadow ? next.commanded : undefined;
    const action = actionRow(now, posture(commanded ?? next.joints), next.closed, preset);
    await mkdir(this.folder, { recursive: true });
    for (const [key, wanted] of Object.entries(preset.images)) {
      const png = await policyPng(moment.pictures.get(wanted.camera) as Picture, wanted, pixels);
      await writeFile(join(this.folder, `${key}-${this.frames}.png`), png);
    }
    await appendFile(join(this.folder, "rows.jsonl"), `${JSON.stringify({ state, action })}\n`);
    this.frames += 1;
  }
}

function checkRecording({ file, header }: Recording, preset: Preset, config: Config): void {
  const cameras = header.cameras.map(({ name }) => name);
  const policy = { ...config.policy, url: undefined };
  checkFit(preset, { ...config, policy }, { cameras, jointNames: header.arm.jointNames });
  const used = Object.values(preset.images).map(({ camera }) => camera);
  if (used.length > 0 && config.recording.previewHz * PICTURE_AGE_SECONDS < 1) {
    const message = `${file} has too few pictures for demonstrations. Record with recording.previewHz at ${preset.actions.rateHz}.`;
    throw new Refusal("tooFewPictures", message);
  }
  const rectified = used.find((camera) => config.cameras[camera]?.rectifyForPolicy);
  if (rectified !== undefined) {
    const message = `${file} keeps the pictures of "${rectified}" with the lens's distortion, and a policy would get them without. Record and serve with cameras.${rectified}.rectifyForPolicy off.`;
    throw new Refusal("rectifiedPictures", message);
  }
}

/** `preset` is one that `leRobotPreset` gave. Returns how many demonstrations there are. Throws a `Refusal`. */
export async function cutDemonstrations(
  file: string,
  folder: string,
  episode: string,
  preset: Preset,
): Promise<number> {
  const recording = await Recording.open(file);
  const { arm } = recording.header;
  const config = configOver(recording.header.config, [], ["gripper", "cameras", "recording"]);
  checkRecording(recording, preset, config);
  const stretches = await verifiedStretches(recording.items(), preset.prompting);
  const pixels = new WorkerPixels({ job: (_kind, work) => work });
  const parts = { preset, description: parseDescription(arm.urdf, arm), config, pixels };
  const sampling = {
    jointCount: arm.jointNames.length,
    stepSeconds: 1 / preset.actions.rateHz,
    phases: new Random(0, episode),
  };
  const demonstrations: { task: string; frames: number; from: number; until: number }[] = [];
  let current: Demonstration | undefined;
  const finish = async (): Promise<void> => {
    if (!(await current?.finish())) return;
    const { stretch, frames } = current as Demonstration;
    const { origin } = recording.header;
    demonstrations.push({ task: stretch.text, frames, from: stretch.from - origin, until: stretch.until - origin });
  };
  try {
    for await (const moment of withoutIdling(momentsOf(recording.items(), stretches, sampling))) {
      if (moment.stretch !== current?.stretch) {
        await finish();
        current = new Demonstration(moment.stretch, join(folder, String(demonstrations.length)), parts);
      }
      await current.add(moment);
    }
    await finish();
  } finally {
    await pixels.close();
  }
  const images = Object.entries(preset.images).map(([key, image]) => [
    key,
    [image.heightPixels ?? image.sizePixels, image.sizePixels, 3],
  ]);
  const layout = {
    fps: preset.actions.rateHz,
    images: Object.fromEntries(images),
    state: stateNames(preset.state[STATE_KEY] as PresetState, arm.jointNames),
    action: actionNames(preset, arm.jointNames),
    preset: { ...preset, name: undefined },
  };
  await writeFile(join(folder, INDEX_FILE), JSON.stringify({ version: CUT_VERSION, episode, layout, demonstrations }));
  return demonstrations.length;
}
