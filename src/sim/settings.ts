import { Refusal } from "../core/errors.js";
import type { ReflexSettings } from "../robot/reflex/settings.js";
import { chooseDisturbances } from "./disturbances/names.js";
import { checkLayout, type Layout } from "./layouts.js";
import type { MarkerPlace } from "./render/marker.js";
import type { SceneName } from "./scenes.js";
import { chooseVariations } from "./variations/names.js";

/** The config section `embedded`, which documents each key. */
export interface EmbeddedSettings {
  readonly scene: SceneName;
  readonly layout: Layout;
  readonly seed: number;
  readonly disturb: string;
  readonly variation?: string | undefined;
  readonly depth: boolean;
  readonly calibrated: boolean;
  readonly marker: MarkerPlace;
  readonly effort: boolean;
  readonly wrench: boolean;
  readonly noise: {
    readonly jointRadians: number;
    readonly openingMetres: number;
    readonly effortNewtonMetres: number;
    readonly forceNewtons: number;
    readonly pixelLevels: number;
    readonly depthMetres: number;
  };
  readonly latency: {
    readonly jointsSeconds: number;
    readonly frameSeconds: number;
    readonly policySeconds: number;
    readonly pixelsSeconds: number;
    readonly chatSeconds: number;
    readonly visionSeconds: number;
  };
  readonly freeze: { readonly minSeconds: number; readonly maxSeconds: number; readonly thaws: boolean };
  readonly hangSeconds: number;
  readonly speed?: number | undefined;
}

export interface CellSettings extends ReflexSettings {
  readonly robot: ReflexSettings["robot"] & { readonly urdf?: string | undefined };
  readonly embedded: EmbeddedSettings;
  /** The cell serves the stand-in that the preset names, and `stand-in` otherwise. */
  readonly policy: { readonly preset: string };
}

/** Throws a `Refusal` for settings that the simulator cannot honour. */
export function checkSettings({ robot, limits, embedded }: CellSettings): void {
  const { urdf, wristLink, elbowLink, toolOffsetMetres, toolRollPitchYawRadians } = robot;
  if ((urdf ?? wristLink ?? elbowLink) || [...toolOffsetMetres, ...toolRollPitchYawRadians].some(Boolean)) {
    throw new Refusal(
      "badConfig",
      "The embedded cell has its own arm. Remove robot.urdf, robot.wristLink, robot.elbowLink and the tool's offsets.",
    );
  }
  if (embedded.freeze.minSeconds > embedded.freeze.maxSeconds) {
    throw new Refusal("badConfig", "embedded.freeze.minSeconds is above embedded.freeze.maxSeconds. Set both.");
  }
  if (embedded.latency.jointsSeconds >= limits.sampleAgeSeconds) {
    throw new Refusal(
      "badConfig",
      "Every joint sample would be stale: lower embedded.latency.jointsSeconds or raise limits.sampleAgeSeconds.",
    );
  }
  chooseVariations(embedded.variation);
  checkLayout(embedded.layout, embedded.scene);
  chooseDisturbances(embedded.disturb, embedded.seed, embedded.scene);
}
