import type { Ruling, Verdict } from "../../core/claims.js";
import { formatEffect } from "../../core/effects.js";
import type { Track } from "../../core/progress.js";
import type { PictureHeader, VerdictNews } from "../protocol.js";
import { showClaims } from "./claims.js";
import { byId, chip, make, span, type Tone, write } from "./dom.js";
import { type Overlay, Picture } from "./picture.js";

export const VERDICT_TONES: Readonly<Record<Verdict, Tone>> = { achieved: "good", failed: "bad", unknown: "warn" };
const BASES: Readonly<Record<Ruling["basis"], string>> = {
  ruled: "",
  noEvidence: "too little evidence",
  disagreement: "the witnesses disagree",
  oldEpoch: "it was for an earlier attempt",
  outOfTurn: "it was out of turn",
  stopped: "a stop was latched",
};
const [FOLLOWED, LOST] = ["#00f0ff", "#ff4fd8"];

/** Before: where each point began, with a cross for one that was then lost. After: where each went. */
const tracksOn =
  (role: "before" | "after", tracks: readonly Track[]): Overlay =>
  (context) => {
    const unit = context.canvas.width / context.getTransform().a / 200;
    const stroke = (path: Path2D, colour: string): void => {
      Object.assign(context, { strokeStyle: "#000a", lineWidth: 1.8 * unit }).stroke(path);
      Object.assign(context, { strokeStyle: colour, lineWidth: unit }).stroke(path);
    };
    const [followed, lost] = [new Path2D(), new Path2D()];
    for (const { from, to } of tracks) {
      const [x, y] = role === "after" && to ? to : from;
      if (to) {
        followed.moveTo(...from);
        followed.lineTo(x, y);
        followed.moveTo(x + unit, y);
        followed.arc(x, y, unit, 0, 2 * Math.PI);
      } else if (role === "before") {
        for (const side of [-2 * unit, 2 * unit]) {
          lost.moveTo(x - side, y - 2 * unit);
          lost.lineTo(x + side, y + 2 * unit);
        }
      }
    }
    stroke(lost, LOST);
    stroke(followed, FOLLOWED);
  };

/** The latest verdict, with all that it rests on. */
export class Evidence {
  readonly #pictures = new Map<string, Picture>();
  #verdict: VerdictNews | undefined;

  set(verdict: VerdictNews | undefined): void {
    this.#verdict = verdict;
    this.#pictures.clear();
    for (const { camera, tracks } of verdict?.pictures ?? []) {
      for (const role of ["before", "after"] as const) {
        const followed = tracks.filter(({ to }) => to).length;
        const count = role === "after" && tracks.length > 0 ? `\n${followed} of ${tracks.length} tracks` : "";
        const picture = new Picture(`${camera} ${role}${count}`, `Camera ${camera}, ${role}`, tracksOn(role, tracks));
        this.#pictures.set(`${role}/${camera}`, picture);
      }
    }
    byId("looks").replaceChildren(...[...this.#pictures.values()].map(({ figure }) => figure));
    byId("verdict").replaceChildren(...(verdict ? headingOf(verdict) : []));
    showClaims(verdict?.claims ?? []);
  }

  age(now: number): void {
    write(byId("looked"), this.#verdict ? `looked ${span(now - this.#verdict.lookedAt)} ago` : "");
  }

  /** An older verdict's picture is never shown under this one. */
  show(header: Extract<PictureHeader, { role: "before" | "after" }>, file: Blob): void {
    if (header.id === this.#verdict?.id) void this.#pictures.get(`${header.role}/${header.camera}`)?.show(header, file);
  }
}

function headingOf({ subgoal, ruling: { verdict, basis, change, pointer } }: VerdictNews): HTMLElement[] {
  const remark = change === "rolledBack" ? `back to subgoal ${pointer + 1}` : BASES[basis];
  return [
    make("code", {}, formatEffect(subgoal.effect)),
    chip(verdict, VERDICT_TONES[verdict]),
    make("span", { class: "quiet" }, remark),
  ];
}
