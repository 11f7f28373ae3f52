import type { Effect } from "../../core/effects.js";

export const plainly = (words: string): string => words.toLowerCase().replaceAll("_", " ");

/** The names alone, so that a planner's wording makes no difference. With no target, the subject stands twice. */
export const namesOf = ({ subject, target = subject }: Effect): string[] => [subject, target].map(plainly);
