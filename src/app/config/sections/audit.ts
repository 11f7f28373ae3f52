import { choice } from "../fields.js";

export const audit = {
  time: choice({
    doc: "What times a bag's messages: their stamps, or when they were logged, for sensors that share no clock.",
    of: ["stamps", "log"],
    default: "stamps",
  }),
};
