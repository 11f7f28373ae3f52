/** Pick `subject` up and, if there is a `target`, put it there. */
export interface Errand {
  readonly subject: string;
  readonly target: string | undefined;
}

const MAX_PROMPT_LENGTH = 2000;

/** The stand-in's own reading of a prompt. It passes over the clauses that it does not understand. */
export function readPrompt(prompt: string): Errand[] {
  const words =
    prompt
      .slice(0, MAX_PROMPT_LENGTH)
      .toLowerCase()
      .match(/[a-z]+/g) ?? [];
  const text = words.filter((word) => !["the", "a", "an", "please"].includes(word)).join(" ");
  const errands: Errand[] = [];
  for (const clause of text.split(/\b(?:and|then)\b/)) {
    const [, named, target] =
      /^pick up (.+)$/.exec(clause.trim()) ??
      /^(?:place|put|stack) (.+?) (?:on top of|in|into|inside|on|onto) (.+)$/.exec(clause.trim()) ??
      [];
    const last = errands.at(-1);
    const subject = named === "it" ? last?.subject : named;
    if (subject === undefined) continue;
    if (last?.subject === subject && last.target === undefined) errands.pop();
    errands.push({ subject, target });
  }
  return errands;
}
