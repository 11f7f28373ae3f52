const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const least = (values) => Math.min(...values);

/**
 * How each figure's level in a window is read, and how much it may rise from the first window to the last.
 * Garbage and a run's handles come and go, so their level is their floor.
 */
const FIGURES = {
  residentMegabytes: { level: median, allowed: (first) => 0.05 * first },
  heapMegabytes: { level: least, allowed: (first) => 0.1 * first },
  externalMegabytes: { level: least, allowed: (first) => Math.max(2, 0.1 * first) },
  descriptors: { level: least, allowed: () => 2 },
  threads: { level: least, allowed: () => 2 },
  children: { level: least, allowed: () => 0 },
};
const WINDOWS = 5;

function slope(points) {
  const mean = (of) => points.reduce((sum, point) => sum + of(point), 0) / points.length;
  const [x0, y0] = [mean(([x]) => x), mean(([, y]) => y)];
  return mean(([x, y]) => (x - x0) * (y - y0)) / mean(([x]) => (x - x0) ** 2);
}

/** Cuts the samples into five windows of time, and gives each figure's levels, their slope and whether they are flat. */
export function trends(samples) {
  const [from, to] = [samples[0].seconds, samples.at(-1).seconds];
  const span = (to - from) / WINDOWS;
  const windowOf = ({ seconds }) => Math.min(WINDOWS - 1, Math.floor((seconds - from) / span));
  const windows = Array.from({ length: WINDOWS }, (_, i) => samples.filter((sample) => windowOf(sample) === i));
  return Object.entries(FIGURES).map(([figure, { level, allowed }]) => {
    const levels = windows.map((window) => level(window.map((sample) => sample[figure])));
    const perHour = slope(levels.map((value, i) => [(i * span) / 3600, value]));
    return { figure, levels, perHour, flat: levels.at(-1) - levels[0] <= allowed(levels[0]) };
  });
}
