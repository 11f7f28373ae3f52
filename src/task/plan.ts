import type { Subgoal } from "../core/effects.js";
import { Refusal } from "../core/errors.js";
import { readInstruction, type Vocabulary } from "./planning/grammar.js";

export const MAX_TASK_LENGTH = 2000;

export function checkLength(instruction: string): void {
  if (instruction.length <= MAX_TASK_LENGTH) return;
  throw new Refusal("taskTooLong", `The task has ${instruction.length} characters; shorten it to ${MAX_TASK_LENGTH}.`);
}

/** Turns an instruction into subgoals without a language model. Each placement directly follows its grasp. */
export function planTask(instruction: string, vocabulary: Vocabulary = {}): Subgoal[] {
  checkLength(instruction);
  return readInstruction(instruction, vocabulary);
}
