import type { ShownLook, ShownView } from "../../core/labelling.js";
import type { Failure } from "../protocol.js";
import { make } from "./dom.js";
import { fetchPicture } from "./label-requests.js";

type Box = NonNullable<ShownView["box"]>;

/** A picture is drawn with this longer side or more, so that its box stays sharp. */
const SIDE_PIXELS = 640;
const BOX_COLOUR = "#00f0ff";

function draw(picture: ImageBitmap, box: Box | undefined, closeUp: boolean, description: string): HTMLElement {
  const whole = { left: 0, top: 0, right: picture.width, bottom: picture.height };
  const sides = ({ left, top, right, bottom }: Box) => [left, top, right - left, bottom - top] as const;
  const [left, top, width, height] = sides(closeUp && box ? box : whole);
  const scale = Math.max(closeUp ? 0 : 1, SIDE_PIXELS / Math.max(width, height));
  const canvas = make("canvas", { role: "img", "aria-label": description });
  const context = Object.assign(canvas, { width: width * scale, height: height * scale }).getContext("2d");
  if (context === null) return canvas;
  context.setTransform(scale, 0, 0, scale, -left * scale, -top * scale);
  context.drawImage(picture, 0, 0);
  if (closeUp || !box) return canvas;
  Object.assign(context, { strokeStyle: "#000a", lineWidth: width / 100 }).strokeRect(...sides(box));
  Object.assign(context, { strokeStyle: BOX_COLOUR, lineWidth: width / 200 }).strokeRect(...sides(box));
  return canvas;
}

/** A look's pictures, with those of the looks after it fetched ahead. */
export class Views {
  #pictures = new Map<string, Promise<ImageBitmap | Failure>>();

  /** Draws the first look's, and forgets every picture that none of the looks shows. */
  async of(looks: readonly ShownLook[]): Promise<HTMLElement[]> {
    const names = new Set(looks.flatMap(({ views }) => views.flatMap(({ before, after }) => [after, before])));
    this.#pictures = new Map([...names].map((name) => [name, this.#pictures.get(name) ?? fetchPicture(name)]));
    const pairs = (looks[0]?.views ?? []).flatMap((view) => {
      const { box } = view;
      const hasArea = box !== undefined && box.right > box.left && box.bottom > box.top;
      return [this.#pair(view, false), ...(hasArea ? [this.#pair(view, true)] : [])];
    });
    return Promise.all(pairs);
  }

  async #pair(view: ShownView, closeUp: boolean): Promise<HTMLElement> {
    const figures = (["before", "after"] as const).map(async (role) => {
      const fetched = await this.#pictures.get(view[role]);
      // Fetching it ahead may have failed only because Pawl was away.
      const picture = fetched instanceof ImageBitmap ? fetched : await fetchPicture(view[role]);
      const same = role === "before" && view.before === view.after ? " (the same picture)" : "";
      const caption = `${view.camera}${closeUp ? " close-up" : ""}, ${role}${same}`;
      const shown =
        picture instanceof ImageBitmap
          ? draw(picture, view.box, closeUp, caption)
          : make("p", { class: "callout", "data-tone": "warn" }, picture.message);
      return make("figure", {}, make("figcaption", { class: `quiet ${role}` }, caption), shown);
    });
    return make("div", { class: "pair" }, ...(await Promise.all(figures)));
  }
}
