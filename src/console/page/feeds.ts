import { nodeName } from "../../core/drawing.js";
import { formatEffect } from "../../core/effects.js";
import type { Fault } from "../../core/faults.js";
import type { Entry, Hello } from "../protocol.js";
import { byId, make, span, type Tone, words, write } from "./dom.js";
import { VERDICT_TONES } from "./evidence.js";

const KEPT = { news: 100, faults: 20 } as const;

/** A fault's message is its cause, then the next step. */
export function partsOf({ message }: Fault): readonly [cause: string, nextStep: string] {
  const [, cause = message, nextStep = ""] = /^(.*?\.) ([A-Z].*)$/s.exec(message) ?? [];
  return [cause, nextStep];
}

function lineOf(news: Entry): readonly [kind: string, text: string, tone: Tone] {
  switch (news.type) {
    case "task":
      return ["task", news.instruction, "busy"];
    case "subgoal":
      return [`subgoal ${news.index + 1}`, news.subgoal.text, "busy"];
    case "trigger":
      return ["trigger", words(news.trigger), "quiet"];
    case "verdict":
      return [news.ruling.verdict, formatEffect(news.subgoal.effect), VERDICT_TONES[news.ruling.verdict]];
    case "recovery":
      return [words(news.rung), news.why, "warn"];
    case "node":
      return ["node failed", `${nodeName(news)}: ${news.error}`, "bad"];
    case "note":
      return ["note", news.text, "warn"];
    case "fault":
      return ["fault", partsOf(news.fault)[0], "bad"];
    case "order":
      return ["order", `${news.order.order}, by ${news.by}`, "quiet"];
    case "result":
      return ["result", words(news.outcome), news.outcome === "achieved" ? "good" : "warn"];
  }
}

function add(feed: keyof typeof KEPT, at: number, kind: string, tone: Tone, ...text: (Node | string)[]): void {
  const list = byId(feed);
  const when = make("span", { class: "when", "data-at": String(at) });
  list.prepend(
    make("li", {}, when, make("p", {}, make("strong", { class: "kind", "data-tone": tone }, kind), ...text)),
  );
  list.children[KEPT[feed]]?.remove();
}

function addFault({ at, fault }: Hello["faults"][number]): void {
  const [cause, nextStep] = partsOf(fault);
  const tone = fault.response === "stop" ? "bad" : "warn";
  add("faults", at, fault.code, tone, cause, make("span", { class: "next-step" }, nextStep));
}

function addLine(news: Entry): void {
  const [kind, text, tone] = lineOf(news);
  add("news", news.at, kind, tone, text);
}

export function resetFeeds({ news, faults }: Hello): void {
  for (const feed of Object.keys(KEPT)) byId(feed).replaceChildren();
  news.forEach(addLine);
  faults.forEach(addFault);
}

export function addNews(news: Entry): void {
  addLine(news);
  if (news.type === "fault") addFault(news);
}

export function ageFeeds(now: number): void {
  for (const when of document.querySelectorAll<HTMLElement>(".when[data-at]"))
    write(when, `${span(now - Number(when.dataset.at))} ago`);
}
