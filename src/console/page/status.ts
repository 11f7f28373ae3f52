import { ANSWER_WARNING, type CellStatus, type TaskStatus } from "../../core/operator.js";
import type { Link } from "./connection.js";
import { byId, chip, make, type Tone, words, write } from "./dom.js";
import { VERDICT_TONES } from "./evidence.js";
import { partsOf } from "./feeds.js";

const STATES: Readonly<Record<CellStatus["state"], readonly [string, Tone]>> = {
  starting: ["Starting", "quiet"],
  idle: ["Idle", "quiet"],
  checking: ["Checking", "busy"],
  planning: ["Planning", "busy"],
  running: ["Running", "busy"],
  paused: ["Paused", "warn"],
  needs_person: ["Needs a person", "warn"],
  stopped: ["Stopped", "bad"],
};
const SHOWN_VERDICTS = 4;

function summaryOf({ state, task, question, stop }: CellStatus): string {
  if (stop) return partsOf(stop)[0];
  if (question) return question.text;
  if (state === "starting") return "Waiting for the robot.";
  if (state === "checking") return "Looking whether what was earned before the restart still holds.";
  if (state === "planning") return "A model is planning the task. Stand clear: the arm moves once it has a plan.";
  if (task === undefined) return "Ready for a task.";
  if (state === "idle") return `Ready for a task. The last one ended: ${words(task.outcome ?? "cancelled")}.`;
  const subgoal = task.subgoals[task.pointer];
  return subgoal ? `Subgoal ${task.pointer + 1} of ${task.subgoals.length}: ${subgoal.text}` : task.instruction;
}

function headlineOf(link: Link, status: CellStatus | undefined): readonly [string, Tone, string] {
  if (link.link === "locked") return ["Locked", "warn", "Without the token, even Stop does nothing."];
  if (link.link === "live" && status) return [...STATES[status.state], summaryOf(status)];
  return [
    "No connection",
    "warn",
    `${link.link === "down" ? link.why : ""} The arm may still be moving. Trying again…`,
  ];
}

export function showHeadline(link: Link, status: CellStatus | undefined): void {
  const [state, tone, summary] = headlineOf(link, status);
  document.body.dataset.link = link.link;
  document.title = `${state} · Pawl`;
  byId("state").dataset.tone = tone;
  write(byId("state"), state);
  write(byId("summary"), summary);
}

function subgoalsOf({ subgoals, pointer }: TaskStatus): HTMLElement[] {
  return subgoals.map(({ text, effect, verdicts }, index) => {
    const step =
      index < pointer
        ? make("span", { class: "step", "data-tone": "good", role: "img", "aria-label": "earned" }, "✓")
        : make("span", { class: "step", "data-tone": index === pointer ? "busy" : "quiet" }, String(index + 1));
    const chips = verdicts.slice(-SHOWN_VERDICTS).map((verdict) => chip(verdict, VERDICT_TONES[verdict]));
    const detail = make("span", { class: "effect" }, make("code", {}, effect), ...chips);
    const current = index === pointer ? "step" : "false";
    return make("li", { class: "subgoal", "aria-current": current }, step, make("span", {}, text), detail);
  });
}

function endingOf({ task, question, stop }: CellStatus): string {
  const earlier = task?.journalPointer;
  const lines = [
    task?.subgoals.length === 0 && "It has no subgoals: it runs under the guard alone, and nothing verifies it.",
    earlier !== undefined && `Before the restart, ${earlier} of ${task?.subgoals.length} subgoals were earned.`,
    !question && !stop && task?.cause?.message,
    task?.recording && `Recording: ${task.recording.split("/").at(-1)}`,
  ];
  return lines.filter(Boolean).join("\n");
}

export function showStatus(status: CellStatus): void {
  const { task, question, stop, objects, places } = status;
  write(byId("instruction"), task?.instruction ?? "");
  byId("subgoals").replaceChildren(...(task ? subgoalsOf(task) : []));
  write(byId("ending"), endingOf(status));
  write(byId("policy"), status.policy);
  write(byId("cell"), status.cell);

  byId("question").hidden = question === undefined;
  write(byId("question-text"), question?.text ?? "");
  write(byId("question-why"), question?.why ?? "");
  write(byId("question-warning"), ANSWER_WARNING);
  const [cause, nextStep] = stop ? partsOf(stop) : ["", ""];
  byId("latched").hidden = stop === undefined;
  byId("latched").replaceChildren(make("strong", {}, cause), make("p", {}, nextStep));

  const [object, place] = [objects[0], places[0]];
  byId<HTMLInputElement>("task").placeholder = object && place ? `put the ${object} in the ${place}` : "pick up the …";
  write(byId("known"), `Objects: ${objects.join(", ") || "none"}. Places: ${places.join(", ") || "none"}.`);
}
