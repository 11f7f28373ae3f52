import { basename } from "node:path";
import type { Album } from "./album.js";
import { anchorOf, chart } from "./chart.js";
import {
  type Comparison,
  decisionsInWords,
  motionInWords,
  NO_MORE,
  SIDES,
  type Side,
  SOME_LISTED,
} from "./comparison.js";
import type { Digest } from "./digest.js";
import { card, cells, TRACK_KEY } from "./figures.js";
import { type Content, html, type Markup } from "./html.js";
import { seconds } from "./lines.js";
import { endingOf, lacksOf, notice, page, provenanceOf, section } from "./page.js";
import { ARROWHEADS, PATH_KEY, workflowOf } from "./workflow.js";

const badge = (side: Side): Markup => html`<span class="side ${side}">${side}</span>`;
const sides = (draw: (side: Side) => Content): Markup => html`<div class="sides">${SIDES.map(draw)}</div>`;

function run(side: Side, digest: Digest): Markup {
  const { text, tone, why } = endingOf(digest);
  return html`<article class="run panel">
    <header><h3>${badge(side)} ${basename(digest.source.file)}</h3><span class="tag ${tone}">${text}</span>
      <time>${digest.seconds.toFixed(1)} s</time></header>
    <p><b>${digest.task?.instruction}</b></p><p>${why}</p>${provenanceOf(digest)}
    ${notice("bad", "The recording is not whole", lacksOf(digest))}</article>`;
}

function changesOf({ changes }: Comparison): Markup {
  const rows = changes.map(
    ({ key, a, b }) => html`<tr><th scope="row"><code>${key}</code></th>
      <td>${badge("a")} ${a ?? "not set"}</td><td>${badge("b")} ${b ?? "not set"}</td></tr>`,
  );
  const body = rows.length > 0 ? html`<table>${rows}</table>` : html`<p class="faint">None.</p>`;
  const lead = "A recording holds no secret, so the policy's URL is not compared.";
  return section("config", "Settings that differ", lead, html`<div class="changes panel">${body}</div>`);
}

function partingOf({ parting }: Comparison, albums: Readonly<Record<Side, Album>>): Content {
  if (parting === undefined) return undefined;
  const cards = sides((side) => {
    const moment = parting[side];
    if (moment) return card(moment, albums[side].get(moment.serial), side);
    return html`<article class="card panel quiet"><h3>${badge(side)} ${NO_MORE}</h3></article>`;
  });
  return section("parting", "The first decision that differs", TRACK_KEY, cards);
}

function plots({ runs, pairs, parting, motion, shift }: Comparison): Markup {
  const traces = SIDES.map((side) => ({
    side,
    digest: runs[side],
    moments: pairs.flatMap((pair) => pair[side] ?? []),
    shift: side === "b" ? shift : 0,
  }));
  const partedAt = Math.min(...traces.map(({ side, shift }) => (parting?.[side]?.at ?? Number.MAX_VALUE) + shift));
  const flags: [number, string][] = [];
  if (motion.parting) flags.push([motion.parting.a, "the motion parts"]);
  if (parting) flags.push([partedAt, "the decisions part"]);
  const span = { from: Math.min(0, shift), until: Math.max(runs.a.seconds, runs.b.seconds + shift) };
  const moved = Math.abs(shift) >= 0.005 && ` B is moved by ${seconds(shift)}, so that the two begin together.`;
  return section("plots", "The runs over time", html`In A's seconds.${moved}`, chart(traces, span, flags));
}

function listing({ pairs, whole, runs }: Comparison): Markup {
  const first = pairs.find(({ relation }) => relation === "apart");
  const rows = pairs.map((pair) => {
    const halves = SIDES.map((side) => {
      const moment = pair[side];
      return moment ? html`<div id="${anchorOf(moment, side)}">${cells(moment)}</div>` : html`<div></div>`;
    });
    return html`<div class="pair ${pair.relation} ${pair === first && "parting"}">${halves}</div>`;
  });
  const heads = SIDES.map((side) => html`<div>${badge(side)} <b>${basename(runs[side].source.file)}</b></div>`);
  const lead = `Shaded lines differ. Pale ones are not compared. ${whole ? "" : SOME_LISTED}`;
  const body = html`<div class="pairs panel"><div class="pair heads">${heads}</div>${rows}</div>`;
  return section("timeline", "Side by side", lead, body);
}

export function diffPage(comparison: Comparison, albums: Readonly<Record<Side, Album>>): Markup {
  const { runs, identical, parting } = comparison;
  const title = `${basename(runs.a.source.file)} and ${basename(runs.b.source.file)}`;
  const [tone, finding] = identical ? ["good", "Identical"] : ["warn", parting ? "They part" : "Cannot tell"];
  return page(`${title} · Pawl diff`, [
    html`<header class="top"><p class="eyebrow"><b>Pawl diff</b></p><h1>${title}</h1></header>
      <div class="glance panel ${tone}"><div class="ending"><strong>${finding}</strong>
        <p>${decisionsInWords(comparison)} ${motionInWords(comparison)}</p></div></div>`,
    sides((side) => run(side, runs[side])),
    changesOf(comparison),
    partingOf(comparison, albums),
    SIDES.some((side) => runs[side].workflow) &&
      section("workflow", "The paths taken", PATH_KEY, [
        ARROWHEADS,
        sides((side) => html`<div>${badge(side)}${workflowOf(runs[side]) ?? " ran no workflow"}</div>`),
      ]),
    plots(comparison),
    listing(comparison),
  ]);
}
