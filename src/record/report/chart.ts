// The lanes of events and the plots, on one time axis. Places are percentages, so text keeps its size at any width.
import type { Digest, Moment, Span } from "./digest.js";
import { type Content, html, type Markup } from "./html.js";
import { lineOf, seconds } from "./lines.js";
import { rankOf } from "./selection.js";
import type { Point } from "./series.js";

/** One run on the chart. */
export interface Trace {
  readonly digest: Digest;
  /** Those that the page lists; their marks link to them. */
  readonly moments: readonly Moment[];
  /** Where there are two runs. */
  readonly side?: "a" | "b";
  /** Added to its times. */
  readonly shift: number;
}

interface Plot {
  readonly key: keyof Digest["series"];
  readonly title: string;
  readonly unit: string;
  readonly scale: number;
  /** The axis reaches at least this, so that noise does not look like an event. */
  readonly least: number;
}

const PLOTS: readonly Plot[] = [
  { key: "opening", title: "Gripper opening", unit: "mm", scale: 1000, least: 10 },
  { key: "force", title: "Force on the tool", unit: "N", scale: 1, least: 10 },
  { key: "speed", title: "Tool speed", unit: "mm/s", scale: 1000, least: 50 },
  { key: "latency", title: "Policy latency", unit: "ms", scale: 1000, least: 50 },
  { key: "altered", title: "Altered by the guard", unit: "mm", scale: 1000, least: 10 },
];

const LANES: readonly (readonly [string, readonly Moment["type"][]])[] = [
  ["Verdicts", ["verdict"]],
  ["Recoveries", ["recovery"]],
  ["Triggers", ["trigger"]],
  ["Faults", ["fault"]],
  ["Operator", ["order", "named"]],
];

/** Beyond this many, lines through the plots would hide them. */
const MAX_RULES = 40;
const RULED = new Set<Moment["type"]>(["verdict", "fault", "recovery", "order"]);
const SIGNS = { good: "✓", bad: "✕", warn: "?" } as const;

export const anchorOf = ({ serial }: Moment, side = "at"): string => `${side}-${serial}`;

function roundUp(value: number, steps: readonly number[]): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return +(power * (steps.find((step) => step * power >= value) ?? 10)).toPrecision(3);
}

class Axis {
  readonly ticks: number[];

  constructor(readonly span: Span) {
    const step = roundUp((span.until - span.from) / 10, [1, 2, 5]);
    const first = Math.ceil(span.from / step);
    this.ticks = Array.from({ length: 11 }, (_, i) => +((first + i) * step).toFixed(3)).filter((t) => t <= span.until);
  }

  /** From 0 to 100. */
  place(at: number): number {
    const { from, until } = this.span;
    return +Math.min(100, Math.max(0, (100 * (at - from)) / (until - from))).toFixed(2);
  }

  band(from: number, until: number, inner: Content): Markup {
    const width = Math.max(0.1, this.place(until) - this.place(from)).toFixed(2);
    return html`<svg x="${this.place(from)}%" width="${width}%">${inner}</svg>`;
  }

  rule(at: number, classes: string): Markup {
    return html`<line class="${classes}" x1="${this.place(at)}%" x2="${this.place(at)}%" y2="100%"/>`;
  }
}

function row(kind: string, label: Content, drawing: Content): Markup {
  return html`<div class="row ${kind}"><div class="legend">${label}</div><svg>${drawing}</svg></div>`;
}

function subgoalBands(axis: Axis, { digest, moments, shift }: Trace): Markup[] {
  const all = [digest.opening ?? [], digest.all("subgoal"), digest.all("result")].flat();
  const indices = all.sort((a, b) => a.serial - b.serial).map((edge) => (edge.type === "subgoal" ? edge.index : -1));
  // A retry names its subgoal again, and stays in its band.
  const edges = all.filter((_, i) => indices[i] !== indices[i - 1]);
  const listed = new Set([digest.opening, ...moments]);
  return edges.flatMap((edge, i) => {
    if (edge.type !== "subgoal" || !listed.has(edge)) return [];
    const { text } = lineOf(edge);
    const band = html`<title>${text}</title><rect class="band" width="100%" y="3" height="22" rx="5"/>
      <text x="8" y="18">${text}</text>`;
    return axis.band(edge.at + shift, (edges[i + 1]?.at ?? digest.seconds) + shift, band);
  });
}

