import type { FingerDevice, MotorState, Scale } from "./device.js";
import type { Link } from "./link.js";
import { readRegisters, writeRegisters } from "./modbus.js";
import { scaleOf } from "./scale.js";
import { ROBOTIQS, type RobotiqName, type SerialGripperSettings } from "./settings.js";

const [REQUEST, STATUS] = [0x03e8, 0x07d0];
const [ACTIVE, GO] = [1, 8];
const READY = 3;
const [MOVING, AT_GOAL] = [0, 3];
const OPEN_POSITION = 3;
const FULL = 255;
/** Its peak current, in its own steps of about 10 mA. */
const FULL_CURRENT = 100;

const HOT = 8;
/** Says only that nobody spoke to it for a second, as before every start. */
const WAS_UNHEARD = 9;
const MAJOR_FAULTS: Readonly<Record<number, string>> = {
  10: "too low a voltage",
  11: "an automatic release",
  12: "an internal fault",
  13: "a failed activation",
  14: "too much current",
  15: "an automatic release",
};
const ACTIVATE = "Take out what it holds and run `pawl gripper open`, which sweeps the fingers to activate it";

function faultOf(code: number, ready: boolean): string | undefined {
  if (code === HOT) return "is too hot (fault 8). Let it cool";
  if (code in MAJOR_FAULTS) return `reports ${MAJOR_FAULTS[code]} (fault ${code}). ${ACTIVATE}`;
  if (!ready) return `is not activated, as after its power was off. ${ACTIVATE}`;
  return code === 0 || code === WAS_UNHEARD ? undefined : `reports fault ${code}. ${ACTIVATE}`;
}

/** A 2F-85, a 2F-140 or a Hand-E. */
export class Robotiq implements FingerDevice {
  readonly scale: Scale;

  constructor(
    model: RobotiqName,
    private readonly id: number,
    private readonly settings: SerialGripperSettings,
  ) {
    const { strokeMetres, closedPosition } = ROBOTIQS[model];
    const [open, closed] = [settings.openPosition ?? OPEN_POSITION, settings.closedPosition ?? closedPosition];
    // Its position is already about linear in the gap, whatever its linkage.
    const shape = { maxOpeningMetres: strokeMetres, jaw: "linear", swingRadians: 0 } as const;
    const { openingAt, positionFor } = scaleOf(open, closed, shape) as Scale;
    // Its ends vary a little from one gripper to the next, and it finds them itself.
    this.scale = {
      openingAt,
      positionFor: (metres) => (metres <= 0 ? FULL : metres >= strokeMetres ? 0 : positionFor(metres)),
    };
  }

  async connect(): Promise<void> {}

  async read(link: Link): Promise<MotorState> {
    const [status = 0, , faults = 0, goal = 0, position = 0, current = 0] = await readRegisters(
      link,
      this.id,
      STATUS,
      3,
    );
    const code = faults & 0x0f;
    const ready = (status & ACTIVE) !== 0 && ((status >> 4) & 3) === READY;
    const found = status & GO ? status >> 6 : MOVING;
    return {
      powered: ready && (code === 0 || code === HOT || code === WAS_UNHEARD),
      position,
      goal,
      effort: Math.min(current / FULL_CURRENT, 1),
      fault: faultOf(code, ready),
      asleep: !ready && code !== HOT && !(code in MAJOR_FAULTS),
      contact: found === MOVING ? "moving" : found !== AT_GOAL,
    };
  }

  async go(link: Link, position: number, from: MotorState): Promise<void> {
    // A goal carries the activation bit, and would start the sweep in a gripper that has lost it.
    if (!from.powered) return;
    const shares = [this.settings.speedShare, this.settings.forceShare].map((share) => Math.round(share * FULL));
    await writeRegisters(link, this.id, REQUEST, [ACTIVE | GO, 0, 0, position, ...shares]);
  }

  async activate(link: Link): Promise<void> {
    for (const action of [0, ACTIVE]) await writeRegisters(link, this.id, REQUEST, [action, 0, 0, 0, 0, 0]);
  }
}
