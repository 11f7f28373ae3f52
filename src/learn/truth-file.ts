// X.truth.json: what a simulator knew while X.mcap was recorded. It labels looks, and no witness reads it.
import { existsSync } from "node:fs";
import * as v from "valibot";
import { EFFECT_KINDS, type Effect, formatEffect } from "../core/effects.js";
import { readVersioned, writeWhole } from "./files.js";

const VERSION = 1;
const EFFECT = new RegExp(`^(${EFFECT_KINDS.join("|")})\\((.+)\\)$`, "s");
const PLACINGS = ["in", "on", "at"];

const TruthFile = v.object({
  group: v.optional(v.pipe(v.string(), v.nonEmpty(), v.maxLength(200))),
  effects: v.pipe(
    v.array(
      v.object({
        effect: v.pipe(v.string(), v.maxLength(2000), v.regex(EFFECT, "Invalid effect: write it like in(cube, bin)")),
        spans: v.array(v.strictTuple([v.number(), v.nullable(v.number())])),
      }),
    ),
    v.maxLength(10_000),
  ),
});
type TruthFile = v.InferOutput<typeof TruthFile>;

const fileOf = (recording: string): string => `${recording.replace(/\.mcap$/, "")}.truth.json`;

function parseEffect(text: string): Effect {
  const [, kind, names] = EFFECT.exec(text) as unknown as [string, Effect["kind"], string];
  const comma = PLACINGS.includes(kind) ? names.indexOf(",") : -1;
  if (comma < 0) return { kind, subject: names };
  return { kind, subject: names.slice(0, comma), target: names.slice(comma + 1).trim() };
}

export function writeTruth(recording: string, truth: TruthFile): void {
  writeWhole(fileOf(recording), [JSON.stringify({ version: VERSION, ...truth })]);
}

export class Truth {
  /** Episodes of one group are never split between training and testing. */
  readonly group: string | undefined;
  readonly effects: readonly Effect[];
  readonly #spans: ReadonlyMap<string, TruthFile["effects"][number]["spans"]>;

  /** It knows nothing if there is no such file. Throws a `Refusal`. */
  constructor(recording: string) {
    const file = fileOf(recording);
    const { group, effects }: TruthFile = existsSync(file)
      ? readVersioned(file, VERSION, TruthFile, "Mend it, or remove it to take the gate's labels.")
      : { effects: [] };
    this.group = group;
    this.effects = effects.map(({ effect }) => parseEffect(effect));
    this.#spans = new Map(effects.map(({ effect, spans }) => [formatEffect(parseEffect(effect)), spans]));
  }

  /** Undefined for an effect that it does not list. */
  holds(effect: Effect, at: number): boolean | undefined {
    return this.#spans.get(formatEffect(effect))?.some(([from, until]) => from <= at && (until === null || at < until));
  }
}
