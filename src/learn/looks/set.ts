import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { Refusal } from "../../core/errors.js";
import { readLines, writeWhole } from "../files.js";
import { type Label, LOOK_VERSION, StoredLook } from "./look.js";

export const LOOKS = "looks.jsonl";
const LABELS = "labels.jsonl";
const SCORES = "scores.jsonl";
const VERSION = 1;

/** `unclear` says that the pictures do not show it, and `withdrawn` takes an answer back. */
export const ANSWERS = ["yes", "no", "unclear", "withdrawn"] as const;
export type Answer = (typeof ANSWERS)[number];

const Answered = v.object({ id: v.string(), answer: v.picklist(ANSWERS) });
const Scored = v.object({ id: v.string(), chance: v.pipe(v.number(), v.minValue(0), v.maxValue(1)) });

const OPENING = `{"version":${VERSION},"id":"`;

/** In ASCII and with one closing brace, so that a line cut anywhere is still text, and is known to be cut. */
function lineOf(id: string, answer: Answer): string {
  const line = JSON.stringify({ version: VERSION, id, answer, at: new Date().toISOString() });
  return line.replace(/[^ -~]|\}(?!$)/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Drops what a crash or a full disk left of an answer, which was never reported as kept. A power cut leaves zeros. */
function untorn(line: string): string {
  const [written = ""] = line.split("\0", 1);
  const isTorn = OPENING.startsWith(written) || (written.startsWith(OPENING) && !written.includes("}"));
  return isTorn ? "" : written;
}

export const readLooks = (file: string): StoredLook[] =>
  readLines(
    file,
    LOOK_VERSION,
    StoredLook,
    "Remove that episode's folder, if it is in one, and run pawl collect again.",
  );

/** A folder of looks, with what people have said of them since and what a head made of them. */
export class LookSet {
  /** With the labels that they were collected with. */
  readonly looks: readonly StoredLook[];
  readonly #byId: ReadonlyMap<string, StoredLook>;
  readonly #answers = new Map<string, Answer>();

  /** Throws a `Refusal`. */
  constructor(readonly folder: string) {
    if (!existsSync(join(folder, LOOKS)))
      throw new Refusal("noLooks", `${folder} has no ${LOOKS}. Make it with pawl collect --format looks --out FOLDER.`);
    this.looks = readLooks(join(folder, LOOKS));
    this.#byId = new Map(this.looks.map((look) => [look.id, look]));
    for (const { id, answer } of this.#read(LABELS, Answered, "Mend or remove that line.", untorn))
      this.#answers.set(id, answer);
  }

  find(id: string): StoredLook | undefined {
    return this.#byId.get(id);
  }

  /** The newest, unless it was withdrawn. */
  answerTo(id: string): Exclude<Answer, "withdrawn"> | undefined {
    const answer = this.#answers.get(id);
    return answer === "withdrawn" ? undefined : answer;
  }

  /** A person's answer goes before all else. */
  labelOf(look: StoredLook): Label | undefined {
    const answer = this.answerTo(look.id);
    if (answer) return answer === "unclear" ? undefined : { isSo: answer === "yes", source: "operator" };
    const real = look.of === undefined ? undefined : this.find(look.of);
    if (real === undefined) return look.label;
    if (this.answerTo(real.id) === "unclear") return undefined;
    // With no simulator behind it, another text is known to be false only because the real one is true.
    const basis = this.labelOf({ ...real, of: undefined });
    return look.label ?? (basis?.isSo ? { isSo: false, source: basis.source } : undefined);
  }

  /** It is on the disk when this returns. */
  answer(id: string, answer: Answer): void {
    // The last line may be open, or torn.
    appendFileSync(join(this.folder, LABELS), `\n${lineOf(id, answer)}`, { flush: true });
    this.#answers.set(id, answer);
  }

  /** By id, the chance of a yes, from a head that was not trained on that look's episode. */
  scores(): Map<string, number> {
    return new Map(this.#read(SCORES, Scored, "Remove the file.").map(({ id, chance }) => [id, chance]));
  }

  saveScores(scores: ReadonlyMap<string, number>): void {
    const lines = [...scores].map(([id, chance]) => JSON.stringify({ version: VERSION, id, chance }));
    writeWhole(join(this.folder, SCORES), lines);
  }

  #read<S extends v.GenericSchema>(name: string, schema: S, step: string, mend?: typeof untorn): v.InferOutput<S>[] {
    const file = join(this.folder, name);
    return existsSync(file) ? readLines(file, VERSION, schema, step, mend) : [];
  }
}
