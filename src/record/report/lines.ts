import { nodeName } from "../../core/drawing.js";
import { formatEffect } from "../../core/effects.js";
import type { Outcome } from "../../core/progress.js";
import { RUNG_WORDS, TRIGGER_WORDS } from "../../core/words.js";
import type { Moment, MomentOf } from "./digest.js";

export type Tone = "good" | "bad" | "warn" | "recovery" | "person" | "step" | "quiet";

/** A moment in words. */
export interface Line {
  readonly label: string;
  readonly text: string;
  readonly detail?: string | undefined;
  readonly tone: Tone;
}

type Verdict = MomentOf<"verdict">;

export const OUTCOMES: Record<Outcome, { readonly text: string; readonly tone: Tone }> = {
  achieved: { text: "Achieved", tone: "good" },
  needs_person: { text: "Needs a person", tone: "warn" },
  unverified: { text: "Unverified", tone: "warn" },
  stopped: { text: "Stopped", tone: "bad" },
};

const VERDICT_TONES = { achieved: "good", failed: "bad", unknown: "warn" } as const;

const DOUBTS: Record<Verdict["ruling"]["basis"], string> = {
  ruled: "",
  noEvidence: "the evidence is not enough",
  disagreement: "the witnesses disagree",
  oldEpoch: "the look belongs to an earlier attempt",
  outOfTurn: "an earlier subgoal is not yet earned",
  stopped: "a stop is latched",
};

export const seconds = (at: number): string => `${at.toFixed(2)} s`;
export const byPerson = ({ claims }: Verdict): boolean => claims.some(({ witness }) => witness === "person");

/** What the gate did with a verdict, or why it could do nothing. */
export function consequenceOf({ ruling: { basis, change, pointer } }: Verdict): string {
  if (change === "advanced") return "the pointer advances";
  if (change === "rolledBack") return `the pointer goes back to subgoal ${pointer + 1}`;
  return DOUBTS[basis] || "the pointer stays";
}

function verdictLine(moment: Verdict): Line {
  const { verdict, change } = moment.ruling;
  const decisive = { achieved: "supports", failed: "refutes", unknown: undefined }[verdict];
  const reasons = moment.claims.filter(({ stance }) => stance === decisive).map(({ reason }) => reason);
  const back = change === "rolledBack" ? ", after it was earned" : "";
  return {
    label: "verdict",
    text: `${formatEffect(moment.subgoal.effect)}: ${verdict}${byPerson(moment) ? ", by a person's answer" : back}`,
    detail: reasons.slice(0, 3).join("; ") || consequenceOf(moment),
    tone: VERDICT_TONES[verdict],
  };
}

function nodeLine(moment: MomentOf<"node">): Line {
  const { state, visit, route, output, error } = moment;
  const [label, name] = ["node", nodeName(moment)];
  if (state === "started") return { label, text: visit > 1 ? `${name}, visit ${visit}` : name, tone: "step" };
  if (state === "failed") return { label, text: `${name} failed`, detail: error, tone: "bad" };
  if (state === "cancelled") return { label, text: `${name} was cancelled`, detail: error, tone: "warn" };
  return { label, text: route === undefined ? `${name} ended` : `${name}: ${route}`, detail: output, tone: "quiet" };
}

export function lineOf(moment: Moment): Line {
  const label = moment.type;
  switch (moment.type) {
    case "task":
      return { label, text: moment.instruction, tone: "step" };
    case "subgoal":
      return { label, text: `${moment.index + 1}. ${moment.subgoal.text}`, tone: "step" };
    case "graph":
      return { label: "workflow", text: moment.name, tone: "step" };
    case "node":
      return nodeLine(moment);
    case "prompt":
      return { label, text: `the policy is told “${moment.prompt}”`, tone: "quiet" };
    case "chat": {
      const { role, why, text, promptTokens, completionTokens } = moment;
      const cost = `${seconds(moment.seconds)}, ${promptTokens} tokens in and ${completionTokens} out`;
      const said = why === undefined ? "answered" : `gave no answer (${why})`;
      return { label: "model", text: `the ${role} ${said} after ${cost}`, detail: text, tone: "quiet" };
    }
    case "trigger":
      return { label, text: TRIGGER_WORDS[moment.trigger], tone: "quiet" };
    case "verdict":
      return verdictLine(moment);
    case "recovery":
      return { label, text: RUNG_WORDS[moment.rung], detail: moment.why, tone: "recovery" };
    case "fault": {
      const { code, message, response } = moment.fault;
      const [effect, tone] = response === "stop" ? (["a latched stop", "bad"] as const) : (["a hold", "warn"] as const);
      return { label, text: `${code}: ${effect}`, detail: message, tone };
    }
    case "order":
      return { label, text: `${moment.order.order}, by ${moment.by}`, tone: "person" };
    case "named":
      return { label, text: `the ${moment.thing.kind} “${moment.thing.name}”, from a drawn box`, tone: "person" };
    case "note":
      return { label, text: moment.text, tone: "warn" };
    case "result": {
      const { outcome, cause } = moment;
      const text = `${OUTCOMES[outcome].text.toLowerCase()}${cause ? ` (${cause.code})` : ""}`;
      return { label, text, detail: cause?.message, tone: OUTCOMES[outcome].tone };
    }
    case "gap":
      return { label, text: moment.message, tone: "bad" };
  }
}
