import type { FingerDevice, MotorState, Scale } from "./device.js";
import { read, write } from "./feetech-bus.js";
import type { Link } from "./link.js";
import type { SerialGripperSettings } from "./settings.js";
import {
  FULL_SPEED,
  MOTION,
  motionBytes,
  readSetup,
  STATE_BYTES,
  type StsSetup,
  stateOf,
  TORQUE_ENABLE,
} from "./sts.js";

/** One STS servo as a gripper. */
export class Feetech implements FingerDevice {
  scale: Scale | undefined;
  #setup: StsSetup | undefined;

  /** @param scaleFor may take the range from the limits that the servo keeps. */
  constructor(
    private readonly id: number,
    private readonly settings: SerialGripperSettings,
    private readonly scaleFor: (setup: StsSetup) => Scale | undefined,
  ) {}

  async connect(link: Link): Promise<void> {
    this.#setup = await readSetup(link, this.id);
    this.scale = this.scaleFor(this.#setup);
  }

  async read(link: Link): Promise<MotorState> {
    return stateOf(await read(link, this.id, TORQUE_ENABLE, STATE_BYTES));
  }

  async go(link: Link, position: number, from: MotorState): Promise<void> {
    const { speedShare, forceShare } = this.settings;
    await write(
      link,
      this.id,
      MOTION,
      motionBytes(this.#setup as StsSetup, position, speedShare * FULL_SPEED, forceShare),
    );
    if (!from.powered) await write(link, this.id, TORQUE_ENABLE, [1]);
  }
}
