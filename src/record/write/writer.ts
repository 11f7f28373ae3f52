import { type FileHandle, mkdir, open, rm, statfs } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { Release } from "../../core/claimed-names.js";
import { messageOf, Refusal } from "../../core/errors.js";
import { Scratch } from "../../perception/pixels/scratch.js";
import type { Cargo, Header } from "../format.js";
import { bareEnding } from "../mcap/summary.js";
import { markOpen } from "../open-mark.js";
import { openingOf } from "../opening.js";
import { Backlog } from "./backlog.js";
import {
  type Batch,
  forPosting,
  MEGABYTE,
  type Parcel,
  pixelsOf,
  type Receipt,
  type RecordingSettings,
  type WriterSetup,
} from "./parcels.js";
import { prune } from "./prune.js";

/** A disk that takes no batch for this long is given up on at the end. */
const HUNG_MS = 20_000;
const STARTING_MS = 5000;

export interface WriterOrder {
  readonly folder: string;
  /** A number is added if a file has this name already. */
  readonly name: string;
  readonly header: Header;
  readonly settings: RecordingSettings;
  readonly warn: (text: string) => void;
}

const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

function tellPruned(files: readonly string[], warn: (text: string) => void): void {
  const more = files.length > 3 ? ` and ${files.length - 3} more` : "";
  if (files.length > 0) warn(`Deleted under recording.maxTotalMegabytes: ${files.slice(0, 3).join(", ")}${more}.`);
}

async function freeBytesIn(folder: string): Promise<number> {
  const { bavail, bsize } = await statfs(folder);
  return bavail * bsize;
}

async function createNew(folder: string, name: string): Promise<{ file: string; handle: FileHandle }> {
  for (let count = 1; ; count++) {
    const file = join(folder, `${name}${count > 1 ? `-${count}` : ""}.mcap`);
    try {
      return { file, handle: await open(file, "wx") };
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    }
  }
}

/** The main thread's end of a recording's file: a bounded queue, and the thread that empties it. */
export class Writer {
  readonly #backlog: Backlog;
  readonly #worker: Worker;
  readonly #warn: (text: string) => void;
  readonly #scratch = new Scratch();
  /** For each batch that the writer has, what takes its pixels back. */
  readonly #unanswered: (() => void)[] = [];
  #sending: Promise<void> | undefined;
  #ended = false;
  #discarded = false;
  #unmark: Release | undefined;
  #onReceipt = (): void => {};

  /** Throws a `Refusal` for a folder that cannot be written. A full disk only warns, and gives no writer. */
  static async open(order: WriterOrder): Promise<Writer | undefined> {
    const { folder, name, header, settings, warn } = order;
    let created: { file: string; handle: FileHandle } | undefined;
    try {
      await mkdir(folder, { recursive: true });
      // Under a cap, old recordings may be what fills the disk. Otherwise a run that is then refused deletes nothing.
      if (
        settings.maxTotalMegabytes !== undefined &&
        (await freeBytesIn(folder)) <= settings.minFreeMegabytes * MEGABYTE
      )
        tellPruned(await prune(folder, settings.maxTotalMegabytes * MEGABYTE), warn);
      created = await createNew(folder, name);
      // The file is whole from its first write on.
      await created.handle.writeFile(Buffer.concat([openingOf(header).bytes, bareEnding()]));
      const writer = new Writer(created.file, created.handle, await freeBytesIn(folder), order);
      writer.#unmark = await markOpen(created.handle);
      await writer.#started();
      return writer;
    } catch (error) {
      await created?.handle.close();
      if (created) await rm(created.file, { force: true });
      if (!["ENOSPC", "EDQUOT", "EFBIG"].includes(codeOf(error) ?? "")) {
        throw new Refusal(
          "badOutFolder",
          `Cannot write under ${folder}: ${messageOf(error)}. Name another folder with --out.`,
        );
      }
      warn(`The disk is full, so this run is not recorded. Free some space under ${folder}.`);
      return undefined;
    }
  }

  private constructor(
    readonly file: string,
    private readonly handle: FileHandle,
    freeBytes: number,
    { header, settings, warn }: WriterOrder,
  ) {
    const workerData: WriterSetup = { file, fd: handle.fd, header, settings };
    this.#warn = warn;
    this.#backlog = new Backlog(settings, freeBytes, warn);
    this.#worker = new Worker(new URL("./worker.js", import.meta.url), { workerData, execArgv: [] });
    this.#worker.on("message", (receipt: Receipt) => this.#settle(receipt));
    this.#worker.on("error", (error) => this.#giveUp(`its writer failed: ${messageOf(error)}`));
    this.#worker.unref();
  }

  get dropped(): Record<Cargo, number> {
    return { ...this.#backlog.dropped };
  }

  /** Never waits. Returns whether the parcel was taken. */
  offer(parcel: Parcel): boolean {
    return !this.#ended && this.#backlog.offer(parcel);
  }

  /** Hands the writer what waits, one batch to each turn of the event loop, so that joint samples come between. */
  send(): Promise<void> {
    const pump = async (): Promise<void> => {
      await setImmediate();
      for (; this.#backlog.waiting && !this.#ended; await setImmediate()) this.#post(false);
      this.#sending = undefined;
    };
    this.#sending ??= pump();
    return this.#sending;
  }

  /** Writes what is left, and the index. */
  async close(): Promise<void> {
    await this.send();
    if (!this.#ended) this.#post(true);
    while (this.#unanswered.length > 0 && !this.#ended) {
      const hung = setTimeout(() => this.#giveUp(`the disk took nothing for ${HUNG_MS / 1000} s`), HUNG_MS);
      await new Promise<void>((resolve) => {
        this.#onReceipt = resolve;
      });
      clearTimeout(hung);
    }
    // A thread that is stuck in a write cannot be ended, and its descriptor must not be given to another file.
    const released = this.#worker
      .terminate()
      .then(() => this.#unmark?.())
      .then(() => this.handle.close())
      .catch((error) => this.#giveUp(messageOf(error)));
    if (!this.#ended) await released;
    this.#ended = true;
  }

  /** @param closing ends it, where that is more than `close`. */
  async discard(closing = () => this.close()): Promise<void> {
    this.#discarded = true;
    await closing();
    await rm(this.file, { force: true });
  }

  /** What happened while the thread was still loading would be lost in a crash. */
  #started(): Promise<void> {
    return new Promise((resolve) => {
      const slow = setTimeout(resolve, STARTING_MS);
      this.#onReceipt = () => {
        clearTimeout(slow);
        resolve();
      };
      this.#post(false);
    });
  }

  #post(last: boolean): void {
    const taken = this.#backlog.take();
    const post = (copies: Uint8Array[]): Promise<void> => {
      const moved: ArrayBuffer[] = [];
      const parcels = taken.map((parcel) => forPosting(parcel, copies, moved));
      this.#worker.postMessage({ parcels, last, discarded: this.#discarded } satisfies Batch, moved);
      return new Promise((answered) => this.#unanswered.push(answered));
    };
    this.#scratch.lend(taken.flatMap(pixelsOf), post).catch((error) => this.#giveUp(messageOf(error)));
  }

  #settle(receipt: Receipt): void {
    this.#unanswered.shift()?.();
    this.#backlog.settle(receipt);
    tellPruned(receipt.pruned, this.#warn);
    this.#onReceipt();
  }

  #giveUp(cause: string): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#warn(`The recording ${this.file} ends here, because ${cause}. Check the disk.`);
    this.#onReceipt();
  }
}
