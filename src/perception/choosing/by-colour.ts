import type { PlainFrame } from "../../core/frames.js";
import type { Chooser, Match, Proposal } from "../../core/grounding.js";
import type { Blob } from "../../core/pixels.js";
import type { Recogniser } from "../../core/things.js";
import { matchesOf } from "./matches.js";

/** Low, since shade and print take their part, and a detector's box holds some table too. */
const LEAST_SHARE = 1 / 3;
/** This runs beside the reflex, so it reads a bounded number of pixels however large the frame is. */
const SAMPLES_ACROSS = 24;

function shareCovered({ box, mask }: Proposal, blobs: readonly Blob[], width: number): number {
  const stepOver = (low: number, high: number): number => Math.ceil((high - low + 1) / SAMPLES_ACROSS);
  let inside = 0;
  let covered = 0;
  for (let y = box.top; y <= box.bottom; y += stepOver(box.top, box.bottom)) {
    for (let x = box.left; x <= box.right; x += stepOver(box.left, box.right)) {
      const at = y * width + x;
      if (mask && !mask[at]) continue;
      inside += 1;
      if (blobs.some((blob) => blob.mask[at])) covered += 1;
    }
  }
  return inside === 0 ? 0 : covered / inside;
}

/** Chooses the proposals that have the thing's colours. It needs no model, and sees no shape. */
export class ColourChooser implements Chooser {
  readonly label = "colour";

  constructor(private readonly colours: Recogniser) {}

  knows(name: string): boolean {
    return this.colours.knows(name);
  }

  async choose(name: string, frame: PlainFrame, proposals: readonly Proposal[]): Promise<readonly Match[]> {
    const blobs = await this.colours.find(name, frame);
    const shares = proposals.map((proposal) => shareCovered(proposal, blobs, frame.width));
    return matchesOf(shares, LEAST_SHARE);
  }
}