function mark(axis: Axis, moment: Moment, { shift, side }: Trace): Markup {
  const { text, detail, tone } = lineOf(moment);
  const sign = SIGNS[tone as keyof typeof SIGNS];
  const shape =
    moment.type === "verdict"
      ? html`<circle cy="14" r="9"/><text y="18">${sign}</text>`
      : moment.type === "trigger"
        ? html`<circle cy="14" r="3.5"/>`
        : html`<path d="${moment.type === "fault" ? "M0 6l8 15h-16z" : "M0 7l7 7-7 7-7-7z"}"/>`;
  return html`<a href="#${anchorOf(moment, side)}" class="mark ${tone}" tabindex="-1">
    <title>${seconds(moment.at)}: ${text}${detail && `; ${detail}`}</title>
    <svg x="${axis.place(moment.at + shift)}%">${shape}</svg></a>`;
}

function lanes(axis: Axis, trace: Trace): Markup[] {
  const side = trace.side && html`<span class="side ${trace.side}">${trace.side}</span> `;
  const bands = subgoalBands(axis, trace);
  const marked = LANES.flatMap(([title, types]) => {
    // In a crowded lane, what went wrong lies on top.
    const marks = trace.moments
      .filter(({ type }) => types.includes(type))
      .sort((a, b) => rankOf(b) - rankOf(a))
      .map((moment) => mark(axis, moment, trace));
    return marks.length > 0 ? row("lane", [side, title], marks) : [];
  });
  return bands.length > 0 ? [row("lane", [side, "Subgoals"], bands), ...marked] : marked;
}

function plot(axis: Axis, { key, title, unit, scale, least }: Plot, traces: readonly Trace[], marks: Content): Markup {
  const peaks = traces.flatMap(({ digest }) => digest.series[key].peak?.[1] ?? []).map((peak) => peak * scale);
  if (peaks.length === 0) return row("lane", title, html`<text class="tick" x="8" y="18">not measured</text>`);
  const top = roundUp(Math.max(least, ...peaks), [1, 1.5, 2, 3, 4, 5, 6, 8]);
  const curves = traces.map(({ digest, shift, side = "a" }) => {
    const xy = ([at, value]: Point) =>
      `${axis.place(at + shift)} ${+Math.min(100, 100 - (100 * value * scale) / top).toFixed(1)}`;
    const lines = digest.series[key].lines();
    // Calls are single events, so each is a dot. A line of one point needs a length to be drawn.
    const path = key === "latency" ? lines.flat().map((point) => [point]) : lines;
    const d = path.map((line) => `M${line.map(xy).join(" ")}h0`).join("");
    return html`<path class="curve ${side} ${key === "latency" && "dots"}" d="${d}"/>`;
  });
  const peak = peaks.map((value) => value.toFixed(value < 10 ? 1 : 0)).join(" and ");
  return row(
    "plot",
    html`${title}<small>peak ${peak} ${unit}</small>`,
    html`<rect class="ground" width="100%" height="100%"/>${marks}
      <text class="tick end" x="-6" y="9">${top}</text><text class="tick end" x="-6" y="100%">0</text>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="${title}">${curves}</svg>`,
  );
}

/** @param flags times to point out, each with its words. */
export function chart(
  traces: readonly Trace[],
  span: Span,
  flags: readonly (readonly [number, string])[] = [],
): Markup {
  const axis = new Axis({ from: span.from, until: Math.max(span.until, span.from + 0.1) });
  const events = traces.flatMap(({ moments }) => moments.filter((one) => RULED.has(one.type) && rankOf(one) < 2));
  const ruled = events.length > MAX_RULES ? events.filter((moment) => rankOf(moment) === 0) : events;
  const holes = traces.flatMap(({ moments, shift }) =>
    moments.flatMap((moment) =>
      moment.type === "gap" && moment.until !== undefined
        ? axis.band(moment.at + shift, moment.until + shift, html`<rect class="hole" width="100%" height="100%"/>`)
        : [],
    ),
  );
  const marks = [
    axis.ticks.map((at) => axis.rule(at, "grid")),
    holes,
    traces.length === 1 &&
      ruled.length <= MAX_RULES &&
      ruled.map((one) => axis.rule(one.at, `rule ${lineOf(one).tone}`)),
    flags.map(([at]) => axis.rule(at, "flag")),
  ];
  const flagged = flags.map(([at, text]) => {
    const [side, dx] = axis.place(at) > 60 ? ["end", -6] : ["", 6];
    const label = html`<text class="${side}" x="${axis.place(at)}%" dx="${dx}" y="18">${text}</text>`;
    return row("lane", "", [axis.rule(at, "flag"), label]);
  });
  const ticks = axis.ticks.map((at) => html`<text class="tick middle" x="${axis.place(at)}%" y="12">${at}</text>`);
  return html`<div class="chart panel">${traces.map((trace) => lanes(axis, trace))}${flagged}
    ${PLOTS.map((one) => plot(axis, one, traces, marks))}${row("lane", html`<small>Seconds</small>`, ticks)}</div>`;
}
