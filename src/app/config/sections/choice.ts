import { choice, number, type Values } from "../fields.js";
import type { Problem } from "../read-section.js";

export const CHOOSERS = ["picture", "colour", "vlm", "text"] as const;

export const choiceSection = {
  by: choice({
    doc: "How a name is [matched](choosing.md) to what is seen. `auto` takes the first of the others that knows it.",
    of: ["auto", ...CHOOSERS],
    default: "auto",
  }),
  picture: {
    found: number({
      doc: "The least likeness to a reference picture that is a match.",
      default: 0.55,
      min: 0.01,
      max: 1,
    }),
    doubt: number({
      doc: "With no match, this likeness gives an error in place of `none`.",
      default: 0.5,
      min: 0.01,
      max: 1,
    }),
  },
};

export function choiceProblems(choice: Values<typeof choiceSection>): Problem[] {
  return (["picture"] as const)
    .filter((way) => choice[way].doubt > choice[way].found)
    .map((way) => ({ where: `choice.${way}.doubt`, message: `must not be above choice.${way}.found. Lower it too.` }));
}
