import type { Intrinsics } from "../../core/frames.js";
import { dot, scale, subtract, type Vec3 } from "../../core/geometry.js";
import type { Face } from "./faces.js";
import { TEXELS_PER_METRE, TEXTURE_BITS, texture } from "./texture.js";

export interface Paint {
  /** Lit already, from 0 to 1. */
  readonly rgb: Vec3;
  readonly texture: number;
  /** Chooses the patch of texture. */
  readonly patch: number;
}

const BACKDROP = 0x383838;
const WRAP = (1 << TEXTURE_BITS) - 1;
/** Keeps texture coordinates positive, so that truncating them rounds down. */
const TEXEL_ORIGIN = 1 << 16;

/** A square picture with a depth buffer, on which textured rectangles are drawn in perspective. */
export class Canvas {
  /** 0xBBGGRR. */
  readonly colour: Int32Array;
  /** Infinite where nothing is drawn. */
  readonly depth: Float32Array;
  readonly #texels = texture();

  constructor(
    readonly size: number,
    readonly intrinsics: Intrinsics,
  ) {
    this.colour = new Int32Array(size * size);
    this.depth = new Float32Array(size * size);
  }

  clear(): void {
    this.colour.fill(BACKDROP);
    this.depth.fill(Infinity);
  }

  copy(other: Canvas): void {
    this.colour.set(other.colour);
    this.depth.set(other.depth);
  }

  /**
   * Draws a face given in the optical frame. One over depth, and each face coordinate over depth, are linear in
   * the pixel. So each edge bounds a row from one side, and faces that pass behind the camera need no clipping.
   */
  draw(face: Face, paint: Paint): void {
    const { centre, normal, u, v, halfU, halfV } = face;
    const toPlane = scale(normal, 1 / dot(normal, centre));
    const w = this.#overPixels(toPlane);
    const s = this.#overPixels(subtract(u, scale(toPlane, dot(u, centre))));
    const t = this.#overPixels(subtract(v, scale(toPlane, dot(v, centre))));
    const edges = [
      subtract(s, scale(w, halfU)),
      subtract(scale(s, -1), scale(w, halfU)),
      subtract(t, scale(w, halfV)),
      subtract(scale(t, -1), scale(w, halfV)),
    ];
    const [top, bottom] = this.#rows(face);
    for (let y = top; y <= bottom; y++) {
      let first = 0;
      let last = this.size - 1;
      for (const edge of edges) {
        const rest = edge[1] * y + edge[2];
        if (edge[0] > 0) last = Math.min(last, -rest / edge[0]);
        else if (edge[0] < 0) first = Math.max(first, -rest / edge[0]);
        else if (rest > 0) last = -1;
      }
      if (first <= last) this.#span(y, Math.ceil(first) | 0, Math.floor(last) | 0, w, s, t, paint);
    }
  }

  #span(y: number, first: number, last: number, w: Vec3, s: Vec3, t: Vec3, paint: Paint): void {
    const { colour, depth: depths } = this;
    const texels = this.#texels;
    const redBlue = ((paint.rgb[2] * 255) << 16) | (paint.rgb[0] * 255);
    const green = (paint.rgb[1] * 255) << 8;
    const strength = (paint.texture * 256) | 0;
    const originS = TEXEL_ORIGIN + ((paint.patch * 89) & WRAP);
    const originT = TEXEL_ORIGIN + ((paint.patch * 211) & WRAP);
    const dw = w[0];
    const ds = s[0] * TEXELS_PER_METRE;
    const dt = t[0] * TEXELS_PER_METRE;
    let near = dw * first + w[1] * y + w[2];
    let alongS = ds * first + (s[1] * y + s[2]) * TEXELS_PER_METRE;
    let alongT = dt * first + (t[1] * y + t[2]) * TEXELS_PER_METRE;
    for (let i = y * this.size + first, end = y * this.size + last; i <= end; i++) {
      if (near * (depths[i] as number) > 1) {
        const depth = 1 / near;
        const texel = (((alongT * depth + originT) & WRAP) << TEXTURE_BITS) | ((alongS * depth + originS) & WRAP);
        const light = 256 - (((texels[texel] as number) * strength) >> 8);
        colour[i] = ((Math.imul(redBlue, light) >>> 8) & 0xff00ff) | ((Math.imul(green, light) >>> 8) & 0xff00);
        depths[i] = depth;
      }
      near += dw;
      alongS += ds;
      alongT += dt;
    }
  }

  /** Rewrites a dot product with the pixel's ray as a x + b y + c. */
  #overPixels([x, y, z]: Vec3): Vec3 {
    const { fx, fy, cx, cy } = this.intrinsics;
    return [x / fx, y / fy, z - (x * cx) / fx - (y * cy) / fy];
  }

  #rows({ centre, u, v, halfU, halfV }: Face): [number, number] {
    const { fy, cy } = this.intrinsics;
    let top = Infinity;
    let bottom = -Infinity;
    let behind = 0;
    for (let corner = 0; corner < 4; corner++) {
      const a = corner & 1 ? halfU : -halfU;
      const b = corner & 2 ? halfV : -halfV;
      const depth = centre[2] + a * u[2] + b * v[2];
      if (depth <= 0) behind += 1;
      const row = cy + (fy * (centre[1] + a * u[1] + b * v[1])) / depth;
      top = Math.min(top, row);
      bottom = Math.max(bottom, row);
    }
    if (behind > 0) return [0, behind === 4 ? -1 : this.size - 1];
    return [Math.max(0, Math.ceil(top)), Math.min(this.size - 1, Math.floor(bottom))];
  }
}
