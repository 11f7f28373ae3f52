import { STANCE_WORDS } from "../../core/words.js";
import type { Shot } from "./album.js";
import type { Moment, MomentOf } from "./digest.js";
import { type Content, html, type Markup } from "./html.js";
import { byPerson, consequenceOf, lineOf, seconds } from "./lines.js";

const ROLES = { before: ", before", after: ", after", preview: "", policyPicture: "" } as const;
const STANCE_TONES = { supports: "good", refutes: "bad", cannotTell: "quiet" } as const;

/** A track's place is a pixel's centre. */
const xy = ([x, y]: readonly [number, number]): string => `${(x + 0.5).toFixed(1)} ${(y + 0.5).toFixed(1)}`;

function tracksOn({ role, tracks }: Shot): Content {
  const path = (kind: string, steps: readonly string[]) =>
    steps.length > 0 && html`<path class="${kind}" d="${steps.join("")}"/>`;
  const kept = tracks.flatMap(({ from, to }) => (to ? [{ from, to }] : []));
  const lost = tracks.filter(({ to }) => !to).map(({ from }) => `M${xy(from)}h0`);
  const dots = kept.map(({ from, to }) => `M${xy(role === "before" ? from : to)}h0`);
  const trails = kept.map(({ from, to }) => `M${xy(from)}L${xy(to)}`);
  if (role === "before") return [path("halo", [...dots, ...lost]), path("lost", lost), path("point", dots)];
  return [path("trail", trails), path("halo", dots), path("point", dots)];
}

function figure(shot: Shot): Markup {
  const { camera, role, at, photo } = shot;
  const picture =
    typeof photo === "string"
      ? html`<div class="missing">${photo}</div>`
      : html`<svg viewBox="0 0 ${photo.width} ${photo.height}" role="img" aria-label="${camera}${ROLES[role]}">
          <image width="${photo.width}" height="${photo.height}" href="data:image/jpeg;base64,${photo.jpeg}"/>
          ${tracksOn(shot)}</svg>`;
  const time = role !== "policyPicture" && html`<time>${seconds(at)}</time>`;
  return html`<figure>${picture}<figcaption><span>${camera}${ROLES[role]}</span>${time}</figcaption></figure>`;
}

export function figures(shots: readonly Shot[] = []): Content {
  return shots.length > 0 && html`<div class="figures">${shots.map(figure)}</div>`;
}

function claims({ claims: all }: MomentOf<"verdict">): Markup {
  const rows = all.map(({ witness, stance, reason }) => {
    const tone = STANCE_TONES[stance];
    return html`<tr><th scope="row">${witness}</th><td><span class="tag ${tone}">${STANCE_WORDS[stance]}</span></td>
      <td class="${tone === "quiet" && "faint"}">${reason}</td></tr>`;
  });
  return rows.length > 0 ? html`<table class="claims">${rows}</table>` : html`<p class="faint">No witness spoke.</p>`;
}

/** A moment with its pictures, and a verdict with every claim. */
export function card(moment: Moment, shots: readonly Shot[] | undefined, side?: "a" | "b"): Markup {
  const { text, detail, tone } = lineOf(moment);
  const isVerdict = moment.type === "verdict";
  const cameras = shots?.some(({ role }) => role === "preview") && isVerdict;
  const whose = isVerdict && byPerson(moment) ? "A person answered" : "This look has no frames on record";
  return html`<article class="card panel ${tone}" id="card-${side}${moment.serial}">
    <header>${side && html`<span class="side ${side}">${side}</span>`}<time>${seconds(moment.at)}</time><h3>${text}</h3>
      <span class="faint">${isVerdict ? consequenceOf(moment) : detail}</span></header>
    ${figures(shots)}${cameras && html`<p class="faint">${whose}. These are the cameras' latest previews.</p>`}
    ${isVerdict && claims(moment)}</article>`;
}

/** A moment as the cells of a row. */
export function cells(moment: Moment, href?: string): Markup {
  const { label, text, detail, tone } = lineOf(moment);
  const words = href ? html`<a href="#${href}">${text}</a>` : text;
  return html`<time>${seconds(moment.at)}</time><span class="tag ${tone}">${label}</span>
    <span class="words ${tone}"><b>${words}</b> ${detail && html`<span>${detail}</span>`}</span>`;
}

export const TRACK_KEY = html`<span class="dot kept"></span> a point that a witness followed, with its path
  <span class="dot gone"></span> a point that it lost`;
