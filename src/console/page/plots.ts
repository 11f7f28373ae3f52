import type UPlot from "uplot";
import type { Pulse, Sample } from "../protocol.js";
import { byId, make, write } from "./dom.js";

declare const uPlot: typeof UPlot;

const WINDOW_SECONDS = 30;
const HEIGHT = 96;
const AXIS: UPlot.Axis = {
  stroke: "#9dabbe",
  font: "10px system-ui, sans-serif",
  grid: { stroke: "#2c3747", width: 1 },
  ticks: { show: false },
  gap: 3,
};

/** One figure over the last half minute, with its present value. */
class Plot {
  readonly #points: { readonly at: number; readonly value: number | null }[] = [];
  readonly #reading = make("strong", {});
  readonly #chart: UPlot;
  readonly #unit: string;

  /** @param least the axis reaches at least this high, so that noise does not fill the plot. */
  constructor(title: string, unit: string, least: number, stroke: string, dots = false) {
    const area = make("div", { class: "plot", "aria-hidden": "true" });
    const caption = make("figcaption", {}, make("span", {}, title), this.#reading);
    byId("plots").append(make("figure", { class: "panel" }, caption, area));
    const line: UPlot.Series = dots
      ? { stroke, paths: () => null, points: { show: true, size: 3, fill: stroke } }
      : { stroke, fill: `${stroke}22`, width: 1.5, points: { show: false } };
    const options: UPlot.Options = {
      width: 160,
      height: HEIGHT,
      padding: [8, 12, 0, 0],
      legend: { show: false },
      cursor: { show: false },
      scales: {
        x: { time: false, range: [-WINDOW_SECONDS, 0] },
        y: { range: (_chart, _low, high) => [0, Math.max(least, 1.1 * (high ?? 0))] },
      },
      axes: [
        {
          ...AXIS,
          size: 18,
          splits: [-30, -20, -10, 0],
          values: (_chart, all) => all.map((s) => (s ? `${s}` : "now")),
        },
        { ...AXIS, size: 30, space: 22 },
      ],
      series: [{}, line],
    };
    this.#unit = unit;
    this.#chart = new uPlot(options, [[], []], area);
    new ResizeObserver(() => this.#chart.setSize({ width: area.clientWidth, height: HEIGHT })).observe(area);
  }

  clear(): void {
    this.#points.length = 0;
  }

  add(at: number, value: number | undefined, scale: number): void {
    this.#points.push({ at, value: value == null ? null : value * scale });
    while ((this.#points[0]?.at ?? at) < at - WINDOW_SECONDS) this.#points.shift();
  }

  draw(now: number): void {
    const points = this.#points.filter(({ at }) => at >= now - WINDOW_SECONDS);
    const value = points.at(-1)?.value;
    write(this.#reading, value == null ? "–" : `${value.toFixed(value < 10 ? 1 : 0)} ${this.#unit}`);
    this.#chart.setData([points.map(({ at }) => at - now), points.map((point) => point.value)]);
  }
}

export class Plots {
  readonly #plots = {
    openingMetres: new Plot("Opening", "mm", 50, "#6cb6ff"),
    forceNewtons: new Plot("Force", "N", 10, "#f5c04e"),
    speedMetresPerS: new Plot("Speed", "mm/s", 100, "#56d78b"),
    latency: new Plot("Latency", "ms", 100, "#c9a2ff", true),
    alteredMetres: new Plot("Altered", "mm", 10, "#ff9f7a"),
  } satisfies Record<Exclude<keyof Sample, "at"> | "latency", Plot>;

  clear(): void {
    for (const plot of Object.values(this.#plots)) plot.clear();
  }

  add({ signals, latencies }: Pick<Pulse, "signals" | "latencies">): void {
    for (const sample of signals) {
      for (const key of ["openingMetres", "speedMetresPerS", "alteredMetres"] as const)
        this.#plots[key].add(sample.at, sample[key], 1000);
      this.#plots.forceNewtons.add(sample.at, sample.forceNewtons, 1);
    }
    for (const { at, seconds } of latencies) this.#plots.latency.add(at, seconds, 1000);
  }

  draw(now: number): void {
    for (const plot of Object.values(this.#plots)) plot.draw(now);
  }
}
