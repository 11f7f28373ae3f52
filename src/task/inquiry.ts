import { type Effect, isPlacement, ORIGIN } from "../core/effects.js";
import type { Answer } from "../core/operator.js";
import type { Body } from "../core/reflex.js";
import type { Judge } from "./judge.js";
import type { Doubt, Topic } from "./run.js";

/** A question for a person. */
export interface Inquiry {
  readonly topic: Topic;
  readonly why: string;
  /** What `confirm` affirms. */
  readonly text: string;
  /** Those that mean something with the fingers as they are. */
  answers(body: Body): readonly Answer[];
}

/** Open fingers plainly hold nothing, but the person may have finished the job by hand. */
function topicAtPointer(judge: Judge, { gripperCommand }: Body): Topic {
  if (judge.done) return "cell";
  if (judge.pointer > judge.grasp || gripperCommand === "closed" || judge.deed()) return judge.pointer;
  return isPlacement(judge.subgoals, judge.pointer + 1) ? judge.pointer + 1 : "cell";
}

function questionOf({ kind, subject, target }: Effect, is: string): string {
  if (kind === "until") return subject;
  if (kind === "held") return `Do the fingers hold the ${subject}?`;
  if (target === ORIGIN) return `${is} the ${subject} lifted and put back?`;
  return `${is} the ${subject} ${target === undefined ? kind.replace("_", " ") : `${kind} the ${target}`}?`;
}

export function inquiryOf({ code, why, topic: given }: Doubt, judge: Judge, body: Body): Inquiry {
  const topic = given ?? topicAtPointer(judge, body);
  if (topic === "cell") return { topic, why, text: "Is the cell ready for another try?", answers: () => ["retry"] };
  if (topic === "fingers")
    return {
      topic,
      why,
      text: "Are the fingers empty? If you confirm, they open.",
      answers: () => ["confirm", "retry"],
    };

  const { effect } = judge.subgoal(topic);
  const text = questionOf(effect, code === "movedSince" || effect.target === ORIGIN ? "Was" : "Is");
  const carried = topic === judge.pointer && isPlacement(judge.subgoals, topic);
  const possible = ({ gripperCommand, grip }: Body): boolean =>
    effect.kind === "held" ? gripperCommand === "closed" : !(carried && grip === "holding");
  return { topic, why, text, answers: (now) => (possible(now) ? ["confirm", "reject", "retry"] : ["retry"]) };
}
