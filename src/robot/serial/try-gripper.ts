// What `pawl gripper` does: a person's own order to a gripper that is no part of a running cell.
import { Refusal } from "../../core/errors.js";
import type { Fault } from "../../core/faults.js";
import type { FingerDevice } from "./device.js";
import { SerialGripper } from "./serial-gripper.js";
import type { SerialCellSettings } from "./settings.js";

export const GRIPPER_ORDERS = ["status", "open", "close"] as const;
export type GripperOrder = (typeof GRIPPER_ORDERS)[number];

export interface GripperStatus {
  /** Null for a servo whose range is not known. */
  readonly openingMetres: number | null;
  readonly holding: boolean;
  readonly fault: Pick<Fault, "code" | "message"> | null;
  /** False for a Robotiq that has not been activated. */
  readonly activated: boolean;
  /** Its torque is on. */
  readonly powered: boolean;
  /** In the gripper's own units. */
  readonly position: number;
  readonly effort: number;
  readonly celsius: number | null;
}

/** A Hand-E at its slowest takes 2.5 s for a stroke, and an activation has two. */
const TRAVEL_SECONDS = 10;
/** Long enough for a servo to be seen standing still. */
const LOOK_SECONDS = 0.3;

/** A servo that rubs, or presses on something soft, stops with too little effort to say why. */
const [STILL_SECONDS, STILL_STEPS] = [1.5, 2];
/** Of the widest gap. */
const ARRIVED_SHARE = 0.1;

const now = (): number => performance.now() / 1000;

const widestOf = ({ scale }: FingerDevice): number => scale?.openingAt(scale.positionFor(Infinity)) ?? 1;

class Trial {
  #stirred = { position: Number.NaN, at: 0 };

  constructor(
    private readonly gripper: SerialGripper,
    private readonly say: (text: string) => void,
  ) {}

  /** Gives what went wrong once the fingers may have moved. Before that, it throws a `Refusal`. */
  async obey(order: GripperOrder): Promise<string | undefined> {
    const { gripper } = this;
    const { fingers, connection } = gripper;
    await gripper.start();
    await this.#until(LOOK_SECONDS, () => fingers.reading?.detected !== undefined || !fingers.state?.powered);
    if (order === "status") return fingers.state?.asleep ? undefined : gripper.missing()[0];
    if (fingers.device.scale === undefined) {
      throw new Refusal(
        "badUsage",
        "Give --open-position and --closed-position. To find them, move the fingers by hand and run pawl gripper status.",
      );
    }
    try {
      if (!fingers.state?.powered) await this.#wake(order);
      // Opening is how a hot or overloaded gripper is relieved.
      const relieves = order === "open" && fingers.state?.powered === true;
      if (fingers.trouble && !relieves) return gripper.missing()[0];
      gripper.move(order === "open" ? Number.POSITIVE_INFINITY : 0);
      await connection.next();
      const ended = await this.#until(TRAVEL_SECONDS, () => this.#rests() || (!relieves && !!fingers.trouble));
      const restless = `The fingers did not reach a stop in ${TRAVEL_SECONDS} s. Check the gripper's power and speed.`;
      return gripper.missing()[0] ?? (ended ? this.#shortfall(order) : restless);
    } catch (error) {
      if (error instanceof Refusal && error.code !== "mayBeHolding") return error.message;
      throw error;
    }
  }

  #rests(): boolean {
    const { reading, state, busy } = this.gripper.fingers;
    const position = state?.position ?? Number.NaN;
    const judgesItself = state?.contact !== undefined;
    if (busy || judgesItself || !(Math.abs(position - this.#stirred.position) <= STILL_STEPS))
      this.#stirred = { position, at: now() };
    return reading?.detected !== undefined || now() - this.#stirred.at >= STILL_SECONDS;
  }

  /** Of fingers at rest. */
  #shortfall(order: GripperOrder): string | undefined {
    const { reading, device, holding } = this.gripper.fingers;
    const share = (reading?.openingMetres ?? 0) / widestOf(device);
    if (order === "open" && reading?.detected)
      return "Something keeps the fingers from opening. Free them, or check --open-position.";
    const arrived = holding || (order === "open" ? 1 - share : share) <= ARRIVED_SHARE;
    if (arrived || reading?.detected === false) return undefined;
    return "The fingers stopped short, with little effort. Check their range against the servo's own limits.";
  }

  async #wake(order: GripperOrder): Promise<void> {
    const { fingers, connection } = this.gripper;
    const { device, state } = fingers;
    await connection.next((link) => fingers.revive(link));
    if (device.activate === undefined) return;
    const share = (fingers.reading?.openingMetres ?? 0) / widestOf(device);
    if (order === "close" && !(state?.asleep && (share > 0.9 || share < 0.03))) {
      throw new Refusal(
        "mayBeHolding",
        "The gripper must be activated, which would drop whatever it holds. Take that out, and run pawl gripper open.",
      );
    }
    this.say("Activating the gripper: its fingers open and close fully.");
    await connection.next(async (link) => device.activate?.(link));
    await this.#until(TRAVEL_SECONDS, () => fingers.state?.powered === true);
  }

  async #until(seconds: number, done: () => boolean): Promise<boolean> {
    const deadline = now() + seconds;
    while (!done() && now() < deadline) await this.gripper.connection.next();
    return done();
  }
}

/** Leaves the gripper's torque on, so that it keeps what it holds. Throws a `Refusal` before any motion. */
export async function tryGripper(
  order: GripperOrder,
  settings: SerialCellSettings,
  portKey: string,
  say: (text: string) => void,
): Promise<GripperStatus> {
  const none = (): undefined => undefined;
  const host = { clock: { now }, reflex: { body: none, stop: none }, raise: none, warn: say };
  const gripper = new SerialGripper(settings, host, portKey);
  try {
    const message = await new Trial(gripper, say).obey(order);
    const { reading, holding, state } = gripper.fingers;
    const { powered = false, asleep, position = 0, effort = 0, celsius = null } = state ?? {};
    const fault = message === undefined ? null : ({ code: "gripperFault", message } as const);
    return {
      openingMetres: reading?.openingMetres ?? null,
      holding,
      fault,
      activated: !asleep,
      powered,
      position,
      effort,
      celsius,
    };
  } finally {
    await gripper.close();
  }
}
