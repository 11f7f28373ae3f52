import { clamp } from "../../core/geometry.js";
import type { Digest, Moment } from "./digest.js";
import { byPerson } from "./lines.js";
import { MAX_CAMERAS } from "./shapes.js";

/** The part of a recording that fits on a page. */
export interface Selection {
  readonly timeline: readonly Moment[];
  /** Where the run left its plan, for the summary at the top. */
  readonly turns: readonly Moment[];
  readonly turnCount: number;
  /** The moment whose pictures stand beside the summary. */
  readonly key: Moment | undefined;
  /** The verdicts, stops and abrupt ends that are shown with pictures. */
  readonly pictured: readonly Moment[];
}

/** `pairs` counts one camera's before and after pictures. */
const MOST = { timeline: 600, turns: 8, pairs: 80 } as const;
const CONTACT_SECONDS = 2;

/** 0 for what goes wrong or is a person's doing, 1 for progress, and 2 for what passes by itself. */
export function rankOf(moment: Moment): 0 | 1 | 2 {
  switch (moment.type) {
    case "verdict":
      if (moment.ruling.verdict === "failed" || moment.ruling.basis === "disagreement" || byPerson(moment)) return 0;
      return moment.ruling.verdict === "achieved" ? 1 : 2;
    case "recovery":
      return moment.rung === "lookAgain" ? 2 : 0;
    case "fault":
      return moment.fault.response === "stop" ? 0 : 1;
    case "result":
      return moment.outcome === "achieved" ? 1 : 0;
    case "order":
      return moment.order.order === "task" ? 1 : 0;
    case "gap":
      return 0;
    case "trigger":
      return moment.trigger === "slip" ? 0 : 2;
    case "node":
      return moment.state === "failed" ? 0 : 2;
    case "prompt":
    case "chat":
      return 2;
    default:
      return 1;
  }
}

/** The first and the last: how a thing began, and how it ended. */
export function ends<T>(all: readonly T[], most: number): readonly T[] {
  if (all.length <= most) return all;
  return [...all.slice(0, Math.floor(most / 2)), ...all.slice(all.length - Math.ceil(most / 2))];
}

/** At most so many, in their order. The lowest rank is served first. */
function weightiest(moments: readonly Moment[], most: number): Moment[] {
  const kept: Moment[] = [];
  for (const rank of [0, 1, 2]) {
    const peers = moments.filter((moment) => rankOf(moment) === rank);
    kept.push(...ends(peers, most - kept.length));
  }
  return kept.sort((a, b) => a.serial - b.serial);
}

/** Where the run was cut off or left to a person, it helps to see how things stood. */
const isHalt = (moment: Moment): boolean =>
  (moment.type === "fault" && moment.fault.response === "stop") ||
  (moment.type === "gap" && moment.kind === "cutShort") ||
  (moment.type === "result" && (moment.outcome === "needs_person" || moment.outcome === "unverified"));

/** A hold passes by itself, but it is why the arm hesitated. */
const isTurn = (moment: Moment): boolean =>
  moment.type === "fault" || (rankOf(moment) === 0 && moment.type !== "result");

/** Touching things is the arm's job, so a contact counts only just before something goes wrong. */
function turnsOf(moments: readonly Moment[]): Moment[] {
  const turns: Moment[] = [];
  let contact: Moment | undefined;
  for (const moment of moments) {
    if (moment.type === "trigger" && moment.trigger === "contact") contact = moment;
    if (!isTurn(moment)) continue;
    if (contact && moment.at - contact.at < CONTACT_SECONDS) turns.push(contact);
    contact = undefined;
    turns.push(moment);
  }
  return turns;
}

export function select({ moments, result, source }: Digest): Selection {
  const timeline = weightiest(moments, MOST.timeline);
  const shown = timeline.filter((moment) => moment.type === "verdict" || isHalt(moment));
  const pictured = weightiest(shown, Math.floor(MOST.pairs / clamp(source.header.cameras, 2, MAX_CAMERAS)));
  const turns = turnsOf(moments);
  const setback = pictured.find((moment) => rankOf(moment) === 0);
  return {
    timeline,
    turns: ends(turns, MOST.turns),
    turnCount: turns.length,
    key: (result?.outcome === "achieved" ? setback : undefined) ?? pictured.at(-1),
    pictured,
  };
}
