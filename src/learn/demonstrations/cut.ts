// Writes one recording's demonstrations as plain files, which python/lerobot_export.py reads.
import { appendFile, mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import sharp from "sharp";
import type { Pixels } from "../../core/pixels.js";
import { Random } from "../../core/random.js";
import type { Preset, PresetImage, PresetState } from "../../models/preset.js";
import { stateOf } from "../../models/state.js";
import { WorkerPixels } from "../../perception/pixels/index.js";
import type { Picture, Recording } from "../../record/recording.js";
import { type Description, parseDescription } from "../../robot/description/description.js";
import { toolOf } from "../../robot/description/skeleton.js";
import { decodePicture } from "../picture.js";
import { actionRow, type Posture } from "./action-row.js";
import { type Index, writeIndex } from "./index-file.js";
import { layoutOf, STATE_KEY } from "./layout.js";
import { type Moment, momentsOf, withoutIdling } from "./moments.js";
import { type Stretch, verifiedStretches } from "./stretches.js";

/** With a picture older than this, a demonstration shows motion for no visible reason. */
export const PICTURE_AGE_SECONDS = 0.5;
/** Fewer frames are only the gate catching up with a policy that ran ahead. */
const FEWEST_FRAMES = 3;
/** Pawl holds the arm once a task is over. Without such an ending, a policy would never learn to stop. */
const REST_SECONDS = 0.6;

/** What a recording's own config said. */
export interface RecordedCell {
  readonly maxOpeningMetres: number;
  readonly shadow: boolean;
}

interface Parts {
  readonly preset: Preset;
  readonly description: Description;
  readonly cell: RecordedCell;
  readonly pixels: Pixels;
}

async function policyPng({ data }: Picture, wanted: PresetImage, pixels: Pixels): Promise<Uint8Array> {
  const { sizePixels: size, heightPixels: height = size, fit, filter, keptArea, rotate180, mirror } = wanted;
  const frame = await decodePicture(data);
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
    const { preset, description, cell, pixels } = this.parts;
    const posture = (joints: readonly number[]): Posture => ({ joints, tool: toolOf(description, joints) });
    const now = posture(moment.joints);
    const body = {
      ...now,
      openingMetres: moment.openingMetres,
      gripperCommand: moment.closed ? "closed" : "open",
    } as const;
    const state = stateOf(body, preset.state[STATE_KEY] as PresetState, preset, cell.maxOpeningMetres);
    // Steps add up from the measured arm, so they are measured too. A shadow commands no joints.
    const commanded = preset.actions.mode === "absolute" && !cell.shadow ? next.commanded : undefined;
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

/** `preset` is one that `leRobotPreset` gave. Returns how many demonstrations there are. */
export async function cutDemonstrations(
  recording: Recording,
  { folder, episode }: { readonly folder: string; readonly episode: string },
  preset: Preset,
  cell: RecordedCell,
): Promise<number> {
  const { arm, origin } = recording.header;
  const stretches = await verifiedStretches(recording.items(), preset.prompting);
  const pixels = new WorkerPixels();
  const parts = { preset, description: parseDescription(arm.urdf, arm), cell, pixels };
  const sampling = {
    jointCount: arm.jointNames.length,
    stepSeconds: 1 / preset.actions.rateHz,
    phases: new Random(0, episode),
  };
  const demonstrations: Index["demonstrations"] = [];
  let current: Demonstration | undefined;
  const finish = async (): Promise<void> => {
    if (!(await current?.finish())) return;
    const { stretch, frames } = current as Demonstration;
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
  writeIndex(folder, { episode, layout: layoutOf(preset, arm.jointNames), demonstrations });
  return demonstrations.length;
}
