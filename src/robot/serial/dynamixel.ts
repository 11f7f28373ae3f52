import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../core/errors.js";
import type { FingerDevice, MotorState, Scale } from "./device.js";
import { read, reboot, write } from "./dynamixel-bus.js";
import type { Link } from "./link.js";
import type { SerialGripperSettings } from "./settings.js";

const [TORQUE_ENABLE, WATCHDOG, PROFILE_VELOCITY, GOAL, TEMPERATURE] = [64, 98, 112, 116, 146];
/** The addresses that cap and show its load, by operating mode. */
const BY_PWM = { limit: 36, cap: 100, present: 124 };
const LOADS: Readonly<Record<number, typeof BY_PWM>> = {
  3: BY_PWM,
  4: BY_PWM,
  5: { limit: 38, cap: 102, present: 126 },
};
const TIME_BASED_PROFILE = 4;
const ERROR_BITS = ["a wrong voltage", "", "overheating", "an encoder fault", "an electrical fault", "an overload"];
const REBOOT_MS = 500;
const HALF_TURN_STEPS = 2048;

/** The X series, and the MX on its 2.0 firmware. The XL-320 and the P and Y series keep other things at these addresses. */
const hasThisTable = (model: number): boolean => (model >= 1000 && model < 2000) || [30, 311, 321].includes(model);

/** One X-series servo, left in the position mode that it is found in: changing that would cut its torque. */
export class Dynamixel implements FingerDevice {
  #load = BY_PWM;
  #cap = 0;
  /** Absent where that register means a time. */
  #speed: number | undefined;

  constructor(
    private readonly id: number,
    private readonly settings: SerialGripperSettings,
    readonly scale: Scale | undefined,
  ) {}

  async connect(link: Link): Promise<void> {
    const table = await read(link, this.id, 0, 48);
    if (!hasThisTable(table.readUInt16LE(0))) {
      throw new Refusal(
        "wrongDevice",
        `${link.name}: servo ${this.id} is model ${table.readUInt16LE(0)}. Pawl drives only the X and MX series.`,
      );
    }
    const load = LOADS[table.readUInt8(11)];
    if (load === undefined) {
      throw new Refusal(
        "wrongDevice",
        `${link.name}: servo ${this.id} is in operating mode ${table[11]}, where a goal is not a position. ` +
          "Set mode 5 with Dynamixel Wizard, or 3 if it has no 5.",
      );
    }
    const part = (share: number, most: number): number => Math.max(Math.round(share * most), 1);
    this.#load = load;
    this.#cap = part(this.settings.forceShare, table.readUInt16LE(load.limit));
    const timed = table.readUInt8(10) & TIME_BASED_PROFILE;
    this.#speed = timed ? undefined : part(this.settings.speedShare, table.readUInt32LE(44));
  }

  async read(link: Link): Promise<MotorState> {
    const bytes = await read(link, this.id, TORQUE_ENABLE, TEMPERATURE + 1 - TORQUE_ENABLE);
    const at = (address: number, length: number): number => bytes.readIntLE(address - TORQUE_ENABLE, length);
    const faults = ERROR_BITS.filter((name, bit) => name && at(70, 1) & (1 << bit));
    const position = at(132, 4);
    return {
      powered: at(TORQUE_ENABLE, 1) === 1,
      goal: at(GOAL, 4),
      position,
      effort: Math.min(Math.abs(at(this.#load.present, 2) / (at(this.#load.cap, 2) || this.#cap)), 1),
      celsius: at(TEMPERATURE, 1) & 0xff,
      fault: faults.length > 0 ? `reports ${faults.join(" and ")}. Free it, and let it cool` : this.#astray(position),
    };
  }

  async go(link: Link, position: number, from: MotorState): Promise<void> {
    const set = (address: number, value: number, length: number) => write(link, this.id, address, value, length);
    // A watchdog that another program left running refuses every goal once it has tripped.
    await set(WATCHDOG, 0, 1);
    await set(this.#load.cap, this.#cap, 2);
    if (this.#speed !== undefined) await set(PROFILE_VELOCITY, this.#speed, 4);
    if (!from.powered) {
      // Before and after: some models run to the goal that they have as the torque comes on, and some replace it.
      await set(GOAL, position, 4);
      await set(TORQUE_ENABLE, 1, 1);
    }
    await set(GOAL, position, 4);
  }

  /** It forgets its whole turns with its power, and would then push the wrong way, through the fingers' stop. */
  #astray(position: number): string | undefined {
    const nearest = this.scale?.positionFor(this.scale.openingAt(position)) ?? position;
    if (Math.abs(position - nearest) <= HALF_TURN_STEPS) return undefined;
    return "is over half a turn outside its range. Find its open and closed positions again with `pawl gripper status`";
  }

  async revive(link: Link, from: MotorState): Promise<void> {
    // A reboot cuts the torque, so it is only for a servo that has already shut down.
    if (from.fault === undefined || from.powered) return;
    await reboot(link, this.id);
    await sleep(REBOOT_MS);
  }
}
