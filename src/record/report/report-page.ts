import { basename } from "node:path";
import { formatEffect } from "../../core/effects.js";
import { counted } from "../../core/words.js";
import { agentSection } from "./agent-section.js";
import type { Album } from "./album.js";
import { anchorOf, chart } from "./chart.js";
import type { Digest, Moment } from "./digest.js";
import { card, cells, figures, TRACK_KEY } from "./figures.js";
import { type Content, html, type Markup } from "./html.js";
import { lineOf, seconds } from "./lines.js";
import { endingOf, lacksOf, notice, page, provenanceOf, section } from "./page.js";
import type { Selection } from "./selection.js";
import { unquoted } from "./settings.js";
import { ARROWHEADS, PATH_KEY, workflowOf } from "./workflow.js";

const hasCard = (moment: Moment, { pictured }: Selection): boolean =>
  moment.type === "verdict" || pictured.includes(moment);

/** What the page holds less of than the recording does, in sentences. */
export function leftOutOf(digest: Digest, { timeline, pictured }: Selection): string[] {
  const { moments, span, series, requests } = digest;
  const verdicts = digest.all("verdict").length;
  const shown = pictured.filter(({ type }) => type === "verdict").length;
  const until = Math.min(span.until, digest.seconds);
  const sentences = [
    (span.from > 0 || until < digest.seconds) &&
      `It shows ${seconds(span.from)} to ${seconds(until)} of ${seconds(digest.seconds)}; the outcome is the whole run's.`,
    timeline.length < moments.length &&
      `It lists and marks ${timeline.length} of ${moments.length} events: setbacks before progress, and triggers last.`,
    shown < verdicts && `It has pictures for ${shown} of ${verdicts} verdicts.`,
    requests.kept.length < requests.count &&
      `It has the first ${requests.kept.length} of the agent's ${requests.count} requests.`,
    Object.values(series).some(({ thinned }) => thinned) && "The plots are thinned, and keep every peak and trough.",
  ].filter((sentence) => sentence !== false);
  return sentences.length > 0
    ? [...sentences, "pawl report --from S --until S draws a shorter stretch in more detail."]
    : [];
}

function plan({ task, pointer }: Digest): Content {
  const steps = task?.subgoals.map(({ text, effect }, i) => {
    const [tone, state] =
      i < pointer ? ["good", "earned"] : i === pointer ? ["warn", "not earned"] : ["quiet", "not reached"];
    return html`<li><span class="tag ${tone}">${state}</span>
      <span><b>${i + 1}. ${text}</b> <code class="faint">${formatEffect(effect)}</code></span></li>`;
  });
  return steps !== undefined && steps.length > 0 && html`<ol class="plan">${steps}</ol>`;
}

function glance(digest: Digest, selection: Selection, album: Album): Markup {
  const { turns, turnCount, key, timeline } = selection;
  const { text, tone, why } = endingOf(digest);
  const rows = turns.map((moment, i) => {
    const skipped = i === turns.length / 2 && turnCount > turns.length;
    return html`${skipped && html`<li class="skip"><a href="#timeline">${turnCount - turns.length} more</a></li>`}
      <li>${cells(moment, timeline.includes(moment) ? anchorOf(moment) : undefined)}</li>`;
  });
  const shots = key && album.get(key.serial)?.filter(({ role }) => role !== "before");
  const pictures =
    key !== undefined &&
    shots !== undefined &&
    shots.length > 0 &&
    html`<div class="key">${figures(shots.slice(0, 2))}<p><a href="#card-${key.serial}">${lineOf(key).text}</a></p></div>`;
  const code = digest.result?.cause?.code;
  return html`<div class="glance panel ${tone}">
    <div class="ending"><strong>${text}</strong><p>${why} ${code && html`<code class="faint">${code}</code>`}</p>
      <time>${digest.seconds.toFixed(1)} s</time></div>
    <div class="story"><div>${plan(digest)}<h2>What went off plan</h2>
      ${rows.length > 0 ? html`<ol class="moments">${rows}</ol>` : html`<p class="faint">Nothing shown here: no failed verdict, no fault and no order from an operator.</p>`}
    </div>${pictures}</div></div>`;
}

function policy({ calls }: Digest, album: Album): Markup {
  const sampled = calls.sample.map(
    ({ serial, at, prompt, state, reply }) => html`<article class="call panel">
      <header><time>${seconds(at)}</time><h3>“${prompt}”</h3></header>${figures(album.get(serial))}
      <dl><dt>Sent</dt><dd>${state}</dd><dt>Reply</dt><dd>${reply ?? "none came"}</dd></dl></article>`,
  );
  const some = calls.sample.length < calls.count ? ` Here are ${calls.sample.length}, evenly spread.` : "";
  const lead = `${counted(calls.count, "call")}, of which ${calls.failed} failed.${some}`;
  return section("policy", "What the policy was told and saw", lead, html`<div class="calls">${sampled}</div>`);
}

function config({ settings }: Digest): Markup {
  const rows = [...settings].map(([key, value]) => html`<div><dt>${key}</dt><dd>${unquoted(value)}</dd></div>`);
  const list = html`<details class="panel"><summary>${counted(rows.length, "key")}</summary>
    <dl class="settings">${rows}</dl></details>`;
  return section("config", "Config", "As the run had it, less its secrets.", list);
}

export function reportPage(digest: Digest, selection: Selection, album: Album): Markup {
  const { source, span, task } = digest;
  const { timeline } = selection;
  const title = task?.instruction ?? "No task";
  const shown = { from: span.from, until: Math.min(span.until, digest.seconds) };
  const rows = timeline.map((moment) => {
    const href = hasCard(moment, selection) ? `card-${moment.serial}` : undefined;
    return html`<li id="${anchorOf(moment)}" class="${moment.type}">${cells(moment, href)}</li>`;
  });
  const cards = timeline.filter((one) => hasCard(one, selection)).map((one) => card(one, album.get(one.serial)));
  const tasks = new Set(digest.all("task").map(({ instruction }) => instruction)).size;
  return page(`${title} · Pawl report`, [
    html`<header class="top"><p class="eyebrow"><b>Pawl report</b><span>${basename(source.file)}</span>
      <span>${source.header.startedAt.replace(/T(.{8}).*Z$/, " $1 UTC")}</span><span>Pawl ${source.header.release}</span></p>
      <h1>${title}</h1>${provenanceOf(digest)}</header>`,
    notice("bad", "The recording is not whole", lacksOf(digest)),
    notice("quiet", "Several tasks", tasks > 1 ? [`This is the last of ${tasks}. The timeline has them all.`] : []),
    glance(digest, selection, album),
    notice("quiet", "This page leaves some out", leftOutOf(digest, selection)),
    digest.workflow && section("workflow", "The workflow", PATH_KEY, [ARROWHEADS, workflowOf(digest)]),
    section(
      "plots",
      "The run over time",
      "Each mark leads to its line in the timeline.",
      chart([{ digest, moments: timeline, shift: 0 }], shown),
    ),
    section(
      "timeline",
      "Timeline",
      "Seconds from the recording's start.",
      html`<ol class="moments panel">${rows}</ol>`,
    ),
    cards.length > 0 && section("verdicts", "The evidence", TRACK_KEY, cards),
    (digest.calls.count > 0 || digest.requests.count === 0) && policy(digest, album),
    agentSection(digest.requests, album),
    config(digest),
  ]);
}
