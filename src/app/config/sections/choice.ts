import { choice } from "../fields.js";

export const CHOOSERS = ["picture", "colour", "vlm", "text"] as const;

export const choiceSection = {
  by: choice({
    doc: "How a name is [matched](choosing.md) to what is seen. `auto` takes the first of the others that knows it.",
    of: ["auto", ...CHOOSERS],
    default: "auto",
  }),
};
