import type { PictureHeader } from "../protocol.js";
import { make } from "./dom.js";

/** Draws over a picture, in the pixels of its source. */
export type Overlay = (context: CanvasRenderingContext2D) => void;

/** A small picture is enlarged to this, so that what is drawn on it stays sharp. */
const OVERLAY_WIDTH = 640;

/** One captioned picture. Of those that come while it decodes, only the newest is shown. */
export class Picture {
  readonly canvas: HTMLCanvasElement;
  readonly caption: HTMLElement;
  readonly figure: HTMLElement;
  readonly #overlay: Overlay | undefined;
  #next: readonly [PictureHeader, Blob] | undefined;
  #decoding = false;
  /** By the page's clock. */
  shownAt: number | undefined;

  constructor(caption: string, description: string, overlay?: Overlay) {
    this.canvas = make("canvas", { role: "img", "aria-label": description, width: "320", height: "240" });
    this.caption = make("figcaption", {}, caption);
    this.figure = make("figure", { class: "picture" }, this.canvas, this.caption);
    this.#overlay = overlay;
  }

  async show(header: PictureHeader, file: Blob): Promise<void> {
    this.#next = [header, file];
    if (this.#decoding) return;
    this.#decoding = true;
    try {
      for (let next = this.#take(); next; next = this.#take())
        this.#draw(next[0], await createImageBitmap(next[1], { colorSpaceConversion: "none" }));
    } finally {
      this.#decoding = false;
    }
  }

  #take(): readonly [PictureHeader, Blob] | undefined {
    const next = this.#next;
    this.#next = undefined;
    return next;
  }

  #draw(header: PictureHeader, bitmap: ImageBitmap): void {
    const { canvas } = this;
    const zoom = this.#overlay ? Math.max(1, OVERLAY_WIDTH / bitmap.width) : 1;
    const [width, height] = [Math.round(zoom * bitmap.width), Math.round(zoom * bitmap.height)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    if (context === null) return;
    context.resetTransform();
    context.drawImage(bitmap, 0, 0, width, height);
    bitmap.close();
    context.scale(width / header.width, height / header.height);
    // A pixel's coordinates are those of its centre.
    context.translate(0.5, 0.5);
    this.#overlay?.(context);
    this.shownAt = performance.now();
    canvas.dataset.at = String(header.at);
  }
}
