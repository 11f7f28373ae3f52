import { counted, REPLY_WORDS } from "../../core/words.js";
import type { Album } from "./album.js";
import { figures } from "./figures.js";
import { type Content, html, type Markup } from "./html.js";
import { seconds } from "./lines.js";
import { section } from "./page.js";
import type { Request, Requests } from "./requests.js";

const TONES = { accepted: "good", invalid: "bad", stale: "warn", none: "bad" } as const;

function card({ serial, at, attempt, subgoal, text, reply, move }: Request, album: Album): Markup {
  const first = attempt === 1;
  const sent = first ? html`<details><summary>the state</summary><p class="prose">${text}</p></details>` : text;
  const answer = reply
    ? html`<span class="tag ${TONES[reply.use]}">${REPLY_WORDS[reply.use]}</span> ${reply.why}
        <p class="prose">${reply.text}</p>`
    : "Pawl gave the request up.";
  const motion =
    move &&
    html`<dt>Motion</dt><dd>${move.outcome}, after ${move.reached} of ${counted(move.goals, "goal")}${move.why && `: ${move.why}`}</dd>`;
  return html`<article class="call request panel">
    <header><time>${seconds(at)}</time><h3>${first ? `“${subgoal}”` : `Correction ${attempt - 1}`}</h3></header>
    ${figures(album.get(serial))}<dl><dt>Sent</dt><dd>${sent}</dd><dt>Reply</dt><dd>${answer}</dd>${motion}</dl></article>`;
}

export function agentSection({ count, kept, prompts }: Requests, album: Album): Content {
  const systems = [...prompts].map((prompt) => {
    const lines = prompt.split("\n").map((line) => html`<p class="prose">${line}</p>`);
    return html`<details class="panel system"><summary>The system prompt</summary>${lines}</details>`;
  });
  const corrections = kept.filter(({ attempt }) => attempt > 1).length;
  const lead = `${counted(count, "request")}, with ${counted(corrections, "correction")} among those shown.`;
  const cards = html`<div class="calls">${kept.map((request) => card(request, album))}</div>`;
  return count > 0 && section("agent", "What the agent was asked", lead, [systems, cards]);
}
