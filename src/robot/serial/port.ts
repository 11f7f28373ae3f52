import { readSync, writeSync } from "node:fs";
import { access, constants, realpath, stat } from "node:fs/promises";
import { messageOf, Refusal } from "../../core/errors.js";
import { holderOf } from "./holders.js";

export interface PortSettings {
  readonly path: string;
  readonly baud: number;
  /** The config key or the flag that named it. */
  readonly key: string;
}

/** What `serialport` opens on Linux. */
interface Binding {
  readonly fd: number | null;
  readonly poller: { once(event: "readable", listener: (error: Error | null) => void): unknown };
  close(): Promise<void>;
}

/** Many times the longest reply. Older bytes are dropped, so a babbling device costs little. */
const KEPT_BYTES = 2048;
const NOTHING = Buffer.alloc(0);

export const nameOf = ({ path, key }: PortSettings): string => `${path} (${key})`;

const inUse = (settings: PortSettings, holder: string): Refusal =>
  new Refusal("portInUse", `${nameOf(settings)} is in use by ${holder}. End that program first.`);

async function deviceAt(settings: PortSettings): Promise<string> {
  const refuse = (why: string): never => {
    throw new Refusal("noPort", `${nameOf(settings)} ${why}`);
  };
  const device = await realpath(settings.path).catch(() =>
    refuse("does not exist. Plug it in, and look for its name in /dev/serial/by-id."),
  );
  if (!(await stat(device)).isCharacterDevice()) refuse("is not a serial port. Look in /dev/serial/by-id.");
  await access(device, constants.R_OK | constants.W_OK).catch(() =>
    refuse("is closed to this user. Add the user to the port's group, usually dialout, and log in again."),
  );
  return device;
}

/**
 * A locked serial port. Its descriptor never blocks, and is read and written directly: a stream would queue each byte
 * in Node's thread pool, behind pictures and files, and could deliver a goal after a stop.
 */
export class Port {
  /** What has come since the last `write`. */
  received = NOTHING;
  /** Why it is of no more use. */
  lost: Refusal | undefined;
  onChange: () => void = () => {};
  readonly #chunk = Buffer.alloc(KEPT_BYTES);

  /** Throws a `Refusal`. */
  static async open(settings: PortSettings): Promise<Port> {
    const device = await deviceAt(settings);
    // Before opening, which would change the line's settings under its user.
    const holder = await holderOf(device);
    if (holder !== undefined) throw inUse(settings, holder);
    const { SerialPort } = await import("serialport");
    const options = { path: device, baudRate: settings.baud, lock: true, hupcl: false };
    const binding = (await SerialPort.binding.open(options).catch((error) => {
      if (/lock|busy/i.test(messageOf(error))) throw inUse(settings, "another program");
      throw new Refusal(
        "noPort",
        `${nameOf(settings)} is no serial port at ${settings.baud} baud: ${messageOf(error)}`,
      );
    })) as Binding;
    return new Port(binding, settings);
  }

  private constructor(
    private readonly binding: Binding,
    readonly settings: PortSettings,
  ) {
    this.#listen();
  }

  /** Takes in what the kernel has. */
  drain(): void {
    if (this.lost) return;
    try {
      const count = readSync(this.binding.fd as number, this.#chunk, 0, KEPT_BYTES, null);
      if (count === 0) this.#lose();
      this.received = Buffer.concat([this.received, this.#chunk.subarray(0, count)]).subarray(-KEPT_BYTES);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") this.#lose();
    }
  }

  /** Forgets what came before, which can answer nothing that is asked now. */
  write(bytes: Buffer): void {
    this.drain();
    this.received = NOTHING;
    try {
      if (!this.lost && writeSync(this.binding.fd as number, bytes) < bytes.length) this.#lose();
    } catch {
      this.#lose();
    }
    if (this.lost) throw this.lost;
  }

  async close(): Promise<void> {
    this.#lose();
    await this.binding.close().catch(() => {});
  }

  #listen(): void {
    this.binding.poller.once("readable", (error) => {
      if (error) this.#lose();
      this.drain();
      if (!this.lost) this.#listen();
      this.onChange();
    });
  }

  #lose(): void {
    this.lost ??= new Refusal("portLost", `${nameOf(this.settings)} was unplugged, or takes no data. Check its cable.`);
  }
}
