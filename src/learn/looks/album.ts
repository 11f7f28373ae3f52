import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Camera, Frame } from "../../core/frames.js";
import type { Pixels } from "../../core/pixels.js";
import { Showing, type ShowingParts, showsSomething } from "../../evidence/verifier/showing.js";
import { decodePicture } from "../picture.js";
import type { StoredLook } from "./look.js";
import type { Moment } from "./moments.js";
import type { Seen, Snapshot } from "./recent.js";

export interface AlbumParts extends Pick<ShowingParts, "sizePixels" | "health"> {
  readonly pixels: Pixels;
  readonly cameras: readonly Camera[];
  /** The verifier's, with the main one first. */
  readonly pair: readonly Camera[];
  readonly folder: string;
  /** The same, from the set's. */
  readonly path: string;
}

async function frameOf(seen: Seen): Promise<Frame> {
  if ("observedAt" in seen) return seen;
  const image = await decodePicture(seen.data);
  return { ...image, camera: seen.camera, observedAt: seen.at, intrinsics: undefined, depth: undefined };
}

/** An episode's picture files. One that several looks show is written once. */
export class Album {
  readonly #files = new WeakMap<Seen, Promise<string | undefined>>();
  #count = 0;

  constructor(private readonly parts: AlbumParts) {}

  /** Without the cameras that were black or blocked, to which no witness would have been shown. */
  async viewsOf({ before, after, boxes }: Moment): Promise<StoredLook["views"]> {
    const views = [];
    for (const { name, mount } of this.parts.cameras) {
      const last = await this.#file(after.pictures.get(name));
      if (last === undefined) continue;
      const first = (await this.#file(before.pictures.get(name))) ?? last;
      views.push({ camera: name, mount, before: first, after: last, box: boxes.get(name) });
    }
    return views;
  }

  async windowOf({ lead, after }: Moment): Promise<StoredLook["window"]> {
    const pairs = await Promise.all([...lead, after].map((snapshot) => this.#pairOf(snapshot)));
    const showing = pairs.every((pair) => pair !== undefined) ? await Showing.of(pairs, this.parts) : undefined;
    return (showing?.pictures ?? []).map(({ view, secondsAgo, jpeg }) => ({
      view,
      secondsAgo,
      file: this.#write(jpeg, "jpg"),
    }));
  }

  async #pairOf({ pictures }: Snapshot): Promise<[Frame, ...Frame[]] | undefined> {
    const [main, ...others] = this.parts.pair.map(({ name }) => pictures.get(name));
    return (
      main && [await frameOf(main), ...(await Promise.all(others.filter((seen) => seen !== undefined).map(frameOf)))]
    );
  }

  async #file(seen: Seen | undefined): Promise<string | undefined> {
    if (seen === undefined) return undefined;
    const { pixels, health } = this.parts;
    const save = async (): Promise<string | undefined> => {
      const frame = await frameOf(seen);
      return showsSomething(await pixels.quality(frame), health)
        ? this.#write(await pixels.png(frame), "png")
        : undefined;
    };
    if (!this.#files.has(seen)) this.#files.set(seen, save());
    return this.#files.get(seen);
  }

  #write(bytes: Uint8Array, ending: string): string {
    const name = `${++this.#count}.${ending}`;
    writeFileSync(join(this.parts.folder, name), bytes);
    return `${this.parts.path}/${name}`;
  }
}
