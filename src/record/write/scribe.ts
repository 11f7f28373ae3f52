import { fdatasyncSync, statfsSync } from "node:fs";
import { dirname } from "node:path";
import zstd from "@foxglove/wasm-zstd";
import { messageOf } from "../../core/errors.js";
import type { Cargo } from "../format.js";
import { McapFile } from "../mcap/file.js";
import { openingOf } from "../opening.js";
import { Encoder } from "./encoder.js";
import { type Batch, MEGABYTE, type Parcel, type Receipt, type WriterSetup } from "./parcels.js";
import { prune } from "./prune.js";

/** With the recorder's own period, a power cut then loses under a second. */
const SYNC_MS = 500;
/** Pruning reads the whole folder, so it waits until the recording has grown by this share of the cap. */
const PRUNE_SHARE = 0.02;

function attempt(work: () => void): string | undefined {
  try {
    work();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** Encodes each batch and appends it to one recording's file. It blocks: keep it off the main thread. */
export class Scribe {
  readonly #mcap: McapFile;
  readonly #encoder: Encoder;
  #syncedAt = 0;
  #prunedAt: number;

  constructor(private readonly setup: WriterSetup) {
    const { fd, header, settings } = setup;
    const opening = openingOf(header);
    this.#mcap = new McapFile(fd, opening.bytes.length, opening.summary);
    this.#encoder = new Encoder(header, settings);
    this.#prunedAt = this.#mcap.dataEnd;
  }

  /** One at a time. */
  async take({ parcels, last, discarded }: Batch): Promise<Receipt> {
    const { file, fd } = this.setup;
    await zstd.isLoaded;
    let failure = await this.#write(parcels);
    const failed = (reason: string | undefined): void => {
      if (reason !== undefined) failure ??= { reason, lost: [] };
    };
    if (last) failed(attempt(() => this.#mcap.finish()));
    if (last || performance.now() - this.#syncedAt > SYNC_MS) {
      failed(attempt(() => fdatasyncSync(fd)));
      this.#syncedAt = performance.now();
    }
    const pruned = discarded ? [] : await this.#pruneIfDue(last).catch((error) => void failed(messageOf(error)));
    let freeBytes = 0;
    failed(
      attempt(() => {
        const { bavail, bsize } = statfsSync(dirname(file));
        freeBytes = bavail * bsize;
      }),
    );
    return { freeBytes, failure, pruned: pruned ?? [] };
  }

  /** What does not fit is tried again with fewer kinds of frame. */
  async #write(parcels: readonly Parcel[]): Promise<Receipt["failure"]> {
    let reason: string | undefined;
    const lost: Cargo[] = [];
    const encode = async (parcel: Parcel) => {
      const messages = await this.#encoder.encode(parcel).catch((error) => {
        reason ??= messageOf(error);
        lost.push(parcel.cargo);
        return [];
      });
      return { cargo: parcel.cargo, messages };
    };
    let rest = await Promise.all(parcels.map(encode));
    for (const next of [["previews", "spares"], ["evidence"], ["entries"]]) {
      const failed = attempt(() => this.#mcap.append(rest.flatMap(({ messages }) => messages)));
      if (failed === undefined) break;
      reason ??= failed;
      lost.push(...rest.map(({ cargo }) => cargo).filter((cargo) => next.includes(cargo)));
      rest = rest.filter(({ cargo }) => !next.includes(cargo));
    }
    return reason === undefined ? undefined : { reason, lost };
  }

  async #pruneIfDue(last: boolean): Promise<string[]> {
    const { file, settings } = this.setup;
    if (settings.maxTotalMegabytes === undefined) return [];
    const cap = settings.maxTotalMegabytes * MEGABYTE;
    if (!last && this.#mcap.dataEnd < this.#prunedAt + PRUNE_SHARE * cap) return [];
    this.#prunedAt = this.#mcap.dataEnd;
    return prune(dirname(file), cap);
  }
}
