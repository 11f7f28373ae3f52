import type { Cargo } from "../format.js";
import { MEGABYTE, type Parcel, type Receipt, type RecordingSettings, weightOf } from "./parcels.js";

/** The share of the queue above which each cargo is turned away, and of the disk's reserve below which it is. */
const LIMITS: Record<Cargo, { readonly queue: number; readonly reserve: number; readonly what: string }> = {
  previews: { queue: 0.25, reserve: 1, what: "frames that no witness used" },
  spares: { queue: 0.4, reserve: 0.75, what: "frames that a replay with other settings might need" },
  evidence: { queue: 0.9, reserve: 0.25, what: "frames that a witness used" },
  entries: { queue: 1, reserve: 0, what: "joints, commands and verdicts too, and has a gap" },
};
/** A batch is copied on the reflex's thread, so it is kept to about one frame. */
const BATCH_BYTES = 500_000;
/** After a failed write, frames stay out for this many good ones. A quota does not show in the free space. */
const WARY_BATCHES = 25;

/** The bounded queue before the writer. It decides what is left out when the disk is slow or full. */
export class Backlog {
  readonly dropped: Record<Cargo, number> = { previews: 0, spares: 0, evidence: 0, entries: 0 };
  readonly #waiting: Parcel[] = [];
  /** The weight of each batch that the writer has. */
  readonly #sent: number[] = [];
  #bytes = 0;
  #wary = 0;

  /** @param warn hears once of each cargo that is dropped. */
  constructor(
    private readonly settings: RecordingSettings,
    private freeBytes: number,
    private readonly warn: (text: string) => void,
  ) {}

  get waiting(): boolean {
    return this.#waiting.length > 0;
  }

  /** Returns whether it was taken. */
  offer(parcel: Parcel): boolean {
    const { queue, reserve } = LIMITS[parcel.cargo];
    const { queueMegabytes, minFreeMegabytes } = this.settings;
    const weight = weightOf(parcel);
    if (reserve > 0 && (this.#wary > 0 || this.freeBytes - this.#bytes < reserve * minFreeMegabytes * MEGABYTE)) {
      this.#drop(parcel.cargo, "The disk is nearly full", "Free some space, or set recording.maxTotalMegabytes.");
      return false;
    }
    if (this.#bytes + weight > queue * queueMegabytes * MEGABYTE) {
      this.#drop(parcel.cargo, "The disk does not keep up", "Use a faster one, or lower recording.previewHz.");
      return false;
    }
    this.#bytes += weight;
    this.#waiting.push(parcel);
    return true;
  }

  /** The oldest parcels. They count against the bound until their receipt comes. */
  take(): Parcel[] {
    let bytes = 0;
    let count = 0;
    while (count < this.#waiting.length && bytes < BATCH_BYTES) bytes += weightOf(this.#waiting[count++] as Parcel);
    this.#sent.push(bytes);
    return this.#waiting.splice(0, count);
  }

  settle({ freeBytes, failure }: Receipt): void {
    this.#bytes -= this.#sent.shift() ?? 0;
    this.freeBytes = freeBytes;
    this.#wary = failure ? WARY_BATCHES : Math.max(0, this.#wary - 1);
    for (const cargo of failure?.lost ?? []) {
      this.#drop(cargo, `A write failed (${failure?.reason})`, "Free some space, or check the disk.");
    }
  }

  #drop(cargo: Cargo, cause: string, nextStep: string): void {
    if (this.dropped[cargo]++ === 0) this.warn(`${cause}, so the recording drops ${LIMITS[cargo].what}. ${nextStep}`);
  }
}
