import { optional, path } from "../fields.js";

export const journal = {
  file: optional(
    path({
      doc: "Where the daemon keeps its task and its stop across a restart. Without it, a file named for the cell under `--out`.",
    }),
  ),
};
