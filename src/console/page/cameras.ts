import { type Ages, type Hello, type PictureHeader, STALE_SECONDS } from "../protocol.js";
import { byId, make, span, write } from "./dom.js";
import { Picture } from "./picture.js";

/** A camera may be live and its pictures still not reach this page. */
const UNSHOWN_SECONDS = 2;

/** The live pictures. One that is not live is covered. */
export class Cameras {
  readonly pictures = new Map<string, Picture>();
  readonly #covers = new Map<string, HTMLElement>();
  #watchedSince = 0;

  constructor() {
    document.addEventListener("visibilitychange", () => {
      this.#watchedSince = performance.now();
    });
  }

  reset(cameras: Hello["cameras"]): void {
    this.pictures.clear();
    this.#watchedSince = performance.now();
    for (const { name } of cameras) {
      const picture = new Picture(name, `Live picture of the camera ${name}`);
      const cover = make("div", { class: "stale" });
      picture.canvas.after(cover);
      this.pictures.set(name, picture);
      this.#covers.set(name, cover);
    }
    byId("cameras").replaceChildren(...[...this.pictures.values()].map(({ figure }) => figure));
  }

  show(header: PictureHeader, file: Blob): void {
    void this.pictures.get(header.camera)?.show(header, file);
  }

  /** Gives the names of those that are not live. */
  age({ cameras }: Ages): string[] {
    return cameras.flatMap(({ name, seconds }) => {
      const shownAt = Math.max(this.pictures.get(name)?.shownAt ?? 0, this.#watchedSince);
      const unshown = document.hidden ? 0 : (performance.now() - shownAt) / 1000;
      let text = "";
      if (seconds === undefined) text = "No picture yet";
      else if (seconds > STALE_SECONDS || unshown > UNSHOWN_SECONDS)
        text = `NOT LIVE\nNo new picture for ${span(Math.max(seconds, unshown))}`;
      const cover = this.#covers.get(name);
      if (cover) write(cover, text);
      return text === "" ? [] : [name];
    });
  }
}
