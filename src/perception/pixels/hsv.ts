/** Degrees from 0 up to 360, then two values from 0 to 1. */
export interface Hsv {
  readonly hue: number;
  readonly saturation: number;
  readonly value: number;
}

/** Below this saturation a pixel is white, grey or black. */
export const NEUTRAL_SATURATION = 0.2;

/** With a smaller spread between the channels, in levels of 255, the hue is mostly noise. */
const LEAST_CHROMA = 16;

export function hsvOf(red: number, green: number, blue: number): Hsv {
  const high = Math.max(red, green, blue);
  const chroma = high - Math.min(red, green, blue);
  const grey = chroma < LEAST_CHROMA;
  let sixths: number;
  if (grey) sixths = 0;
  else if (high === red) sixths = (green - blue) / chroma + (green < blue ? 6 : 0);
  else if (high === green) sixths = 2 + (blue - red) / chroma;
  else sixths = 4 + (red - green) / chroma;
  // With a second `return`, V8 would allocate this for every pixel of a frame.
  return { hue: 60 * sixths, saturation: grey ? 0 : chroma / high, value: high / 255 };
}

export const hsvAt = (pixels: Uint8Array, at: number): Hsv =>
  hsvOf(pixels[at] ?? 0, pixels[at + 1] ?? 0, pixels[at + 2] ?? 0);

export function hueDistance(a: number, b: number): number {
  const apart = Math.abs(a - b);
  return Math.min(apart, 360 - apart);
}
