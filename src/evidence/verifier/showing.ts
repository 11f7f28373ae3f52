import type { Camera, Frame } from "../../core/frames.js";
import type { Pixels, Quality } from "../../core/pixels.js";
import type { EvidenceSettings } from "../look.js";
import type { Crop, Shown } from "./prompt.js";
import type { Pair } from "./window.js";

const MAX_CROP_PIXELS = 1024;

export interface ShowingParts {
  readonly pixels: Pixels;
  readonly cameras: readonly Camera[];
  readonly sizePixels: number;
  readonly health: Pick<EvidenceSettings, "minBrightness" | "minTexturedShare">;
}

export const showsSomething = ({ brightness, texturedShare }: Quality, health: ShowingParts["health"]): boolean =>
  brightness >= health.minBrightness && texturedShare >= health.minTexturedShare;

/** A window's pictures as JPEG files, less those that are black or blocked. */
export class Showing {
  /** Undefined if the main camera's newest picture shows nothing. */
  static async of(window: readonly Pair[], parts: ShowingParts): Promise<Showing | undefined> {
    const { pixels, sizePixels, health, cameras } = parts;
    const newest = window.at(-1) as Pair;
    const show = async (frame: Frame, secondsAgo: number) => {
      if (!showsSomething(await pixels.quality(frame), health)) return [];
      const view = cameras.find(({ name }) => name === frame.camera)?.mount ?? "scene";
      return [{ frame, view, secondsAgo, jpeg: await pixels.jpeg(frame, sizePixels) }];
    };
    const pictures = [];
    // In turn, so that the policy's pictures and a look never queue behind a whole window.
    for (const pair of window)
      for (const frame of pair) pictures.push(...(await show(frame, newest[0].observedAt - pair[0].observedAt)));
    return pictures.some(({ frame }) => frame === newest[0]) ? new Showing(pixels, pictures) : undefined;
  }

  private constructor(
    private readonly pixels: Pixels,
    readonly pictures: readonly (Shown & { readonly frame: Frame })[],
  ) {}

  /** When the newest pair was sensed: its earlier frame, so that neither can be from before an act. */
  get observedAt(): number {
    return Math.min(...this.#newest.map(({ frame }) => frame.observedAt));
  }

  /** Half the width and height of a newest picture, pixel for pixel. */
  async closeUp({ view, x, y }: Crop): Promise<Shown | undefined> {
    const frame = this.#newest.find((picture) => picture.view === view)?.frame;
    if (frame === undefined) return undefined;
    const span = (percent: number, whole: number): [number, number] => {
      const side = Math.min(Math.ceil(whole / 2), MAX_CROP_PIXELS);
      const first = Math.min(Math.max(Math.round((percent / 100) * whole - side / 2), 0), whole - side);
      return [first, first + side - 1];
    };
    const [[left, right], [top, bottom]] = [span(x, frame.width), span(y, frame.height)];
    return { view, secondsAgo: 0, jpeg: await this.pixels.jpeg(frame, MAX_CROP_PIXELS, { left, top, right, bottom }) };
  }

  get #newest() {
    return this.pictures.filter(({ secondsAgo }) => secondsAgo === 0);
  }
}
