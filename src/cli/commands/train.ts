import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { findEncoders, headHosting } from "../../app/open-head.js";
import { RELEASE } from "../../app/release.js";
import { setUpTraining } from "../../app/training-setup.js";
import { printable } from "../../core/words.js";
import type { Aims } from "../../learn/head/calibrate.js";
import { camerasOf, examplesOf, foldsOf } from "../../learn/head/examples.js";
import { FeatureCache } from "../../learn/head/features.js";
import { checkFree, trainHead } from "../../learn/head/train.js";
import { LookSet } from "../../learn/looks/set.js";
import type { Card, EffectCard } from "../../models/head/card.js";
import { quoted } from "../../models/onnx/store.js";
import { ModelHost } from "../../models/vision/host.js";
import { WorkerPixels } from "../../perception/pixels/index.js";
import {
  addCommand,
  type CommonFlags,
  configFrom,
  EXIT,
  finish,
  parseList,
  parseNumber,
  wholeNumber,
} from "../command.js";
import { onDisk } from "../on-disk.js";
import { table } from "../table.js";

interface Flags extends CommonFlags, Aims {
  readonly python?: string;
  readonly cameras?: string[];
  readonly seed: number;
  readonly threads?: number;
}

function parseRate(text: string): number {
  const rate = parseNumber(text);
  if (rate >= 0.0001 && rate <= 0.5) return rate;
  throw new InvalidArgumentError("It must be a share from 0.0001 to 0.5, such as 0.05.");
}

function describe({ effects, data, parameters }: Card, out: string): string {
  const entries = Object.entries(effects) as [string, EffectCard][];
  const rows = entries.map(([kind, { confirmAbove, refuteBelow, measured: m }]) => [
    kind,
    [confirmAbove !== undefined && "confirm", refuteBelow !== undefined && "refute"].filter(Boolean).join(", ") ||
      "nothing",
    m.balancedAccuracy?.toFixed(3) ?? "",
    `${m.confirmed}/${m.true}`,
    `${m.falseConfirms}/${m.false}`,
    `${m.falseRefutes}/${m.true}`,
    `${m.abstentions}/${m.true + m.false}`,
  ]);
  return [
    `A head of ${(parameters / 1e6).toFixed(2)}M parameters, from ${data.looks} looks in ${data.episodes} episodes. Held out:`,
    "",
    table([
      ["EFFECT", "MAY", "BALANCED ACCURACY", "CONFIRMED", "FALSE CONFIRMS", "FALSE REFUTES", "ABSTAINED"],
      ...rows,
    ]),
    "",
    ...entries.flatMap(([kind, { lacks }]) => (lacks ? [`${kind}: ${lacks}`] : [])),
    printable(`Use it with: --set ${quoted(`head.model=${resolve(out)}`)}`),
  ].join("\n");
}

async function train(folders: readonly string[], flags: Flags): Promise<void> {
  const { out, seed, threads = availableParallelism() } = flags;
  const config = configFrom(flags, { "vision.threads": threads, "vision.niceness": 0 });
  const sets = [...new Set(folders.map((folder) => resolve(folder)))].map((folder) => new LookSet(folder));
  const cameras = camerasOf(sets, flags.cameras);
  const examples = examplesOf(sets, cameras).filter(({ look }) => !flags.anyThing || look.of === undefined);
  const folds = foldsOf(examples, seed);
  checkFree(out);
  const python = await setUpTraining(config, flags.python, (text) => process.stderr.write(text));
  const { folders: encoderFolders, identities: encoders } = findEncoders(config);
  const host = new ModelHost("encoders", headHosting(config, encoderFolders));
  const pixels = new WorkerPixels();
  const features = new FeatureCache((...args) => host.call(...args), encoders, pixels);
  const training = { ...flags, examples, folds, cameras, features, encoders, python, threads, release: RELEASE };
  const card = await trainHead(training).finally(() => Promise.all([host.close(), pixels.close()]));
  const useful = Object.values(card.effects).some((own) => (flags.anyThing ? own?.refuteBelow : own?.confirmAbove));
  finish(flags, { head: resolve(out), card }, describe(card, out), useful ? EXIT.done : EXIT.notAchieved);
}

export function addTrain(program: Command): void {
  const group = program.command("train").description("learn from a cell's own runs");
  addCommand(group, "head", "train a verification head on looks, and write it to --out")
    .argument("<sets...>", "folders that pawl collect --format looks wrote")
    .option("--false-advance-rate <share>", "the most of the false looks that it may confirm", parseRate, 0.05)
    .option("--false-hold-rate <share>", "the most of the true looks that it may refute", parseRate, 0.05)
    .option("--cameras <names>", "those that it reads; without it, all that most looks have", parseList)
    .option("--any-thing", "disregard names: it then serves for new things too, and may only refute")
    .option("--seed <n>", "for the split and the first weights", wholeNumber(0, 2 ** 31), 0)
    .option("--threads <n>", "without it, one for each core", wholeNumber(1, 256))
    .option("--python <program>", "one with PyTorch; without it, python3 or else an environment of Pawl's own")
    .action((folders: string[], flags: Flags) => onDisk(() => train(folders, flags)));
}
