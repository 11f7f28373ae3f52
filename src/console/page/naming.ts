import type { CellStatus, Drawing } from "../../core/operator.js";
import { tell } from "./buttons.js";
import type { Connection } from "./connection.js";
import { byId, make, toast } from "./dom.js";
import type { Picture } from "./picture.js";

const SIDES = ["left", "top", "right", "bottom"] as const;

const fieldOf = (side: (typeof SIDES)[number]): HTMLInputElement => byId(`box-${side}`);

/** In per cent of the picture, and never outside it. */
function pointOn(canvas: HTMLElement, { clientX, clientY }: PointerEvent): readonly [number, number] {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const percent = (share: number): number => Math.round(1000 * Math.min(1, Math.max(0, share))) / 10;
  return [percent((clientX - left) / width), percent((clientY - top) / height)];
}

/** Names a thing from a box. Dragging only fills in the form, so that a keyboard can do the same. */
export class Naming {
  readonly #connection: Connection;
  readonly #form = byId<HTMLFormElement>("naming");
  readonly #toggle = byId<HTMLButtonElement>("draw");
  readonly #camera = byId<HTMLSelectElement>("box-camera");
  readonly #box = make("div", { class: "box" });
  #pictures: ReadonlyMap<string, Picture> = new Map();

  constructor(connection: Connection) {
    this.#connection = connection;
    this.#toggle.addEventListener("click", () => this.#open(this.#form.hidden !== false));
    this.#form.addEventListener("input", () => this.#place());
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      void this.#save();
    });
  }

  reset(pictures: ReadonlyMap<string, Picture>): void {
    this.#pictures = pictures;
    this.#camera.replaceChildren(...[...pictures.keys()].map((name) => new Option(name, name)));
    for (const [name, { canvas }] of pictures) canvas.onpointerdown = (event) => this.#drag(name, canvas, event);
    this.#open(false);
  }

  update(status: CellStatus | undefined): void {
    const allowed = status?.allowed.includes("name") === true && this.#pictures.size > 0;
    this.#toggle.disabled = !allowed && this.#form.hidden !== false;
    byId<HTMLButtonElement>("box-save").disabled = !allowed;
  }

  #open(open: boolean): void {
    this.#form.reset();
    this.#form.hidden = !open;
    this.#toggle.ariaExpanded = String(open);
    byId("cameras").classList.toggle("drawing", open);
    this.#box.remove();
  }

  #drag(camera: string, canvas: HTMLElement, down: PointerEvent): void {
    if (this.#form.hidden || !down.isPrimary || down.button !== 0) return;
    const [x0, y0] = pointOn(canvas, down);
    down.preventDefault();
    canvas.setPointerCapture(down.pointerId);
    canvas.onpointermove = (move) => {
      if (move.pointerId !== down.pointerId) return;
      const [x, y] = pointOn(canvas, move);
      const box = { left: Math.min(x0, x), top: Math.min(y0, y), right: Math.max(x0, x), bottom: Math.max(y0, y) };
      for (const side of SIDES) fieldOf(side).valueAsNumber = box[side];
      this.#camera.value = camera;
      this.#place();
    };
    canvas.onlostpointercapture = () => {
      canvas.onpointermove = null;
    };
  }

  #drawn(): Drawing["box"] | undefined {
    const [left = 0, top = 0, right = 0, bottom = 0] = SIDES.map((side) => fieldOf(side).valueAsNumber / 100);
    return left < right && top < bottom ? { left, top, right, bottom } : undefined;
  }

  #place(): void {
    const box = this.#drawn();
    this.#box.remove();
    if (box === undefined) return;
    this.#box.style.inset = [box.top, 1 - box.right, 1 - box.bottom, box.left].map((s) => `${100 * s}%`).join(" ");
    this.#pictures.get(this.#camera.value)?.figure.append(this.#box);
  }

  async #save(): Promise<void> {
    const box = this.#drawn();
    if (box === undefined) return toast("The box has no inside. Drag from one corner to the opposite one.", "bad");
    const kind = byId<HTMLSelectElement>("box-kind").value === "place" ? "place" : "object";
    const name = byId<HTMLInputElement>("box-name").value.trim();
    if (!tell(await this.#connection.give({ order: "name", kind, name, camera: this.#camera.value, box }))) return;
    this.#open(false);
    this.#toggle.focus();
  }
}
