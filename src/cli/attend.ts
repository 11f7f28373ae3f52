import type { Operator } from "../app/operator/operator.js";
import type { Session } from "../app/session.js";
import { announceDisplaced } from "../console/displaced.js";
import { type ServedConsole, serveConsole } from "../console/server.js";
import { DEFAULT_PORT } from "../console/settings.js";
import { Refusal } from "../core/errors.js";
import { ANSWER_WARNING, type Controls } from "../core/operator.js";
import type { Terminal } from "./terminal.js";

/** Tells both the terminal and whoever follows the news. */
export function warner(session: Session, terminal: Terminal): (text: string) => void {
  return (text) => {
    terminal.say(`warning  ${text}`);
    session.tell({ type: "note", at: session.cell.clock.now(), text });
  };
}

/** A taken default port is no refusal, since one computer may run several cells. */
export async function openConsole(session: Session, controls: Controls, terminal: Terminal): Promise<ServedConsole> {
  const settings = session.config.console;
  const parts = { cell: session.cell, news: session, controls, warn: (text: string) => session.log.warn(text) };
  const served = await serveConsole({ ...parts, settings }).catch(async (error): Promise<ServedConsole> => {
    if (!(error instanceof Refusal && error.code === "portTaken" && settings.port === DEFAULT_PORT)) throw error;
    terminal.say(
      `warning  Port ${DEFAULT_PORT} is taken, so this console takes another. Give each cell its own console.port.`,
    );
    const { url, close } = await serveConsole({ ...parts, settings: { ...settings, port: 0 } });
    const withdraw = await announceDisplaced(url);
    return { url, close: () => close().finally(withdraw) };
  });
  terminal.say(`console  ${served.url}`);
  return served;
}

/** Says each order, and each change of state with what the operator can do about it. */
export function narrate(session: Session, operator: Operator, terminal: Terminal): void {
  let last = "starting";
  session.onNews((news) => {
    if (news.type === "order") terminal.say(`order    ${news.order.order}, by ${news.by}`);
  });
  operator.onStatus(({ state, task, question, stop }) => {
    if (state === last) return;
    last = state;
    const was = task?.journalPointer === undefined ? "" : `, and ${task.journalPointer} before the restart`;
    const where = task && `${task.instruction} (${task.pointer} of ${task.subgoals.length} subgoals earned${was})`;
    const detail =
      stop?.message ?? (question ? `${question.why} ${question.text} ${ANSWER_WARNING}` : state !== "idle" && where);
    terminal.say(`state    ${state}${detail ? `: ${detail}` : ""}`);
  });
}
