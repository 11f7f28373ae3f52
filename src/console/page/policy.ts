import type { PictureHeader, PolicyCall } from "../protocol.js";
import { byId, span, write } from "./dom.js";
import { Picture } from "./picture.js";

/** The policy's latest observation, pixel for pixel. */
export class PolicyView {
  readonly #pictures = new Map<string, Picture>();
  #call: PolicyCall | undefined;

  reset(call: PolicyCall | undefined): void {
    this.#pictures.clear();
    this.#call = undefined;
    byId("policy-pictures").replaceChildren();
    this.update(call, call?.at ?? 0);
  }

  update(call: PolicyCall | undefined, now: number): void {
    this.#call = call ?? this.#call;
    const age = now - (this.#call?.at ?? now);
    write(byId("prompt"), this.#call?.prompt ?? "");
    write(byId("policy-age"), age > 2 ? `${span(age)} ago` : "");
    for (const key of call?.keys ?? []) this.#pictureOf(key);
  }

  show(header: Extract<PictureHeader, { role: "policy" }>, file: Blob): void {
    const picture = this.#pictureOf(header.key);
    write(picture.caption, `${header.key}\n${header.width}×${header.height}, lossless`);
    void picture.show(header, file);
  }

  #pictureOf(key: string): Picture {
    const known = this.#pictures.get(key);
    if (known) return known;
    const picture = new Picture(key, `The picture sent to the policy as ${key}`);
    this.#pictures.set(key, picture);
    byId("policy-pictures").append(picture.figure);
    return picture;
  }
}
