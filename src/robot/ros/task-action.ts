import { formatEffect } from "../../core/effects.js";
import type { NewsSource } from "../../core/news.js";
import type { GoalStatus, Performer } from "./node.js";
import type { RosCell } from "./ros-cell.js";
import { causeOf, type RunResult, type Served } from "./task-server.js";

const NAME = "~/execute_task";

interface Goal {
  readonly instruction: string;
}

interface Feedback {
  readonly state: string;
  readonly pointer: number;
  readonly subgoals: readonly string[];
  readonly verdict: string;
  readonly effect: string;
}

/** Reports now and at each change, until the returned function is called. */
function feedBack(operator: Served, news: NewsSource, report: (feedback: Feedback) => void): () => void {
  let latest = { verdict: "", effect: "" };
  let sent = "";
  const send = (): void => {
    const { state, task } = operator.status();
    const subgoals = task?.subgoals.map(({ text }) => text) ?? [];
    const feedback = { state, pointer: task?.pointer ?? 0, subgoals, ...latest };
    const text = JSON.stringify(feedback);
    if (text !== sent) report(feedback);
    sent = text;
  };
  const stopStatuses = operator.onStatus(send);
  const stopNews = news.onNews((item) => {
    if (item.type !== "verdict") return;
    latest = { verdict: item.ruling.verdict, effect: formatEffect(item.subgoal.effect) };
    send();
  });
  send();
  return () => {
    stopStatuses();
    stopNews();
  };
}

/** A goal is one run. A refused task is accepted and then aborted, since a rejected goal could not say why. */
export function serveTaskAction(cell: RosCell, operator: Served, news: NewsSource): void {
  const cancel = async (): Promise<void> => {
    try {
      await operator.give({ order: "cancel" }, NAME);
    } catch (error) {
      // The arm must not go on because another order was in the way.
      if (causeOf(error, cell).code === "busy") await operator.give({ order: "stop" }, NAME);
    }
  };
  const perform: Performer<Goal, Feedback> = async ({ instruction }, report, cancelled) => {
    const undo: (() => void)[] = [];
    const ended = new Promise<RunResult>((resolve) => {
      undo.push(operator.onRun(({ result }) => result && resolve(result)));
    });
    try {
      const early = cancelled.aborted;
      // The order is not answered until a model has planned, and a cancel must not wait for that.
      cancelled.addEventListener("abort", cancel);
      await operator.give({ order: "task", task: instruction }, NAME);
      undo.push(feedBack(operator, news, report));
      if (early) void cancel();
      const result = await ended;
      const { outcome, pointer, cause: { code, message } = { code: "", message: "" } } = result;
      const status: GoalStatus = outcome === "achieved" ? "succeeded" : cancelled.aborted ? "cancelled" : "aborted";
      return { status, result: { outcome, pointer, code, message, json: JSON.stringify(result) } };
    } catch (caught) {
      const error = causeOf(caught, cell);
      const status = cancelled.aborted && error.code === "cancelled" ? "cancelled" : "aborted";
      return { status, result: { outcome: "", pointer: 0, ...error, json: JSON.stringify({ error }) } };
    } finally {
      cancelled.removeEventListener("abort", cancel);
      for (const unsubscribe of undo) unsubscribe();
    }
  };
  cell.node.perform("pawl_interfaces/action/ExecuteTask", NAME, perform);
}
