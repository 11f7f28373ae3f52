// Chooses the parts that a cell file asks for.
import { FingerFeed } from "../grippers/finger-feed.js";
import { openRosGripper } from "../grippers/open.js";
import { gripOutputOf, gripperProblems } from "../grippers/settings.js";
import type { ArmOutput, Feed, Gripper, PartHost, SettingProblem } from "../parts.js";
import type { NativeReflex } from "../reflex/native-reflex.js";
import type { Drive, OutputSettings } from "../reflex/settings.js";
import type { ParkingReflex } from "../serial/park.js";
import { SerialGripper } from "../serial/serial-gripper.js";
import { serialProblems } from "../serial/settings.js";
import { SoArm } from "../serial/so-arm.js";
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
  /** To read, for a feed to fill its sample, and for a servo arm to park. */
  readonly reflex: Pick<NativeReflex, "description" | "jointNames" | "sample" | "command" | "toolAt" | "restFrom"> &
    ParkingReflex;
}

export interface Hardware {
  readonly feed: Feed;
  readonly arm: ArmOutput;
  readonly gripper: Gripper;
  /** For an arm whose torque is Pawl's to release. It says why, if it must keep it. */
  park?(): Promise<string | undefined>;
  /** As the cell closes, while every stop is still watched: parks such an arm, if Pawl drove it and it may. */
  leave?(): Promise<void>;
}

/** ROS keys that serial hardware would silently override. */
function clashes({ ros, serial }: RosCellSettings): SettingProblem[] {
  const { arm, gripper, joints, wrench } = ros;
  const ofGripper = { "gripper.topic": gripper.topic, "gripper.joint": gripper.joint };
  const ofArm = {
    "arm.topic": arm.topic,
    "wrench.topic": wrench.topic,
    "joints.effortIsTorque": joints.effortIsTorque,
  };
  const [owner, keys] = serial.arm.driver ? ["arm", { ...ofGripper, ...ofArm }] : ["gripper", ofGripper];
  return Object.entries(keys)
    .filter(([, value]) => value)
    .map(([key]) => ({ where: `ros.${key}`, message: `does not go with serial.${owner}.driver. Keep one.` }));
}

export function hardwareProblems(settings: RosCellSettings): SettingProblem[] {
  const { arm, gripper } = settings.serial;
  return [
    ...(arm.driver ? [] : armProblems(settings.ros.arm)),
    ...(arm.driver || gripper.driver ? clashes(settings) : gripperProblems(settings)),
    ...serialProblems(settings),
  ];
}

function driveIn({ ros, serial: { arm } }: RosCellSettings): Drive {
  if (arm.driver === undefined) return driveOf(ros.arm);
  const { leadRadians, speedScale, followingRadians } = arm;
  return { kind: "setpoint", space: "joint", maxLead: leadRadians, speedScale, followingTolerance: followingRadians };
}

export function outputOf(settings: RosCellSettings): OutputSettings {
  const { gripper, joints, wrench } = settings.ros;
  const { serial } = settings;
  const signals = {
    opening: (serial.arm.driver ?? serial.gripper.driver ?? gripper.joint) !== undefined,
    effort: joints.effortIsTorque,
    wrench: wrench.topic === undefined ? ("none" as const) : stated(wrench.frame, "ros.wrench.frame"),
  };
  return { ...driveIn(settings), ...gripOutputOf(settings), signals };
}

/** One bus is all three parts, and the feed speaks for it. */
function openServoArm(host: RosHost, step: () => void): Hardware {
  const { settings, clock, reflex } = host;
  const servos = new SoArm(settings, host, () => {
    fingers.fill(reflex.sample);
    step();
  });
  const fingers = new FingerFeed(settings, clock, servos);
  return {
    feed: {
      // Each reading has every signal.
      complete: true,
      start: () => servos.start(),
      missing: () => servos.missing(),
      recover: () => servos.recover(),
      close: () => servos.close(),
    },
    arm: { send: (command) => servos.send(command), missing: () => [] },
    gripper: {
      get reading() {
        return servos.reading;
      },
      move: (openingMetres) => servos.move(openingMetres),
      missing: () => [],
    },
    park: () => servos.park(),
    leave: () => servos.leave(),
  };
}

/** Connects to nothing until each part's `start`. */
export function openHardware(host: RosHost, step: () => void): Hardware {
  const { node, settings, clock, reflex } = host;
  if (settings.serial.arm.driver) return openServoArm(host, step);
  const gripper = settings.serial.gripper.driver ? new SerialGripper(settings, host) : openRosGripper(host);
  const arm = openOutput(host, gripper);
  const fingers = new FingerFeed(settings, clock, gripper);
  return { arm, gripper, feed: new BodyFeed(node, settings, clock, reflex, fingers, step) };
}
