import { isDeepStrictEqual } from "node:util";
import { Refusal } from "../core/errors.js";
import type { Camera } from "../core/frames.js";
import type { Appearance } from "../core/pixels.js";
import { Panel } from "../evidence/panel.js";
import { ColourRecogniser } from "../perception/colour-recogniser.js";
import { WorkerPixels } from "../perception/pixels/index.js";
import type { Header } from "../record/format.js";
import { Recording } from "../record/recording.js";
import { replay } from "../record/replay/replay.js";
import type { ReplayResult } from "../record/replay/result.js";
import { type Description, parseDescription, readDescription } from "../robot/description/description.js";
import { statedPose } from "../robot/ros/camera-settings.js";
import { isMap } from "./config/fields.js";
import { configOver, loadSections, type Override } from "./config/load.js";
import type { Config } from "./config/schema.js";
import { Things } from "./things.js";

/** What the reflex, the witnesses and the gate read. The other keys decide what is done and sensed, which is past. */
const SECTIONS = [
  "evidence",
  "objects",
  "places",
  "cameras",
  "triggers",
  "gripper",
  "limits",
  "workspace",
  "robot",
] as const;
const FIXED =
  /^(robot\.(urdf|rootLink|tipLink)|gripper\.(jaw|swingRadians|steadySeconds)|cameras\..+\.(\w+Topic|reliability|noiseFree|tfFrame|compressed|rectif\w+))$/;

export interface WhatIf {
  /** A cell file, whose settings take the place of the recorded ones. */
  readonly file?: string | undefined;
  readonly overrides?: readonly Override[] | undefined;
}

function keysOf(key: string, value: unknown): string[] {
  return isMap(value) ? Object.entries(value).flatMap(([name, inner]) => keysOf(`${key}.${name}`, inner)) : [key];
}

/** The recorded joints would mean something else on another chain. */
function refuseOtherArm({ arm }: Header, { robot }: Config, file: string): void {
  if (robot.urdf === undefined || robot.tipLink === undefined) return;
  const stated = readDescription(robot.urdf, { tipLink: robot.tipLink, rootLink: robot.rootLink });
  const chainOf = ({ urdf: _, ...chain }: Description): object => chain;
  if (isDeepStrictEqual(chainOf(stated), chainOf(parseDescription(arm.urdf, arm)))) return;
  throw new Refusal(
    "notReplayable",
    `${file} describes another arm than the recorded one (${arm.rootLink} to ${arm.tipLink}). Give the same robot.urdf, tipLink and rootLink.`,
  );
}

function configFor(header: Header, { file, overrides = [] }: WhatIf): Config {
  for (const key of overrides.flatMap(([name, value]) => keysOf(name, value))) {
    if (SECTIONS.some((section) => key.split(".")[0] === section) && !FIXED.test(key)) continue;
    throw new Refusal(
      "notReplayable",
      `A replay cannot try ${key}: it changes what would have been done or sensed, not what is made of it. Set a key under ${SECTIONS.join(", ")}.`,
    );
  }
  const fixed = file === undefined ? undefined : loadSections(file, SECTIONS);
  if (fixed) refuseOtherArm(header, fixed, String(file));
  const stated = { ...header.config, ...(fixed && Object.fromEntries(SECTIONS.map((name) => [name, fixed[name]]))) };
  return configOver(stated, overrides, SECTIONS);
}

/** The recorded ones stand unless an object's looks were changed, since its picture may be on another computer. */
async function appearancesFor(header: Header, { objects }: Config): Promise<Record<string, Appearance>> {
  const before = configOver(header.config, [], SECTIONS).objects;
  const looks = (all: Config["objects"], name: string) => all[name] && [all[name].colour, all[name].picture];
  const same = (name: string): boolean => isDeepStrictEqual(looks(before, name), looks(objects, name));
  const changed = Object.fromEntries(Object.entries(objects).filter(([name]) => !same(name)));
  const kept = Object.entries(header.appearances).filter(([name]) => same(name));
  return { ...Object.fromEntries(kept), ...(await ColourRecogniser.appearances(changed)) };
}

function placed(camera: Camera, { cameras }: Config): Camera {
  const stated = cameras[camera.name];
  if (stated === undefined) return camera;
  const { mount, betweenFingers } = stated;
  return { ...camera, mount, pose: statedPose(stated) ?? camera.pose, betweenFingers };
}

/** Decides again from what a recording sensed, with no robot or server. Throws a `Refusal` for bad input. */
export async function replayRecording(file: string, whatIf: WhatIf = {}): Promise<ReplayResult> {
  const recording = await Recording.open(file);
  const { header } = recording;
  const config = configFor(header, whatIf);
  const things = new Things(config, await appearancesFor(header, config));
  const pixels = new WorkerPixels();
  try {
    return await replay(recording, {
      settings: config,
      cameras: header.cameras.map((camera) => placed(camera, config)),
      panel: new Panel(things.panelParts(pixels)),
      name: (thing) => things.add(thing),
    });
  } finally {
    await pixels.close();
  }
}
