import type { Depth } from "../../core/frames.js";
import { Random } from "../../core/random.js";
import type { Canvas } from "./canvas.js";

/** Each frame reads the table of noise from its own offset, which is far cheaper than a draw for each pixel. */
const OFFSETS = 1 << 16;
const TABLE_SIZE = 1 << 18;
/** The table's entries are normal, with this standard deviation. */
const UNIT = 32;
/** Like a real depth camera, it measures nothing closer. */
const MIN_DEPTH_METRES = 0.04;
const DEPTH_METRES_PER_UNIT = 0.0002;

let table: Int8Array | undefined;

function noiseTable(): Int8Array {
  const random = new Random(0, "sensor noise");
  const noise = new Int8Array(TABLE_SIZE);
  for (let i = 0; i < TABLE_SIZE; i++) noise[i] = Math.round(random.normal() * UNIT);
  return noise;
}

/** Turns a canvas, of the sensor's size or twice it, into noisy pixels. */
export class Sensor {
  readonly #size: number;
  readonly #random: Random;
  readonly #noise: Int8Array;

  constructor(size: number, random: Random) {
    table ??= noiseTable();
    this.#size = size;
    this.#random = random;
    this.#noise = table;
  }

  /** @param sigma in grey levels. */
  colour(canvas: Canvas, sigma: number): Uint8Array {
    const size = this.#size;
    const noise = this.#noise;
    const source = canvas.colour;
    const wide = canvas.size;
    const step = wide / size;
    const gain = Math.round((sigma * 256) / UNIT);
    const out = new Uint8ClampedArray(size * size * 3);
    let n = Math.floor(this.#random.next() * OFFSETS);
    for (let y = 0, o = 0; y < size; y++) {
      for (let i = y * step * wide, end = i + wide; i < end; i += step) {
        let pixel = source[i] as number;
        if (step === 2) {
          const below = mean(source[i + wide] as number, source[i + wide + 1] as number);
          pixel = mean(mean(pixel, source[i + 1] as number), below);
        }
        out[o++] = (pixel & 255) + (((noise[n++] as number) * gain + 128) >> 8);
        out[o++] = ((pixel >> 8) & 255) + (((noise[n++] as number) * gain + 128) >> 8);
        out[o++] = (pixel >> 16) + (((noise[n++] as number) * gain + 128) >> 8);
      }
    }
    return new Uint8Array(out.buffer);
  }

  /** @param sigmaMetres at one metre; it grows in proportion to the depth. */
  depth(canvas: Canvas, sigmaMetres: number): Depth {
    const size = this.#size;
    const noise = this.#noise;
    const { nearness, size: wide } = canvas;
    const step = wide / size;
    const perMetre = 1 / DEPTH_METRES_PER_UNIT;
    const gain = (sigmaMetres * perMetre) / UNIT;
    const farthest = 1.1 / (0xffff * DEPTH_METRES_PER_UNIT);
    const data = new Uint16Array(size * size);
    let n = Math.floor(this.#random.next() * OFFSETS);
    for (let y = 0, o = 0; y < size; y++) {
      for (let i = y * step * wide, end = i + wide; i < end; i += step, o++) {
        // One sample, not the mean, which would invent points in mid-air along every edge.
        const near = nearness[i] as number;
        if (near > farthest && near < 1 / MIN_DEPTH_METRES) data[o] = (perMetre + (noise[n++] as number) * gain) / near;
      }
    }
    return { data, metresPerUnit: DEPTH_METRES_PER_UNIT };
  }
}

/** Of two packed colours, channel by channel. */
const mean = (a: number, b: number): number => (a & b) + (((a ^ b) & 0xfefefe) >> 1);
