import { Refusal } from "../../core/errors.js";
import { FingerFeed } from "../grippers/finger-feed.js";
import { BodyFeed } from "./body-feed.js";
import type { Hardware, RosHost } from "./hardware.js";

/** The senses of a cell that something else drives, with nothing behind its arm or its gripper. */
export function shadowHardware({ node, settings, clock, reflex }: RosHost, step: () => void): Hardware {
  if (settings.serial.arm.driver ?? settings.serial.gripper.driver) {
    throw new Refusal(
      "badConfig",
      "A shadow cannot share a serial port with whatever drives it. Remove `serial`, and name that driver's joints.",
    );
  }
  const missing = (): string[] => [];
  return {
    feed: new BodyFeed(node, settings, clock, reflex, new FingerFeed(settings, clock), step),
    arm: { missing, send: () => {} },
    gripper: { missing, reading: undefined, move: () => {} },
  };
}
