import { type Command, InvalidArgumentError } from "commander";
import { loadConfig, type Override, parseOverride } from "../app/config/load.js";
import type { Config } from "../app/config/schema.js";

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
    .option("--out <dir>", "where pictures and reports go", "runs")
    .option("--json", "print exactly one JSON document; progress goes to standard error");
}

/** `shortcuts` maps config keys to the flags that stand for them; a flag that was not given changes nothing. */
export function configFrom(flags: CommonFlags, shortcuts: Readonly<Record<string, unknown>> = {}): Config {
  const given = Object.entries(shortcuts).filter(([, value]) => value !== undefined);
  const overrides: Override[] = [...(flags.set ?? []).map(parseOverride), ...given];
  return loadConfig(flags.config, overrides);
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
