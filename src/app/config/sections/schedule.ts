import { DEFAULT_SCHEDULE, SCHEDULE_MODES } from "../../../skills/chunk-schedule.js";
import { choice, number } from "../fields.js";

export const schedule = {
  mode: choice({
    doc: "How one chunk [gives way to the next](policies.md#scheduling).",
    of: SCHEDULE_MODES,
    default: DEFAULT_SCHEDULE.mode,
  }),
  blendSeconds: number({
    doc: "Under `blend`, how long the old chunk takes to fade into the new.",
    default: DEFAULT_SCHEDULE.blendSeconds,
    min: 0.01,
    max: 10,
  }),
  ensembleDecay: number({
    doc: "Under `ensemble`, prediction i has the weight exp(-decay * i), and the oldest is 0. Below zero, newer ones count more.",
    default: DEFAULT_SCHEDULE.ensembleDecay,
    min: -5,
    max: 5,
  }),
  settleSeconds: number({
    doc: "When blocking, the longest wait for the arm to come to rest before the next observation.",
    default: DEFAULT_SCHEDULE.settleSeconds,
    min: 0,
    max: 2,
  }),
};
