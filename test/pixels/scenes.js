// Drawn scenes whose motion is known exactly, for the tests and the tracker's bench.
import { Random } from "#pawl/core/random.js";

/** Smooth random texture from -1 to 1 at any real position, with features about `grain` pixels wide. */
export function texture(seed, grain) {
  const random = new Random(seed, "texture");
  const knots = Float32Array.from({ length: 256 * 256 }, () => random.between(-1, 1));
  const knot = (i, j) => knots[(j & 255) * 256 + (i & 255)];
  const ease = (t) => t * t * (3 - 2 * t);
  const mix = (a, b, t) => a + (b - a) * t;
  return (x, y) => {
    const [i, j] = [Math.floor(x / grain), Math.floor(y / grain)];
    const [u, v] = [ease(x / grain - i), ease(y / grain - j)];
    return mix(mix(knot(i, j), knot(i + 1, j), u), mix(knot(i, j + 1), knot(i + 1, j + 1), u), v);
  };
}

export const shade = (colour, light) => colour.map((channel) => channel * light);

export const WOOD = [176, 132, 88];

/** A wooden table with detail at three scales. */
export function table(seed, contrast = 1) {
  const [fine, middle, coarse] = [texture(seed, 3), texture(seed + 1, 9), texture(seed + 2, 31)];
  return (x, y) => shade(WOOD, 1 + contrast * (0.07 * fine(x, y) + 0.1 * middle(x, y) + 0.14 * coarse(x, y)));
}

/** `background` with a faintly mottled square on it. */
export function withSquare(background, { at, side, colour, mottle = () => 0 }) {
  const cover = (offset) => Math.min(1, Math.max(0, side / 2 + 0.5 - Math.abs(offset)));
  return (x, y) => {
    const [dx, dy] = [x - at[0], y - at[1]];
    const share = cover(dx) * cover(dy);
    const behind = background(x, y);
    if (share === 0) return behind;
    return shade(colour, 1 + 0.2 * mottle(dx, dy)).map((channel, i) => share * channel + (1 - share) * behind[i]);
  };
}

export const shifted =
  (scene, [dx, dy]) =>
  (x, y) =>
    scene(x - dx, y - dy);

/** An rgb8 image of `scene(x, y)`, with a sensor's noise in each channel. */
export function draw(scene, { width = 224, height = width, noise = 2, seed = 1 } = {}) {
  const random = new Random(seed, "noise");
  const data = new Uint8ClampedArray(width * height * 3);
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++) for (const channel of scene(x, y)) data[at++] = channel + noise * random.normal();
  }
  return { width, height, encoding: "rgb8", stride: width * 3, data: new Uint8Array(data.buffer) };
}

export function squareMask({ width, height }, at, side) {
  const inside = (i) => Math.max(Math.abs((i % width) - at[0]), Math.abs(Math.floor(i / width) - at[1])) < side / 2;
  return Uint8Array.from({ length: width * height }, (_, i) => (inside(i) ? 1 : 0));
}

/**
 * A small red square and a table, each moving by its own step in each frame. Gives the images, the square's mask in
 * the first, and how far the square has moved by the last.
 */
export function smallThing({ seed, side, thingSteps, tableStep = [0, 0], width = 224, start = [60.3, 70.6] }) {
  const [wood, mottle] = [table(seed), texture(seed + 3, 3)];
  const places = [start];
  for (const [dx, dy] of thingSteps) places.push([places.at(-1)[0] + dx, places.at(-1)[1] + dy]);
  const images = places.map((at, frame) => {
    const behind = shifted(wood, [frame * tableStep[0], frame * tableStep[1]]);
    return draw(withSquare(behind, { at, side, colour: [200, 30, 30], mottle }), { width, seed: 100 * seed + frame });
  });
  const motion = [places.at(-1)[0] - start[0], places.at(-1)[1] - start[1]];
  return { images, mask: squareMask(images[0], start, side), motion };
}

/** How far each point that was kept lies from where `motion` took it. */
export function errorsOf(start, { points, ok }, motion) {
  const miss = (i, axis) => points[2 * i + axis] - start[2 * i + axis] - motion[axis];
  return [...ok.keys()].filter((i) => ok[i]).map((i) => Math.hypot(miss(i, 0), miss(i, 1)));
}
