export const STATE_PARTS = ["joints", "toolPosition", "toolAxisAngle", "fingerPositions", "gripper"] as const;
export type StatePart = (typeof STATE_PARTS)[number];

/** What one policy expects and what its numbers mean. Each key is described in `docs/policies.md`. */
export interface Preset {
  readonly name: string;
  readonly standIn: boolean;
  readonly serve: { readonly command: readonly string[] | undefined };
  readonly prompting: "subgoal" | "task";
  readonly startJointsRad: readonly number[] | undefined;
  /** By the observation's key. */
  readonly images: Readonly<
    Record<string, { readonly camera: string; readonly sizePixels: number; readonly rotate180: boolean }>
  >;
  /** By the observation's key. */
  readonly state: Readonly<Record<string, { readonly parts: readonly StatePart[] }>>;
  readonly actions: {
    readonly space: "joint" | "cartesian";
    readonly mode: "absolute" | "relative";
    readonly metresPerUnit: number;
    readonly radiansPerUnit: number;
    readonly rateHz: number;
    readonly stepsPerChunk: number;
  };
  readonly gripper: { readonly open: number; readonly closed: number; readonly threshold: number };
}

/** Anything with a slash or a YAML or JSON ending is a file; the rest are names. */
export const isPresetFile = (nameOrFile: string): boolean => /\/|\.(ya?ml|json)$/i.test(nameOrFile);
