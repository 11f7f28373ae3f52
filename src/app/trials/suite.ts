import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { INTERRUPTS } from "../../core/child.js";
import { readVersioned } from "../../learn/files.js";
import type { Combination, EpisodeResult } from "../../trials/episode.js";
import type { Override } from "../config/load.js";
import { presetFile } from "../config/preset-file.js";
import { loadPreset } from "../config/presets.js";
import type { Config } from "../config/schema.js";
import type { UserCommand } from "./fields.js";
import { episodeResult } from "./results.js";
import { runUserCommand } from "./user-command.js";

const VERSION = 1;
const ENDINGS = ["disconnect", ...INTERRUPTS];

/** Another simulator, behind a command that plays and scores one episode. docs/trials.md has the contract. */
export interface Suite {
  readonly name: string;
  readonly command: UserCommand;
  readonly timeoutSeconds: number;
  /** Where the command runs. */
  readonly folder: string;
}

interface SuiteEpisode {
  readonly names: Combination;
  readonly seed: number;
  readonly config: Config;
  readonly suite: Suite & { readonly overrides: readonly Override[] };
}

/** The command has a process group of its own, which Ctrl-C does not reach. So this ends it before it ends itself. */
async function untilAbandoned<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const abandoned = new AbortController();
  const abandon = (signal?: string): void => abandoned.abort(signal ?? "SIGHUP");
  for (const ending of ENDINGS) process.on(ending, abandon);
  const result = await work(abandoned.signal);
  for (const ending of ENDINGS) process.off(ending, abandon);
  if (abandoned.signal.aborted) process.kill(process.pid, abandoned.signal.reason);
  return result;
}

/** The command works in `folder`. A recording that it leaves there, at any depth, is moved to `recording`. */
export async function playSuite(
  { names, seed, config, suite }: SuiteEpisode,
  folder: string,
  recording: string,
): Promise<EpisodeResult> {
  const { preset, url = "" } = config.policy;
  const order = {
    suite: suite.name,
    seed,
    disturb: names.disturb,
    gate: names.gate,
    // A stand-in knows only the embedded cell, so the suite brings its own.
    preset: loadPreset(preset).standIn ? null : presetFile(preset),
    set: suite.overrides
      .filter(([key]) => key !== "policy.preset" && key !== "policy.url")
      .map(([key, value]) => `${key}=${JSON.stringify(value)}`),
    folder,
  };
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const environment = { PAWL_EPISODE: JSON.stringify(order), PAWL_POLICY_URL: url };
  const failure = await untilAbandoned((signal) => runUserCommand(suite.command, { ...suite, environment, signal }));

  const left = readdirSync(folder, { recursive: true, encoding: "utf8" }).find((name) => name.endsWith(".mcap"));
  if (left) renameSync(join(folder, left), recording);
  const file = join(folder, "result.json");
  if (!existsSync(file)) return { error: `the suite's command left no result.json: ${failure ?? "it ended well"}` };
  return readVersioned(file, VERSION, episodeResult, "Mend the suite's command.");
}
