// What `pawl sim` says as it ends.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { messageOf, Refusal } from "../core/errors.js";
import { Recording } from "../record/recording.js";
import type { Score, Scorer } from "../sim/scoring/scorer.js";
import type { ServedCell } from "../sim/served/served-cell.js";

/** These compare Pawl's word with the truth, and the simulator hears that word only from a recording. */
type Verdicts = Pick<Score, "advances" | "falseAdvances" | "falseHolds" | "unnoticedSlips" | "slipLatencySeconds">;

export interface ServedTruth {
  /** Of the cell's time. */
  readonly seconds: number;
  readonly truth: Omit<Score, keyof Verdicts> & Partial<Verdicts>;
  readonly droppedCommands: readonly { readonly reason: string; readonly count: number }[];
  /** The recordings that were scored. */
  readonly judged: readonly string[];
}

/** The recordings that appear in a folder from now on. */
export class Runs {
  readonly #earlier: ReadonlySet<string>;

  constructor(private readonly folder: string) {
    try {
      this.#earlier = new Set(this.#list());
    } catch (error) {
      throw new Refusal("badUsage", `--judge takes the folder that Pawl records to: ${messageOf(error)}.`);
    }
  }

  /** Tells the scorer what each says, and gives those that could be opened. */
  async show(scorer: Pick<Scorer, "observe">, warn: (text: string) => void): Promise<string[]> {
    const read: string[] = [];
    for (const file of this.#list().filter((name) => !this.#earlier.has(name))) {
      try {
        for await (const item of (await Recording.open(file)).items()) {
          if (item.type === "verdict") scorer.observe({ ...item, pictures: [] });
          else if (item.type === "trigger" || item.type === "recovery") scorer.observe(item);
          else if (item.type === "gap") warn(`In ${file}, ${item.message}.`);
        }
        read.push(file);
      } catch (error) {
        warn(messageOf(error));
      }
    }
    return read;
  }

  #list(): string[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder) : [];
    return names.filter((name) => name.endsWith(".mcap")).map((name) => join(this.folder, name));
  }
}

export async function truthOf(
  cell: ServedCell,
  runs: Runs | undefined,
  warn: (text: string) => void,
): Promise<ServedTruth> {
  const judged = (await runs?.show(cell.scorer, warn)) ?? [];
  const score = cell.scorer.score();
  const { advances, falseAdvances, falseHolds, unnoticedSlips, slipLatencySeconds, ...physical } = score;
  const droppedCommands = [...cell.rejections].map(([reason, count]) => ({ reason, count }));
  return { seconds: cell.now, truth: judged.length > 0 ? score : physical, droppedCommands, judged };
}

export function summarise({ seconds, truth, droppedCommands, judged }: ServedTruth): string {
  const dropped = droppedCommands.reduce((sum, { count }) => sum + count, 0);
  return [
    `The simulator's truth after ${seconds.toFixed(1)} s, which Pawl never saw: the goal is ${truth.success}.`,
    `Disturbances that took effect: ${truth.disturbances.join(", ") || "none"}.`,
    `${dropped} dropped commands, ${truth.limitViolations} limit violations${truth.firstViolation ? `; the first was ${truth.firstViolation}` : ""}.`,
    ...(judged.length > 0 ? [`${truth.falseAdvances} false advances, ${truth.falseHolds} false holds.`] : []),
  ].join("\n");
}
