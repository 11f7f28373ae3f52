import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Refusal } from "../core/errors.js";
import type { Config } from "./config/schema.js";

const PAWL = resolve(fileURLToPath(new URL("../..", import.meta.url)));

/** Pawl's own server for a LeRobot checkpoint. */
export const LEROBOT_COMMAND = [
  "{python}",
  "{pawl}/python/lerobot_server.py",
  "--checkpoint",
  "{checkpoint}",
  "--port",
  "{port}",
];

/** Each word stays one word, whatever is put into it. Other braces, as in JSON, are left alone. */
export function fillCommand(
  command: readonly string[],
  port: number,
  { python, checkpoint }: Config["serving"],
): string[] {
  const values: Readonly<Record<string, string | undefined>> = { port: String(port), python, checkpoint, pawl: PAWL };
  return command.map((word) =>
    word.replace(/\{(port|python|checkpoint|pawl)\}/g, (_, name: string) => {
      const value = values[name];
      if (value !== undefined) return value;
      const step = "Set serving.checkpoint, or give --checkpoint to pawl policy serve and its URL as --policy-url.";
      throw new Refusal("noCheckpoint", `The policy's server needs a checkpoint. ${step}`);
    }),
  );
}
