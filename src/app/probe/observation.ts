// An observation with no cell behind it: pictures from files, and an arm that stands where it is said to.
import sharp from "sharp";
import { messageOf, Refusal } from "../../core/errors.js";
import type { Frame } from "../../core/frames.js";
import { clamp, fromAxisAngle, type Pose } from "../../core/geometry.js";
import type { Body } from "../../core/reflex.js";
import type { Preset } from "../../models/preset.js";
import { type Description, readDescription } from "../../robot/description/description.js";
import { loadAddon } from "../../robot/reflex/addon.js";
import { toolOf } from "../../robot/reflex/spec.js";
import { loadPreset } from "../config/presets.js";
import type { Config } from "../config/schema.js";

const MAX_PICTURE_PIXELS = 50_000_000;
/** For an arm whose chain is not known: pointing down, in front of the base. */
const USUAL_TOOL: Pose = { position: [0.4, 0, 0.25], rotation: fromAxisAngle([Math.PI, 0, 0]) };

/** Throws a `Refusal`. */
export async function frameFrom(file: string, camera: string): Promise<Frame> {
  try {
    const { data, info } = await sharp(file, { limitInputPixels: MAX_PICTURE_PIXELS })
      .autoOrient()
      .flatten()
      .toColourspace("srgb")
      .raw()
      .toBuffer({ resolveWithObject: true });
    const image = { width: info.width, height: info.height, encoding: "rgb8", stride: 3 * info.width, data } as const;
    return { ...image, camera, observedAt: 0, intrinsics: undefined, depth: undefined };
  } catch (error) {
    throw new Refusal(
      "badPicture",
      `Cannot read the picture ${file}: ${messageOf(error)}. Give a PNG, JPEG or WebP file.`,
    );
  }
}

async function descriptionOf({ cell, robot: { urdf, tipLink, rootLink } }: Config): Promise<Description | undefined> {
  if (cell.kind === "embedded")
    return readDescription((await import("../../sim/embedded-cell.js")).EMBEDDED_URDF, { tipLink: "tool" });
  return urdf === undefined || tipLink === undefined ? undefined : readDescription(urdf, { tipLink, rootLink });
}

/** At rest and open-handed: at the given joints, or else at the start pose. Throws a `Refusal`. */
export async function bodyFor(preset: Preset, config: Config, given: readonly number[] | undefined): Promise<Body> {
  const description = await descriptionOf(config);
  const joints =
    given ??
    config.policy.startJointsRad ??
    preset.startJointsRad ??
    (config.cell.kind === "embedded" ? loadPreset("stand-in").startJointsRad : undefined) ??
    description?.joints.map(({ lower, upper }) => clamp(0, lower, upper));
  if (joints === undefined)
    throw new Refusal("badUsage", "Neither the cell file nor the preset says where the arm is. Give --joints.");
  const chain = description?.joints.length === joints.length ? description : undefined;
  const { position, rotation } = chain
    ? loadAddon().kinematics({ ...chain, tip: toolOf(chain, config.robot) }, joints)
    : USUAL_TOOL;
  return {
    observedAt: 0,
    joints,
    tool: { position, rotation },
    openingMetres: config.gripper.maxOpeningMetres,
    gripperCommand: "open",
    grip: "open",
    forceNewtons: undefined,
    atRest: true,
  };
}
