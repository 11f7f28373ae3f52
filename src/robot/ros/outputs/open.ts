import { Refusal } from "../../../core/errors.js";
import type { ArmOutput, Gripper } from "../../parts.js";
import type { RosHost } from "../hardware.js";
import { type ArmJoint, armJointOf } from "./arm-joint.js";
import type { Controller } from "./controller.js";
import { CrispController, FziController, ServoPoseController } from "./poses.js";
import { PositionController } from "./position.js";
import { OUTPUTS, type OutputName } from "./settings.js";
import { TrajectoryController } from "./trajectory.js";
import { ServoTwistController } from "./twist.js";
import { CommandWriter } from "./writer.js";

const CONTROLLERS: Record<OutputName, new (host: RosHost, armJoint: ArmJoint | undefined) => Controller> = {
  trajectory: TrajectoryController,
  position: PositionController,
  servoTwist: ServoTwistController,
  servoPose: ServoPoseController,
  pose: FziController,
  crisp: CrispController,
};

export function openOutput(host: RosHost, gripper: Gripper): ArmOutput {
  const { output } = host.settings.ros.arm;
  const armJoint = armJointOf(gripper);
  if (armJoint && OUTPUTS[output].followingMetres !== undefined) {
    throw new Refusal(
      "badConfig",
      `ros.gripper.driver is armJoint, and a ${output} command has no joints. ` +
        "Give the gripper a controller of its own, or set ros.arm.output to trajectory or position.",
    );
  }
  return new CommandWriter(host, new CONTROLLERS[output](host, armJoint));
}
