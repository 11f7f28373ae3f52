import { styleText } from "node:util";
import type { Ruling } from "../core/claims.js";
import { nodeName } from "../core/drawing.js";
import { formatEffect } from "../core/effects.js";
import type { AgentNews } from "../core/news.js";
import type { Progress } from "../core/progress.js";
import { printable, REPLY_WORDS, RUNG_WORDS, STANCE_WORDS, TRIGGER_WORDS } from "../core/words.js";
import type { WorkflowNews } from "../core/workflow.js";

type Style = Parameters<typeof styleText>[0];

const VERDICT_STYLES: Record<Ruling["verdict"], Style> = { achieved: "green", failed: "red", unknown: "yellow" };

const MAX_REPLY_LENGTH = 300;

export { printable };

/** Tells a person what is happening, one line an event. */
export class Terminal {
  #origin: number | undefined;

  /** @param keep saves a verdict's pictures and says where. */
  constructor(
    private readonly stream: NodeJS.WriteStream,
    private readonly keep: (verdict: Extract<Progress, { type: "verdict" }>) => string | undefined,
  ) {}

  say(text: string): void {
    this.stream.write(`${printable(text)}\n`);
  }

  /** A workflow's nodes as they start, and as they fail. */
  showNode(news: Extract<WorkflowNews, { type: "node" }>): void {
    const { at, state, error } = news;
    const name = nodeName(news);
    if (state === "started") this.#line(at, "node", name, "blue");
    else if (state === "failed") this.#line(at, "node", `${name} failed: ${error}`, "red");
  }

  /** Each reply of the agent's model, and each of its moves that falls short. */
  showAgent(news: AgentNews): void {
    if (news.type === "agentReply") {
      const { at, text = "", use, why } = news;
      if (text !== "") this.#line(at, "agent", text.slice(0, MAX_REPLY_LENGTH), "blue");
      if (why !== undefined) this.#line(at, "agent", `${REPLY_WORDS[use]}: ${why}`, "yellow");
    } else if (news.type === "agentMove" && news.outcome !== "reached") {
      this.#line(news.at, "agent", `${news.outcome}: ${news.why}`, "yellow");
    }
  }

  #line(at: number, label: string, text: string, style: Style): void {
    this.#origin ??= at;
    const time = `${(at - this.#origin).toFixed(2).padStart(7)} s`;
    const body = `${label.padEnd(9)}${printable(text)}`;
    this.stream.write(`${time}  ${this.stream.hasColors?.() ? styleText(style, body) : body}\n`);
  }

  show(progress: Progress): void {
    const line = (label: string, text: string, style: Style): void => this.#line(progress.at, label, text, style);
    if (progress.type === "subgoal") line("subgoal", `${progress.index + 1}. ${progress.subgoal.text}`, "bold");
    else if (progress.type === "trigger") line("trigger", TRIGGER_WORDS[progress.trigger], "cyan");
    else if (progress.type === "fault") line("fault", `${progress.fault.code}: ${progress.fault.message}`, "red");
    else if (progress.type === "recovery") line("recovery", `${RUNG_WORDS[progress.rung]}: ${progress.why}`, "magenta");
    else if (progress.type === "note") line("note", progress.text, "yellow");
    else {
      const { verdict, basis, change, pointer } = progress.ruling;
      for (const { witness, stance, reason } of progress.claims)
        line("claim", `${witness} ${STANCE_WORDS[stance]}: ${reason}`, "dim");
      const why = basis === "disagreement" ? ", since the witnesses disagree" : "";
      const moved = change === "rolledBack" ? `; back to subgoal ${pointer + 1}` : "";
      line("verdict", `${formatEffect(progress.subgoal.effect)}: ${verdict}${why}${moved}`, VERDICT_STYLES[verdict]);
      const where = this.keep(progress);
      if (where !== undefined) line("pictures", where, "dim");
    }
  }
}
