import { WorkerPixels } from "#pawl/perception/pixels/index.js";

/** A clock that only notes its jobs, and how many were pending at once. */
export function notingClock() {
  const pending = [];
  return {
    now: () => 0,
    kinds: [],
    overlaps: [],
    job(kind, work) {
      this.kinds.push(kind);
      this.overlaps.push(...pending.filter((other) => other !== kind));
      pending.push(kind);
      return work.finally(() => pending.splice(pending.indexOf(kind), 1));
    },
  };
}

export function openPixels(t, clock = notingClock()) {
  const pixels = new WorkerPixels(clock);
  t.teardown(() => pixels.close());
  return pixels;
}

const CHANNELS = { rgb8: [0, 1, 2], bgr8: [2, 1, 0], rgba8: [0, 1, 2, -1], bgra8: [2, 1, 0, -1], mono8: [1] };

/** An rgb8 image in another encoding, with junk after each row but the last, at an odd place in a larger buffer. */
export function recode({ width, height, data }, encoding) {
  const channels = CHANNELS[encoding];
  const stride = width * channels.length + 5;
  const out = new Uint8Array(stride * height - 2).fill(201).subarray(3);
  for (let i = 0; i < width * height; i++) {
    const at = Math.floor(i / width) * stride + (i % width) * channels.length;
    for (const [offset, channel] of channels.entries()) out[at + offset] = channel < 0 ? 7 : data[3 * i + channel];
  }
  return { width, height, encoding, stride, data: out };
}
