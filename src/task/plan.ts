import type { Subgoal } from "../core/effects.js";
import { Refusal } from "../core/errors.js";
import { printable } from "../core/words.js";
import { readInstruction, type Vocabulary } from "./planning/grammar.js";

export const MAX_TASK_LENGTH = 2000;

function checkLength(instruction: string): void {
  if (instruction.length <= MAX_TASK_LENGTH) return;
  throw new Refusal("taskTooLong", `The task has ${instruction.length} characters; shorten it to ${MAX_TASK_LENGTH}.`);
}

const MAX_QUESTION_LENGTH = 500;

/** For work that has no skill: the whole instruction is one subgoal, earned when the question's answer is yes. */
export function planUntil(instruction: string, question: string): Subgoal[] {
  checkLength(instruction);
  const subject = printable(question).replace(/\s+/g, " ").trim();
  if (instruction.trim() === "") throw new Refusal("unclearTask", "The task is blank. Say what the policy is to do.");
  if (subject === "" || subject.length > MAX_QUESTION_LENGTH) {
    const example = '"Is the towel folded?"';
    throw new Refusal(
      "badUsage",
      `--until takes a question of 1 to ${MAX_QUESTION_LENGTH} characters, such as ${example}.`,
    );
  }
  return [{ text: instruction, effect: { kind: "until", subject } }];
}

/** Turns an instruction into subgoals without a language model. Each placement directly follows its grasp. */
export function planTask(instruction: string, vocabulary: Vocabulary = {}): Subgoal[] {
  checkLength(instruction);
  return readInstruction(instruction, vocabulary);
}
