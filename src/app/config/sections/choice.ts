import { choice, number, type Values } from "../fields.js";
import type { Problem } from "../read-section.js";

export const CHOOSERS = ["picture", "colour", "vlm", "text"] as const;

const thresholds = (score: string, found: number, doubt: number, min: number) => ({
  found: number({ doc: `The least ${score} that is a match.`, default: found, min, max: 1 }),
  doubt: number({ doc: "With no match, this much gives an error in place of `none`.", default: doubt, min, max: 1 }),
});

export const choiceSection = {
  by: choice({
    doc: "How a name is [matched](choosing.md) to what is seen. `auto` takes the first of the others that knows it.",
    of: ["auto", ...CHOOSERS],
    default: "auto",
  }),
  picture: thresholds("likeness to a reference picture", 0.55, 0.5, 0.01),
  text: thresholds("score from SigLIP", 0.02, 0.002, 0.000001),
};

export function choiceProblems(choice: Values<typeof choiceSection>): Problem[] {
  return (["picture", "text"] as const)
    .filter((way) => choice[way].doubt > choice[way].found)
    .map((way) => ({ where: `choice.${way}.doubt`, message: `must not be above choice.${way}.found. Lower it too.` }));
}
