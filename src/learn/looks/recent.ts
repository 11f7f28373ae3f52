import type { Camera, Frame } from "../../core/frames.js";
import type { Signals } from "../../core/news.js";
import type { Picture } from "../../record/recording.js";

/** Longer than any window of the verifier's that is worth training on. */
const KEEP_SECONDS = 10;
/** Older than this, a preview no longer stands for the moment. */
const FRESH_SECONDS = 0.5;

/** A frame as the witnesses had it, or a preview that is decoded only if it is used. */
export type Seen = Frame | Picture;

export interface Snapshot {
  readonly at: number;
  /** By camera. One that was out is missing. */
  readonly pictures: ReadonlyMap<string, Seen>;
  readonly signals: Signals | undefined;
}

function keep<T extends { readonly at: number }>(list: T[], item: T): void {
  list.push(item);
  while ((list[0] as T).at < item.at - KEEP_SECONDS) list.shift();
}

/** The last seconds of a recording that is being read. */
export class Recent {
  readonly #previews = new Map<string, Picture[]>();
  readonly #signals: Signals[] = [];

  constructor(private readonly cameras: readonly Camera[]) {
    for (const { name } of cameras) this.#previews.set(name, []);
  }

  add(item: Picture | Signals): void {
    if (item.type === "signals") {
      keep(this.#signals, item);
      return;
    }
    const list = this.#previews.get(item.camera) ?? [];
    const last = list.at(-1);
    const mayRepeat = this.cameras.find(({ name }) => name === item.camera)?.noiseFree;
    // A frozen camera's picture is of an earlier moment, whatever its stamp.
    if (mayRepeat || !last || Buffer.compare(last.data, item.data) !== 0) keep(list, item);
  }

  at(at: number): Snapshot {
    const pictures = [...this.#previews].flatMap(([camera, list]) => {
      const picture = list.findLast((each) => each.at <= at + 1e-6);
      return picture && at - picture.at <= FRESH_SECONDS ? [[camera, picture] as const] : [];
    });
    return { at, pictures: new Map(pictures), signals: this.#signals.findLast((each) => each.at <= at) };
  }
}
