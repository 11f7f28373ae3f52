import { readFile, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { messageOf, Refusal } from "../../core/errors.js";
import type { Chosen, Desk, Pile, ShownLook } from "../../core/labelling.js";
import { questionOf } from "../../evidence/verifier/prompt.js";
import { leastCertainFirst } from "./certainty.js";
import { effectOf, type StoredLook } from "./look.js";
import type { Answer, LookSet } from "./set.js";

/** The look on the screen, and those whose pictures are fetched ahead. */
const SHOWN = 3;
const MAX_PICTURE_BYTES = 2 ** 25;
const SIGNATURES = { "image/png": "89504e47", "image/jpeg": "ffd8ff" };

/** Hands out a set's looks, least certain first, and takes a person's answers. Skips last until it ends. */
export class LookDesk implements Desk {
  readonly #set: LookSet;
  readonly #folder: string;
  readonly #scores: ReadonlyMap<string, number>;
  readonly #pictures: ReadonlySet<string>;
  /** Oldest first. */
  readonly #skipped = new Set<string>();
  #undone: string | undefined;

  /** Throws a `Refusal`. */
  constructor(set: LookSet) {
    if (set.looks.length === 0)
      throw new Refusal("noLooks", `${set.folder} holds no look. Add episodes to it with pawl collect.`);
    this.#set = set;
    this.#folder = resolve(set.folder);
    this.#scores = set.scores();
    this.#pictures = new Set(set.looks.flatMap(({ views }) => views.flatMap(({ before, after }) => [before, after])));
  }

  /** It is sorted anew each time, since an answer may label other looks, or take their label away. */
  pile(): Pile {
    const set = this.#set;
    const open = set.looks.filter((look) => this.#isOpen(look));
    const sorted = leastCertainFirst(
      open.map((look) => ({ look, label: set.labelOf(look), chance: this.#scores.get(look.id) })),
    );
    const turns = new Map([...this.#skipped].map((id, i) => [id, i + 1]));
    if (this.#undone !== undefined) turns.set(this.#undone, -1);
    const turnOf = ({ candidate }: (typeof sorted)[number]): number => turns.get(candidate.look.id) ?? 0;
    const next = sorted
      .sort((a, b) => turnOf(a) - turnOf(b))
      .slice(0, SHOWN)
      .map(({ candidate: { look, label, chance }, doubt }): ShownLook => {
        const { id, text, views, body, claims } = look;
        return { id, text, question: questionOf(effectOf(look)), views, body, label, claims, chance, doubt };
      });
    return {
      set: this.#folder,
      looks: set.looks.length,
      answered: set.looks.length - open.length,
      doubtful: sorted.filter(({ doubt }) => doubt).length,
      skipped: open.filter(({ id }) => this.#skipped.has(id)).length,
      next,
    };
  }

  choose({ set, id, choice }: Chosen): void {
    if (set !== this.#folder) throw new Refusal("otherSet", `Pawl now serves ${this.#folder}. Reload the page.`);
    if (!this.#set.find(id)) throw new Refusal("noSuchLook", "The set has no such look. Reload the page.");
    if (choice === "undo") {
      if (this.#set.answerTo(id)) this.#save(id, "withdrawn");
    } else if (choice !== "skip") this.#save(id, choice);
    this.#skipped.delete(id);
    if (choice === "skip") this.#skipped.add(id);
    this.#undone = choice === "undo" ? id : undefined;
  }

  async picture(name: string): ReturnType<Desk["picture"]> {
    try {
      if (!this.#pictures.has(name)) throw new Error("no look of this set names it");
      const file = join(this.#folder, name);
      const stats = await stat(file);
      if (!stats.isFile() || stats.size > MAX_PICTURE_BYTES) throw new Error("it is not a file of at most 32 MiB");
      const bytes = await readFile(file);
      // A set may come from a stranger, with a link to any file under a picture's name.
      const [mime] =
        Object.entries(SIGNATURES).find(([, start]) => bytes.toString("hex", 0, 4).startsWith(start)) ?? [];
      if (mime === undefined) throw new Error("it is neither a PNG nor a JPEG");
      return { mime, bytes };
    } catch (error) {
      const cause = (error as NodeJS.ErrnoException).code === "ENOENT" ? "it is missing" : messageOf(error);
      throw new Refusal(
        "noSuchPicture",
        `Cannot show ${name}: ${cause}. Skip the look, or remove its episode's folder and collect it again.`,
      );
    }
  }

  /** "The pictures do not show it" is said of the looks that repeat those pictures too, which lose their labels. */
  #isOpen({ id, of }: StoredLook): boolean {
    return !this.#set.answerTo(id) && (of === undefined || this.#set.answerTo(of) !== "unclear");
  }

  #save(id: string, answer: Answer): void {
    try {
      this.#set.answer(id, answer);
    } catch (error) {
      const step = `Make room in ${this.#folder}, or let Pawl write there, and answer again.`;
      throw new Refusal("notSaved", `The answer was NOT saved: ${messageOf(error)}. ${step}`);
    }
  }
}
