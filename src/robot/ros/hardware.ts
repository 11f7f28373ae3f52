// Chooses the parts that a cell file asks for.
import { FingerFeed } from "../grippers/finger-feed.js";
import { openRosGripper } from "../grippers/open.js";
import { gripperProblems } from "../grippers/settings.js";
import type { ArmOutput, Feed, Gripper, PartHost, SettingProblem } from "../parts.js";
import type { NativeReflex } from "../reflex/native-reflex.js";
import type { OutputSettings } from "../reflex/settings.js";
import { BodyFeed } from "./body-feed.js";
import type { RosNode } from "./node.js";
import { openOutput } from "./outputs/open.js";
import { armProblems, driveOf } from "./outputs/settings.js";
import type { RosCellSettings } from "./settings.js";
import { stated } from "./stated.js";
import type { RosClock } from "./wall-clock.js";

export interface RosHost extends PartHost {
  readonly node: RosNode;
  readonly settings: RosCellSettings;
  readonly clock: RosClock;
  /** To read, and for a feed to fill its sample. */
  readonly reflex: Pick<NativeReflex, "description" | "jointNames" | "sample" | "command" | "body" | "stop" | "toolAt">;
}

export interface Hardware {
  readonly feed: Feed;
  readonly arm: ArmOutput;
  readonly gripper: Gripper;
}

export const hardwareProblems = (settings: RosCellSettings): SettingProblem[] => [
  ...armProblems(settings.ros.arm),
  ...gripperProblems(settings),
];

export function outputOf({ ros: { arm, gripper, joints, wrench } }: RosCellSettings): OutputSettings {
  const signals = {
    opening: gripper.joint !== undefined,
    effort: joints.effortIsTorque,
    wrench: wrench.topic === undefined ? ("none" as const) : stated(wrench.frame, "ros.wrench.frame"),
  };
  return { ...driveOf(arm), signals };
}

/** Connects to nothing until each part's `start`. */
export function openHardware(host: RosHost, step: () => void): Hardware {
  const { node, settings, clock, reflex } = host;
  const gripper = openRosGripper(host);
  const arm = openOutput(host, gripper);
  const fingers = new FingerFeed(settings, clock, gripper);
  return { arm, gripper, feed: new BodyFeed(node, settings, clock, reflex, fingers, step) };
}
