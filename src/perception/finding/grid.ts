import { invert, type Pose, transform, type Vec3 } from "../../core/geometry.js";
import type { DepthView } from "../../core/solids.js";
import { pixelOf } from "../lens.js";
import { metresAt, picked, pointAt, pointsAt } from "./points.js";

/** A larger picture is read at every second pixel or more, so that a survey's time hardly depends on the camera. */
const MAX_SIDE_SAMPLES = 400;

/** What a sample shows. `raised` is above the table and not sorted yet. */
export const KIND = { unknown: 0, table: 1, raised: 2, place: 3, thing: 4, cutThing: 5, arm: 6, stranger: 7 } as const;

/** A depth picture's points, in rows and columns of samples. */
export class Grid {
  readonly columns: number;
  readonly rows: number;
  readonly kinds: Uint8Array;
  readonly #step: number;
  readonly #pixels: Int32Array;
  readonly #points: Float32Array;
  readonly #toOptical: Pose;

  constructor(readonly view: DepthView) {
    const { width, height } = view;
    const step = Math.ceil(Math.max(width, height) / MAX_SIDE_SAMPLES);
    const columns = Math.ceil(width / step);
    this.#step = step;
    this.columns = columns;
    this.rows = Math.ceil(height / step);
    this.#pixels = new Int32Array(columns * this.rows).map(
      (_, at) => step * (Math.floor(at / columns) * width + (at % columns)),
    );
    this.#points = pointsAt(view, this.#pixels);
    this.#toOptical = invert(view.pose);
    this.kinds = new Uint8Array(this.#pixels.length).map((_, at) => (this.metres(at) > 0 ? KIND.table : KIND.unknown));
  }

  point(at: number): Vec3 {
    return pointAt(this.#points, at);
  }

  points(samples: readonly number[]): Float32Array {
    return picked(this.#points, samples);
  }

  pixel(at: number): number {
    return this.#pixels[at] as number;
  }

  metres(at: number): number {
    return metresAt(this.view, this.pixel(at));
  }

  /** From a sample to the next, on a surface that faces the camera. */
  spacing(at: number): number {
    return (this.#step * this.metres(at)) / this.view.intrinsics.fx;
  }

  /** The samples of these kinds. */
  of(...kinds: readonly number[]): number[] {
    const samples: number[] = [];
    for (let at = 0; at < this.kinds.length; at++) if (kinds.includes(this.kinds[at] as number)) samples.push(at);
    return samples;
  }

  mark(samples: readonly number[], kind: number): void {
    for (const at of samples) this.kinds[at] = kind;
  }

  /** Visits the samples up to `reach` rows and columns away. */
  around(at: number, reach: number, visit: (other: number) => void): void {
    const { columns, rows } = this;
    const [column, row] = [at % columns, Math.floor(at / columns)];
    for (let y = Math.max(0, row - reach); y <= Math.min(rows - 1, row + reach); y++) {
      for (let x = Math.max(0, column - reach); x <= Math.min(columns - 1, column + reach); x++) {
        if (y * columns + x !== at) visit(y * columns + x);
      }
    }
  }

  isAtEdge(at: number): boolean {
    const { columns } = this;
    return at < columns || at >= this.kinds.length - columns || at % columns === 0 || at % columns === columns - 1;
  }

  /** The sample in line with a point, and how far its surface is beyond that point. Undefined outside the picture. */
  towards(point: Vec3): { readonly at: number; readonly beyondMetres: number } | undefined {
    const seen = transform(this.#toOptical, point);
    const pixel = seen[2] > 0 ? pixelOf(this.view.intrinsics, seen) : undefined;
    if (pixel === undefined) return undefined;
    const [column, row] = [Math.round(pixel[0] / this.#step), Math.round(pixel[1] / this.#step)];
    if (!(column >= 0 && row >= 0 && column < this.columns && row < this.rows)) return undefined;
    const at = row * this.columns + column;
    return { at, beyondMetres: this.metres(at) - seen[2] };
  }

  /** The pixels that these samples stand for. */
  region(samples: readonly number[]): Int32Array {
    const { width, height } = this.view;
    const back = (this.#step - 1) >> 1;
    const pixels: number[] = [];
    for (const at of samples) {
      const [left, top] = [(this.pixel(at) % width) - back, Math.floor(this.pixel(at) / width) - back];
      for (let y = Math.max(0, top); y < Math.min(height, top + this.#step); y++) {
        for (let x = Math.max(0, left); x < Math.min(width, left + this.#step); x++) pixels.push(y * width + x);
      }
    }
    return Int32Array.from(pixels);
  }
}
