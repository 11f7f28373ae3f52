import { readFileSync, statSync } from "node:fs";
import { messageOf, Refusal } from "./errors.js";

/** Reads a UTF-8 file that a user named, less any byte order mark and with plain line ends. */
export function readUserText(file: string, maxBytes: number): string {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error("it is not a file");
    if (stats.size > maxBytes) throw new Error(`it has ${stats.size} bytes and the limit is ${maxBytes}`);
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file)).replace(/\r\n?/g, "\n");
  } catch (error) {
    throw new Refusal("unreadableFile", `Cannot read ${file}: ${messageOf(error)}. Name a text file saved as UTF-8.`);
  }
}
