import { boolean, choice, number, optional } from "../fields.js";

export const recording = {
  enabled: boolean({ doc: "Whether each run writes an MCAP file under `--out`.", default: true }),
  previewHz: number({
    doc: "The most frames a second that are kept of each camera, to be watched.",
    default: 10,
    min: 0,
    max: 120,
  }),
  previews: choice({
    doc: "How those and the policy's pictures are packed. What a witness used is always kept exactly.",
    of: ["jpeg", "png"],
    default: "jpeg",
  }),
  spareSeconds: number({
    doc: "Frames from this long before a look's first are kept exactly too, for a replay with other settings.",
    default: 0.3,
    min: 0,
    max: 4,
  }),
  queueMegabytes: number({ doc: "The most that waits for the disk.", default: 400, min: 1, max: 16_000 }),
  minFreeMegabytes: number({ doc: "With less free on the disk, frames are left out.", default: 500, min: 0, max: 1e9 }),
  maxTotalMegabytes: optional(
    number({
      doc: "Above this total, the oldest recordings under `--out` are deleted. Without it, none ever is.",
      min: 1,
      max: 1e9,
    }),
  ),
};
