import { mkdirSync, mkdtempSync, rmdirSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, Refusal } from "../core/errors.js";
import type { Frame } from "../core/frames.js";
import type { Progress } from "../core/progress.js";
import { WorkerPixels } from "../perception/pixels/index.js";

/** Saves each verdict's before and after pictures, off the main thread and outside the cell's time. */
export class Pictures {
  readonly folder: string;
  readonly #writes = new Set<Promise<void>>();
  #pixels: WorkerPixels | undefined;
  #count = 0;

  /** Makes a new folder, so that no earlier run's pictures are lost. */
  constructor(
    out: string,
    private readonly warn: (text: string) => void,
    name = new Date().toISOString().slice(0, 19).replaceAll(":", ""),
  ) {
    try {
      mkdirSync(out, { recursive: true });
      this.folder = mkdtempSync(join(out, `${name}-`));
    } catch (error) {
      throw new Refusal(
        "badOutFolder",
        `Cannot write under ${out}: ${messageOf(error)}. Name another folder with --out.`,
      );
    }
  }

  /** Gives the files' pattern at once; a write that fails is only warned of. */
  keep({ pictures, subgoal, ruling }: Extract<Progress, { type: "verdict" }>): string | undefined {
    if (pictures.length === 0) return undefined;
    const stem = join(
      this.folder,
      `${String(++this.#count).padStart(2, "0")}-${subgoal.effect.kind}-${ruling.verdict}`,
    );
    for (const { before, after } of pictures) {
      const camera = encodeURIComponent(before.camera);
      this.#save(`${stem}-${camera}-before.png`, before);
      this.#save(`${stem}-${camera}-after.png`, after);
    }
    return `${stem}-*.png`;
  }

  /** Returns whether the folder holds anything; an empty one is removed. */
  async close(): Promise<boolean> {
    await Promise.all(this.#writes);
    await this.#pixels?.close();
    if (this.#count === 0) rmdirSync(this.folder);
    return this.#count > 0;
  }

  #save(file: string, frame: Frame): void {
    this.#pixels ??= new WorkerPixels();
    const write = this.#pixels
      .png(frame)
      .then((bytes) => writeFile(file, bytes))
      .catch((error) => this.warn(`Cannot save ${file}: ${messageOf(error)}`))
      .finally(() => this.#writes.delete(write));
    this.#writes.add(write);
  }
}
