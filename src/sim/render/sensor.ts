import type { Depth } from "../../core/frames.js";
import { clamp } from "../../core/geometry.js";
import { Random } from "../../core/random.js";
import type { Canvas } from "./canvas.js";

export interface SensorNoise {
  /** Standard deviation in grey levels. */
  readonly pixelLevels: number;
  /** Standard deviation for each metre of depth. */
  readonly depthMetres: number;
}

/** Each frame reads the tables of noise from its own offset, which is far cheaper than a draw for each pixel. */
const OFFSETS = 1 << 14;
/** Like a real depth camera, it measures nothing outside this range. */
const MIN_DEPTH_METRES = 0.04;
const MAX_DEPTH_METRES = 10;
const DEPTH_METRES_PER_UNIT = 0.0002;
const HIGH_BITS = 0x808080;
const LOW_BITS = 0x7f7f7f;

let normals = new Float32Array(0);

function normalsUpTo(count: number): Float32Array {
  if (normals.length < count) {
    const random = new Random(0, "sensor noise");
    normals = new Float32Array(count).map(() => random.normal());
  }
  return normals;
}

/** Of two packed colours, channel by channel. */
const mean = (a: number, b: number): number => (a & b) + (((a ^ b) & 0xfefefe) >> 1);

/** Adds three signed bytes to a packed colour at once. A channel that would wrap round stays at 0 or 255. */
function addNoise(pixel: number, noise: number): number {
  const differ = (pixel ^ noise) & HIGH_BITS;
  const sum = ((pixel & LOW_BITS) + (noise & LOW_BITS)) ^ differ;
  const wrapped = differ & (pixel ^ sum);
  return wrapped === 0 ? sum : (sum & ~((wrapped >> 7) * 255)) | (((wrapped & pixel) >> 7) * 255);
}

/** Turns a canvas, of the sensor's size or twice it, into noisy pixels. */
export class Sensor {
  readonly #size: number;
  readonly #random: Random;
  readonly #colourNoise: Int32Array;
  readonly #unitsPerMetre: Float32Array;
  #offset = 0;

  constructor(size: number, noise: SensorNoise, random: Random) {
    const length = size * size + OFFSETS;
    const draws = normalsUpTo(4 * length);
    const levels = new Int8Array(4 * length);
    this.#unitsPerMetre = new Float32Array(length);
    for (let i = 0; i < 4 * length; i++) {
      const draw = draws[i] as number;
      if (i % 4 < 3) levels[i] = clamp(Math.round(draw * noise.pixelLevels), -127, 127);
      else this.#unitsPerMetre[i >> 2] = (1 + draw * noise.depthMetres) / DEPTH_METRES_PER_UNIT;
    }
    this.#colourNoise = new Int32Array(levels.buffer);
    this.#size = size;
    this.#random = random;
  }

  colour(canvas: Canvas): Uint8Array {
    // Never the last frame's offset, or a still scene would look frozen.
    this.#offset = (this.#offset + Math.floor(this.#random.between(1, OFFSETS))) % OFFSETS;
    const size = this.#size;
    const noise = this.#colourNoise;
    const { colour: source, size: wide } = canvas;
    const step = (wide / size) | 0;
    // Each pixel is written as four bytes, the last of which the next pixel overwrites.
    const out = new DataView(new ArrayBuffer(size * size * 3 + 1));
    for (let y = 0, o = 0, n = this.#offset | 0; y < size; y++) {
      for (let i = y * step * wide, end = i + wide; i < end; i += step, o += 3) {
        let pixel = source[i] as number;
        if (step === 2) {
          const below = mean(source[i + wide] as number, source[i + wide + 1] as number);
          pixel = mean(mean(pixel, source[i + 1] as number), below);
        }
        out.setInt32(o, addNoise(pixel, noise[n++] as number), true);
      }
    }
    return new Uint8Array(out.buffer, 0, size * size * 3);
  }

  depth(canvas: Canvas): Depth {
    const size = this.#size;
    const unitsPerMetre = this.#unitsPerMetre;
    const { depth: source, size: wide } = canvas;
    const step = (wide / size) | 0;
    const data = new Uint16Array(size * size);
    for (let y = 0, o = 0, n = this.#offset | 0; y < size; y++) {
      for (let i = y * step * wide, end = i + wide; i < end; i += step, o++, n++) {
        // One sample, not the mean, which would invent points in mid-air along every edge.
        const metres = source[i] as number;
        if (metres > MIN_DEPTH_METRES && metres < MAX_DEPTH_METRES)
          data[o] = (metres * (unitsPerMetre[n] as number)) | 0;
      }
    }
    return { data, metresPerUnit: DEPTH_METRES_PER_UNIT };
  }
}
