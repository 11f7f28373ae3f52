import { Cable } from "./cable.js";
import { DynamixelStandIn, FeetechStandIn, RobotiqStandIn, StsServo } from "./stand-ins.js";

const RANGE = { openPosition: 2800, closedPosition: 2000 };
const blockServo = ({ motor }) => Object.assign(motor, { low: 2300 });

/** Each starts open. `block` puts a thing 30 mm wide between the fingers, and `cap` is the force for a share of 0.3. */
export const MAKES = {
  "robotiq-2f-85": {
    make: () => new RobotiqStandIn(),
    block: ({ motor }) => Object.assign(motor, { high: 150 }),
    cap: 77,
  },
  dynamixel: { make: () => new DynamixelStandIn(2800), block: blockServo, cap: 525, keys: RANGE },
  feetech: { make: () => new StsServo(2800), block: blockServo, cap: 300, keys: RANGE },
};

export async function plugIn(t, device) {
  const cable = await new Cable(device instanceof StsServo ? new FeetechStandIn({ 6: device }) : device).plug();
  t.teardown(() => cable.close());
  return cable;
}
