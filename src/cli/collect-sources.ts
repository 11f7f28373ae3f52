// The episodes that `pawl collect` is asked for, each under a name that stays the same when it is asked again.
import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { open } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Config } from "../app/config/schema.js";
import { readWorkflow } from "../app/open-workflow.js";
import { checkPlayable } from "../app/trials/grid-rows.js";
import { Refusal } from "../core/errors.js";
import { isFolder } from "../record/audit/find-bags.js";
import type { Header } from "../record/format.js";
import { hasEnding } from "../record/mcap/records.js";
import { isMarkedOpen } from "../record/open-mark.js";
import { readHeader } from "../record/opening.js";
import { type CommonFlags, configFrom } from "./command.js";
import type { Gathering } from "./commands/collect-worker.js";
import { type ModelFlags, withModelFlags } from "./model-flags.js";
import { type WorkflowFlags, workflowOrderFrom } from "./workflow-flags.js";

export interface PlayFlags extends CommonFlags, ModelFlags, WorkflowFlags {
  readonly scene?: string[];
  readonly disturb?: string[];
  readonly layout?: string;
  readonly skill?: string;
  readonly policy?: string;
  readonly policyUrl?: string;
  readonly maxSeconds?: number;
  readonly episodes?: number;
  readonly firstSeed: number;
}

export type Source = Pick<Gathering, "episode" | "config" | "recording" | "order">;

const safe = (words: readonly unknown[]): string =>
  words
    .join("-")
    .replace(/[^\w+-]/g, "_")
    .replace(/^\W/, "_");

/** The seed picks the scene and the disturbance, so that every pair comes round. Throws a `Refusal`. */
export async function episodesToPlay(
  flags: PlayFlags,
  { needs, disturb: usual }: { needs: Readonly<Record<string, unknown>>; disturb: string },
): Promise<Source[]> {
  const stated = configFrom(flags);
  if (stated.cell.kind !== "embedded")
    throw new Refusal("notEmbedded", "Only the embedded cell plays by itself. Run your cell, and name its recordings.");
  const order = await workflowOrderFrom(flags, undefined);
  const disturbs = flags.disturb ?? [stated.embedded.disturb === "none" ? usual : stated.embedded.disturb];
  const configs = disturbs.flatMap((disturb) =>
    (flags.scene ?? [undefined]).map((scene) => {
      const shortcuts = {
        "embedded.scene": scene,
        "embedded.layout": flags.layout,
        "embedded.disturb": disturb.replaceAll("+", ","),
        "task.skill": flags.skill,
        "policy.preset": flags.policy,
        "policy.url": flags.policyUrl,
        "task.maxSeconds": flags.maxSeconds,
        "recording.enabled": true,
      };
      return withModelFlags(configFrom(flags, { ...shortcuts, ...needs }), flags);
    }),
  );
  for (const config of configs) {
    checkPlayable(config);
    if (order) await readWorkflow(order, config);
  }
  return Array.from({ length: flags.episodes ?? 0 }, (_, index) => {
    const seed = flags.firstSeed + index;
    const { embedded, ...rest } = configs[seed % configs.length] as Config;
    const mover = order ? basename(order.file.replace(/\/?(workflow)?\.json$/, "")) : rest.task.skill;
    const episode = safe([
      seed,
      embedded.scene,
      embedded.layout,
      embedded.disturb.replaceAll(",", "+"),
      mover.slice(0, 60),
    ]);
    return { episode, order, config: { ...rest, embedded: { ...embedded, seed } } };
  });
}

/** An episode is collected only once, so the rest of a file that is still growing would be lost. */
async function headerIfWhole(file: string): Promise<Header> {
  const header = await readHeader(file);
  const handle = await open(file);
  try {
    if (await isMarkedOpen(handle))
      throw new Refusal("stillOpen", `${file} is still being written. Collect it once its run has ended.`);
    if (await hasEnding(handle)) return header;
    throw new Refusal(
      "cutShort",
      `${file} is cut short. Copy it again, or if its Pawl was killed, run pawl mend on it.`,
    );
  } finally {
    await handle.close();
  }
}

/** A folder stands for the recordings in it and below it, and other programs' bags there are passed over. */
export async function episodesRecorded(paths: readonly string[], config: Config): Promise<Source[]> {
  const sources = new Map<string, Source>();
  for (const path of paths) {
    const inside = isFolder(path) && readdirSync(path, { recursive: true, encoding: "utf8" }).sort();
    const files = inside ? inside.filter((name) => name.endsWith(".mcap")).map((name) => join(path, name)) : [path];
    let found = 0;
    for (const recording of files) {
      const header = await headerIfWhole(recording).catch((error) => {
        if (!inside || !(error instanceof Refusal)) throw error;
        process.stderr.write(`warning  Passed over: ${error.message}\n`);
      });
      if (!header) continue;
      // By what it holds, so that a copy or a new name is not collected twice.
      const print = createHash("sha256").update(JSON.stringify(header)).digest("hex").slice(0, 8);
      const episode = safe([header.startedAt.slice(0, 19).replaceAll(":", ""), print]);
      sources.set(episode, { episode, config, recording });
      found += 1;
    }
    if (found === 0)
      throw new Refusal("noRecordings", `${path} holds no recording of Pawl's. Name the folder of a run's --out.`);
  }
  return [...sources.values()];
}
