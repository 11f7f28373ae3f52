import type { Frame, Image } from "../../core/frames.js";
import type { Cargo, Entry, Header } from "../format.js";

/** One thing to be written. `at` is on the cell's clock, and never goes back. */
export type Parcel = { readonly at: number; readonly cargo: Cargo } & (
  | { readonly kind: "entry"; readonly sequence: number; readonly entry: Entry }
  | { readonly kind: "tape"; readonly sequence: number; readonly tape: Float64Array }
  | { readonly kind: "preview"; readonly frame: Frame }
  | { readonly kind: "evidence"; readonly frame: Frame }
  | { readonly kind: "policyPicture"; readonly key: string; readonly camera: string; readonly image: Image }
);

export interface RecordingSettings {
  readonly previewHz: number;
  readonly previews: "jpeg" | "png";
  readonly spareSeconds: number;
  readonly queueMegabytes: number;
  readonly minFreeMegabytes: number;
  readonly maxTotalMegabytes: number | undefined;
}

export interface WriterSetup {
  readonly file: string;
  readonly fd: number;
  readonly header: Header;
  readonly settings: RecordingSettings;
}

export interface Batch {
  readonly parcels: readonly Parcel[];
  /** Write the index after these. */
  readonly last: boolean;
  /** The file is about to go, so nothing is pruned for its sake. */
  readonly discarded: boolean;
}

/** The writer's answer to each batch, in order. */
export interface Receipt {
  readonly freeBytes: number;
  /** Why some of it was not written, and what. */
  readonly failure?: { readonly reason: string; readonly lost: readonly Cargo[] } | undefined;
  /** Old recordings that were deleted. */
  readonly pruned: readonly string[];
}

export const MEGABYTE = 1e6;
/** More than most entries take. */
const ENTRY_BYTES = 2000;

export function weightOf(parcel: Parcel): number {
  if (parcel.kind === "entry") return ENTRY_BYTES;
  if (parcel.kind === "tape") return parcel.tape.byteLength;
  if (parcel.kind === "policyPicture") return parcel.image.data.byteLength;
  return parcel.frame.data.byteLength + ((parcel.frame.depth?.packed ?? parcel.frame.depth)?.data.byteLength ?? 0);
}

/** The colour pixels that a parcel holds. */
export function pixelsOf(parcel: Parcel): Uint8Array[] {
  if (parcel.kind === "entry" || parcel.kind === "tape") return [];
  return [parcel.kind === "policyPicture" ? parcel.image.data : parcel.frame.data];
}

/**
 * The parcel with the next of `copies` for its pixels, and a copy of its depth. What can be given away is added to
 * `moved`. Posting a view would copy all of the buffer under it.
 */
export function forPosting(parcel: Parcel, copies: Uint8Array[], moved: ArrayBuffer[]): Parcel {
  const own = <T extends ArrayBufferView>(copy: T): T => {
    if (copy.buffer instanceof ArrayBuffer) moved.push(copy.buffer);
    return copy;
  };
  if (parcel.kind === "entry" || parcel.kind === "tape") return parcel;
  const data = own(copies.shift() as Uint8Array);
  if (parcel.kind === "policyPicture") return { ...parcel, image: { ...parcel.image, data } };
  const { depth } = parcel.frame;
  return { ...parcel, frame: { ...parcel.frame, data, depth: depth && { ...depth, data: own(depth.data.slice()) } } };
}
