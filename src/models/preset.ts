import type { Quaternion, Vec3 } from "../core/geometry.js";

export const PROTOCOLS = ["openpi", "openvla", "gr00t", "vla-eval"] as const;
export type Protocol = (typeof PROTOCOLS)[number];

export const STATE_PARTS = [
  "joints",
  "toolPosition",
  "toolAxisAngle",
  "toolEuler",
  "toolQuaternionXyzw",
  "fingerPositions",
  "gripper",
  "zero",
] as const;
export type StatePart = (typeof STATE_PARTS)[number];

export const ROTATION_FORMS = ["axisAngle", "euler", "quaternionXyzw"] as const;
export type RotationForm = (typeof ROTATION_FORMS)[number];

interface Placed {
  /** The key of the map that holds it, in an observation that nests. */
  readonly under?: string | undefined;
}

export interface PresetImage extends Placed {
  readonly camera: string;
  readonly sizePixels: number;
  readonly heightPixels?: number | undefined;
  readonly fit: "pad" | "crop" | "stretch";
  readonly filter: "bilinear" | "lanczos";
  readonly keptArea: number;
  readonly rotate180: boolean;
  readonly mirror: boolean;
  readonly layout: "hwc" | "chw";
}

export interface PresetState extends Placed {
  readonly parts: readonly StatePart[];
  readonly take?: readonly number[] | undefined;
}

/** One for all the joints, or one each. */
export type PerJoint = number | readonly number[];

/** What one policy expects and what its numbers mean. Each key is described in `docs/policies.md`. */
export interface Preset {
  readonly name: string;
  readonly standIn: boolean;
  readonly protocol: Protocol;
  readonly gr00t: { readonly arrays: "auto" | "npy" | "msgpack-numpy"; readonly request: "wrapped" | "bare" };
  readonly serve: { readonly command: readonly string[] | undefined };
  readonly prompting: "subgoal" | "task";
  readonly prompt: Placed & { readonly key: string | undefined };
  readonly startJointsRad: readonly number[] | undefined;
  /** By the observation's key. */
  readonly images: Readonly<Record<string, PresetImage>>;
  /** By the observation's key. */
  readonly state: Readonly<Record<string, PresetState>>;
  /** Fixed fields of every observation. */
  readonly extra: Readonly<Record<string, string | number | boolean>> | undefined;
  /** The policy's joint values, in the state and the actions alike. */
  readonly joints: { readonly radiansPerUnit: PerJoint; readonly zeroRadians: PerJoint };
  /** The policy's frames, in the state and the actions alike. */
  readonly frames: { readonly baseMetres: Vec3; readonly toolRotation: Quaternion };
  readonly actions: {
    readonly keys: readonly string[];
    readonly space: "joint" | "cartesian";
    readonly mode: "absolute" | "relative";
    readonly frame: "base" | "tool";
    readonly rotation: RotationForm;
    readonly clip: number | undefined;
    readonly metresPerUnit: number;
    readonly radiansPerUnit: number;
    readonly rateHz: number;
    readonly stepsPerChunk: number;
  };
  readonly gripper: { readonly open: number; readonly closed: number; readonly threshold: number };
}

export const PROMPT_KEYS: Readonly<Record<Protocol, string>> = {
  openpi: "prompt",
  openvla: "instruction",
  gr00t: "annotation.human.task_description",
  "vla-eval": "task_description",
};

export const ofJoint = (values: PerJoint, joint: number): number =>
  typeof values === "number" ? values : (values[joint] ?? Number.NaN);

/** Anything with a slash or a YAML or JSON ending is a file; the rest are names. */
export const isPresetFile = (nameOrFile: string): boolean => /\/|\.(ya?ml|json)$/i.test(nameOrFile);
