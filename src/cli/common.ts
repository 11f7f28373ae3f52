// What every command shares, apart from the config's reader, which is too slow to load for `pawl ctl stop`.
import { type Command, InvalidArgumentError } from "commander";
import { Refusal } from "../core/errors.js";

export const EXIT = { done: 0, notAchieved: 1, refused: 2, stopped: 3 } as const;

/** The flags that every command takes. */
export interface CommonFlags {
  readonly config?: string;
  readonly set?: readonly string[];
  readonly out: string;
  readonly json?: boolean;
}

/** Adds a command with the common flags. */
export function addCommand(program: Command, name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .option("--config <file>", "the cell, in YAML or JSON; without it, the embedded cell")
    .option("--set <key=value>", "overrides one config key; may repeat", (v, all: string[] = []) => [...all, v])
    .option("--out <dir>", "where recordings, pictures and reports go", "runs")
    .option("--json", "print exactly one JSON document; progress goes to standard error");
}

/** For a command that shows a recording as it was, where `--set` would seem to have been tried. */
export function refuseSettings({ set }: CommonFlags): void {
  if (set) throw new Refusal("badUsage", "--set changes nothing here. To try other settings, give it to pawl replay.");
}

/** Prints a command's result as JSON or as text, and sets the exit status. */
export function finish(
  flags: Pick<CommonFlags, "json">,
  result: object,
  text: string,
  status: number = EXIT.done,
): void {
  process.stdout.write(`${flags.json ? JSON.stringify(result, null, 2) : text}\n`);
  process.exitCode = status;
}

export function parseNumber(text: string): number {
  const value = text.trim() === "" ? Number.NaN : Number(text);
  if (!Number.isFinite(value)) throw new InvalidArgumentError("It must be a number.");
  return value;
}

export const wholeNumber =
  (min: number, max: number) =>
  (text: string): number => {
    const value = parseNumber(text);
    if (Number.isInteger(value) && value >= min && value <= max) return value;
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };

export const parsePort = wholeNumber(0, 65_535);

export const parseList = (text: string): string[] => [...new Set(text.split(",").map((word) => word.trim()))];
