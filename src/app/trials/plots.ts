// The small drawings of a trials page. Each is one line of a table, so that it stands beside its figures.
import { html, type Markup } from "../../record/report/html.js";
import type { Tone } from "../../record/report/lines.js";
import { GRADES, type Grade, type Trial } from "../../trials/grades.js";
import type { Interval } from "../../trials/statistics.js";

export const GRADE_TONES: Record<Grade, Tone> = {
  unaided: "good",
  assisted: "step",
  failed: "bad",
  unknown: "warn",
  error: "quiet",
};

const along = (share: number): string => `${(100 * share).toFixed(2)}%`;

/** A value with its interval, on a scale from `least` to 1. */
export function whisker(value: number, [low, high]: Interval, least: 0 | -1, tone: Tone): Markup {
  const x = (at: number): string => along((at - least) / (1 - least));
  const ticks = [0, 0.25, 0.5, 0.75, 1].map(
    (share) => html`<line class="${least < 0 && share === 0.5 ? "flag" : "grid"}"
      x1="${along(share)}" x2="${along(share)}" y1="0" y2="100%"/>`,
  );
  return html`<svg class="strip ${tone}" aria-hidden="true">${ticks}
    <line class="whisker" x1="${x(low)}" x2="${x(high)}" y1="50%" y2="50%"/>
    <circle class="share" cx="${x(value)}" cy="50%" r="5"/></svg>`;
}

export function gradeBar(trials: readonly Trial[]): Markup {
  let before = 0;
  const parts = GRADES.map((grade) => {
    const count = trials.filter((trial) => trial.grade === grade).length;
    before += count;
    const [x, width] = [before - count, count].map((each) => along(each / trials.length));
    return (
      count > 0 &&
      html`<rect class="share ${GRADE_TONES[grade]}" x="${x}" width="${width}" y="20%" height="60%">
        <title>${count} ${grade}</title></rect>`
    );
  });
  return html`<svg class="strip" aria-hidden="true">${parts}</svg>`;
}

export const scale = (...marks: readonly string[]): Markup =>
  html`<span class="scale">${marks.map((mark) => html`<span>${mark}</span>`)}</span>`;
