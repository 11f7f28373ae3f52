import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, Refusal } from "../../core/errors.js";
import type { Pixels } from "../../core/pixels.js";
import { type Part, partsOf, stillOf } from "../../evidence/head/stills.js";
import type { Card } from "../../models/head/card.js";
import { namesOf } from "../../models/head/names.js";
import type { Calls } from "../../models/vision/protocol.js";
import { decodePicture } from "../picture.js";
import type { Example } from "./examples.js";

/** Files of 32-bit numbers. */
export interface FeatureFiles {
  readonly pictures: readonly string[];
  readonly names: readonly string[];
}

/** The encoders' work, kept beside each set. A file is named by all that went into it, so none is ever stale. */
export class FeatureCache {
  constructor(
    private readonly encode: Calls["encoders"],
    private readonly encoders: Card["encoders"],
    private readonly pixels: Pixels,
  ) {}

  /** Throws a `Refusal`. */
  async filesOf({ set, look, views, effect }: Example): Promise<FeatureFiles> {
    const folder = join(set.folder, "features");
    const files = { pictures: [] as string[], names: [] as string[] };
    try {
      mkdirSync(folder, { recursive: true });
      for (const part of partsOf(views)) files.pictures.push(await this.#picture(folder, part));
      for (const name of namesOf(effect))
        files.names.push(await this.#kept(folder, "text", [name], async () => (await this.encode([], [name])).names));
    } catch (error) {
      if (error instanceof Refusal) throw error;
      const why = messageOf(error).replace(/\.$/, "");
      throw new Refusal(
        "badData",
        `The look ${look.id} cannot be encoded: ${why}. Mend that, and run the same command to go on.`,
      );
    }
    return files;
  }

  #picture(folder: string, { picture, crop }: Part<string>): Promise<string> {
    const bytes = readFileSync(picture);
    const work = async () => {
      const still = await stillOf({ picture: await decodePicture(bytes), crop }, this.pixels);
      return (await this.encode([still], [])).pictures;
    };
    return this.#kept(folder, "image", [JSON.stringify(crop ?? null), bytes], work);
  }

  async #kept(
    folder: string,
    encoder: keyof Card["encoders"],
    inputs: readonly (string | Uint8Array)[],
    work: () => Promise<readonly Float32Array[]>,
  ): Promise<string> {
    const { weightsSha256, settings } = this.encoders[encoder];
    const hash = createHash("sha256").update(`${weightsSha256} ${settings} `);
    for (const input of inputs) hash.update(input);
    const file = join(folder, `${hash.digest("hex").slice(0, 32)}.f32`);
    if (existsSync(file)) return file;
    const draft = `${file}.${process.pid}.part`;
    writeFileSync(draft, (await work())[0] as Float32Array, { flush: true });
    renameSync(draft, file);
    return file;
  }
}
