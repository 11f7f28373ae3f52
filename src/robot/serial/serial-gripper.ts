import { Refusal } from "../../core/errors.js";
import type { Gripper, GripReading } from "../parts.js";
import { stated } from "../ros/stated.js";
import { Connection } from "./connection.js";
import type { FingerDevice } from "./device.js";
import { Dynamixel } from "./dynamixel.js";
import { Feetech } from "./feetech.js";
import { Fingers } from "./fingers.js";
import { Alarm, type SerialHost } from "./host.js";
import { nameOf, type PortSettings } from "./port.js";
import { Robotiq } from "./robotiq.js";
import { scaleOf } from "./scale.js";
import { isRobotiq, type SerialCellSettings } from "./settings.js";
import { LAST_POSITION } from "./sts.js";

/** An SO-100/101's gripper. The factory's id, 1, is that arm's shoulder. */
const SO_GRIPPER_ID = 6;

function deviceOf({ serial, gripper: shape }: SerialCellSettings): [FingerDevice, baud: number] {
  const { gripper } = serial;
  const { id, openPosition, closedPosition } = gripper;
  const driver = stated(gripper.driver, "serial.gripper.driver");
  if (isRobotiq(driver)) return [new Robotiq(driver, id ?? 9, gripper), 115_200];
  if (driver === "dynamixel")
    return [new Dynamixel(id ?? 1, gripper, scaleOf(openPosition, closedPosition, shape)), 57_600];
  const servo = id ?? SO_GRIPPER_ID;
  const device = new Feetech(servo, gripper, ({ minPosition, maxPosition }) => {
    // LeRobot's calibration leaves the jaw's range in the servo, with closed at the low end.
    const calibrated = servo === SO_GRIPPER_ID && minPosition > 0 && maxPosition < LAST_POSITION;
    const [open, closed] = calibrated ? [maxPosition, minPosition] : [];
    return scaleOf(openPosition ?? open, closedPosition ?? closed, shape);
  });
  return [device, 1_000_000];
}

/** A gripper on a port of its own. It writes nothing until it is given a goal, and closing it leaves the grip. */
export class SerialGripper implements Gripper {
  readonly fingers: Fingers;
  readonly connection: Connection;
  readonly #port: PortSettings;

  /** @param key names the port in messages. */
  constructor(settings: SerialCellSettings, host: SerialHost, key = "serial.gripper.port") {
    const { serial } = settings;
    const [device, baud] = deviceOf(settings);
    const alarm = new Alarm("gripperFault", host);
    const fingers = new Fingers(device, serial.hotCelsius, { warn: host.warn, stopped: () => alarm.stopped });
    this.fingers = fingers;
    this.#port = { path: stated(serial.gripper.port, key), baud: serial.gripper.baud ?? baud, key };
    this.connection = new Connection(this.#port, serial, {
      connect: (link) => device.connect(link),
      cycle: async (link) => {
        const askedAt = host.clock.now();
        fingers.take(await device.read(link), askedAt);
        alarm.follow(this.missing()[0]);
        await fingers.act(link);
      },
      settle: () => {
        if (this.connection.failure) fingers.forget();
        alarm.follow(this.missing()[0]);
      },
    });
  }

  get reading(): GripReading | undefined {
    return this.fingers.reading;
  }

  start(): Promise<void> {
    return this.connection.next();
  }

  missing(): string[] {
    const { failure } = this.connection;
    const trouble = this.fingers.state ? this.fingers.trouble : "the gripper has not been read yet.";
    return failure ? [failure.message] : trouble ? [`${nameOf(this.#port)}: ${trouble}`] : [];
  }

  move(openingMetres: number): void {
    this.fingers.move(openingMetres);
  }

  async recover(): Promise<void> {
    await this.connection.next((link) => this.fingers.revive(link));
    const [trouble] = this.missing();
    if (trouble) throw new Refusal("gripperFault", trouble);
  }

  close(): Promise<void> {
    return this.connection.close();
  }
}
