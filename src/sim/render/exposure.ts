// What becomes of a drawn picture before the sensor reads it.
import { interpolate, lerp, type Pose, type Vec3 } from "../../core/geometry.js";
import type { Canvas } from "./canvas.js";
import type { Drawable, Placement } from "./renderer.js";

/** A long exposure is the mean of two to this power of pictures. */
const SAMPLE_BITS = 3;
const SAMPLES = 2 ** SAMPLE_BITS;

/** Multiplies each channel, and clips as a sensor does. */
export function relight({ colour }: Canvas, [red, green, blue]: Vec3): void {
  const lit = (level: number, gain: number): number => Math.min(255, (level & 255) * gain);
  for (let i = 0; i < colour.length; i++) {
    const pixel = colour[i] as number;
    colour[i] = lit(pixel, red) | (lit(pixel >> 8, green) << 8) | (lit(pixel >> 16, blue) << 16);
  }
}

/** The mean of the pictures, on the last one's canvas and with its depth. `draw` counts down to 0. */
function smear(draw: (stepsBack: number) => Canvas): Canvas {
  let sums: { redBlue: Int32Array; green: Int32Array } | undefined;
  for (let back = SAMPLES - 1; ; back--) {
    const canvas = draw(back);
    const { colour } = canvas;
    sums ??= { redBlue: new Int32Array(colour.length), green: new Int32Array(colour.length) };
    const { redBlue, green } = sums;
    for (let i = 0; i < colour.length; i++) {
      const outer = (redBlue[i] as number) + ((colour[i] as number) & 0xff00ff);
      const middle = (green[i] as number) + ((colour[i] as number) & 0xff00);
      redBlue[i] = outer;
      green[i] = middle;
      colour[i] = ((outer >> SAMPLE_BITS) & 0xff00ff) | ((middle >> SAMPLE_BITS) & 0xff00);
    }
    if (back === 0) return canvas;
  }
}

/** Blurs what has moved. The exposure ends at the frame's stamp, and motion since the last frame is taken as straight. */
export class Shutter {
  #last: { readonly at: number; readonly camera: Pose; readonly placed: readonly Placement[] } | undefined;

  constructor(
    private readonly world: Drawable,
    private readonly seconds: number,
  ) {}

  open(now: number, camera: Pose, draw: (camera: Pose, placed?: readonly Placement[]) => Canvas): Canvas {
    if (this.seconds === 0) return draw(camera);
    const placed: Placement[] = [];
    for (const { id } of this.world.shapes()) placed[id] = this.world.placement(id);
    const last = this.#last;
    this.#last = { at: now, camera, placed };
    if (last === undefined || now <= last.at) return draw(camera);
    return smear((back) => {
      const share = Math.min(1, this.seconds / (now - last.at)) * (back / (SAMPLES - 1));
      const earlier = ({ origin, rows }: Placement, id: number): Placement => {
        const then = last.placed[id] as Placement;
        const row = (i: 0 | 1 | 2): Vec3 => lerp(rows[i], then.rows[i], share);
        return { origin: lerp(origin, then.origin, share), rows: [row(0), row(1), row(2)] };
      };
      return draw(interpolate(camera, last.camera, share), placed.map(earlier));
    });
  }
}
