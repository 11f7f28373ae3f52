import { Refusal } from "../../core/errors.js";
import type { Fault } from "../../core/faults.js";
import type { Answer, OrderName } from "../../core/operator.js";

/** `ended` and `restored` are the stages between runs: after a result, and after a restart. */
export type Stage = "checking" | "running" | "paused" | "ended" | "restored";

/** All that decides whether an order is taken. */
export interface Situation {
  readonly life: "starting" | "serving" | "closing";
  /** Another order has not yet taken hold. */
  readonly busy: boolean;
  readonly stop: Fault | undefined;
  /** A stop order has not had its reply. */
  readonly stopping: boolean;
  /** A `resume` waits for the hardware, with the stop still latched. */
  readonly resuming: boolean;
  /** A model is being asked for a new task's plan. */
  readonly planning: boolean;
  /** Of the unfinished task, if there is one. */
  readonly stage: Stage | undefined;
  /** To the open question, if there is one. */
  readonly answers: readonly Answer[] | undefined;
  readonly takesTasks: boolean;
}

type Objection = readonly [code: string, message: string] | false | undefined;

const NO_TASK: Objection = ["noTask", "No task is unfinished. Give one."];
const CROSSED: Objection = ["stopped", "A stop has just been given. Check the cell, then try again."];
const ASKED: Objection = ["questionOpen", "Pawl has asked a question. Answer it, or cancel the task."];

const PLANNING: Objection = ["busy", "A task is being planned. Wait for it, or cancel it."];
const CALLS_OFF: readonly OrderName[] = ["pause", "cancel"];

const atWork = ({ stage }: Situation): Objection =>
  (stage === "running" && ["busy", "A task is running. Wait for its result, or pause or stop it."]) ||
  (stage === "checking" && ["busy", "Pawl is looking at what was done before the restart. Try again in a moment."]);

/** An order that crossed a stop on its way must not undo it. */
const stillEnding = ({ stop, stage }: Situation): Objection =>
  stop &&
  (stage === "running" || stage === "paused" || stage === "checking") && [
    "busy",
    "The stopped task is still ending. Wait for its result.",
  ];

const latched = ({ stop }: Situation): Objection =>
  stop && ["stopped", `A stop is latched (${stop.code}). Clear it first.`];

const answering =
  (answer: Answer) =>
  (now: Situation): Objection => {
    if (now.answers === undefined) return ["noQuestion", "No question is open."];
    const offered = now.answers.join(" or ");
    return (
      latched(now) ||
      (!now.answers.includes(answer) && ["badAnswer", `As things stand, the only answer is ${offered}.`])
    );
  };

const RULES: Record<Exclude<OrderName, "stop">, (now: Situation) => Objection> = {
  task: (now) =>
    (!now.takesTasks && ["oneTask", "This run takes no other task. Use pawl daemon for that."]) ||
    atWork(now) ||
    (now.stage === "paused" && ["busy", "A task is paused. Resume it, or cancel it."]) ||
    latched(now),
  pause: (now) => latched(now) || (now.stage !== "running" && ["notRunning", "No task is running."]),
  resume: (now) =>
    stillEnding(now) ||
    (now.stopping && CROSSED) ||
    atWork(now) ||
    (!now.stop && ((now.stage === undefined && NO_TASK) || (now.answers && ASKED))),
  clear: (now) => stillEnding(now) || (now.stopping && CROSSED) || (!now.stop && ["noStop", "No stop is latched."]),
  cancel: (now) => (now.stage === undefined && NO_TASK) || (now.stage === "checking" && atWork(now)),
  confirm: answering("confirm"),
  reject: answering("reject"),
  retry: answering("retry"),
  name: atWork,
};

/** Why the order would be refused now, if it would. A stop never is. */
export function objectionTo(order: OrderName, now: Situation): Objection {
  if (order === "stop") return undefined;
  if (now.life === "starting") return ["starting", "The cell is still starting. Try again in a moment."];
  if (now.life === "closing") return ["closing", "The daemon is shutting down."];
  if (now.planning) return !CALLS_OFF.includes(order) && PLANNING;
  // To say that a stop is latched would tell the sender that the arm will stay still.
  if (order === "pause" && now.resuming) return undefined;
  return RULES[order](now) || (now.busy && ["busy", "Another order is being carried out. Try again in a moment."]);
}

export function requireAllowed(order: OrderName, now: Situation): void {
  const objection = objectionTo(order, now);
  if (objection) throw new Refusal(...objection);
}
