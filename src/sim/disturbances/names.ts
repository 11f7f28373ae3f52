import { Refusal } from "../../core/errors.js";
import { Random } from "../../core/random.js";

export const DISTURBANCES = ["miss", "slip", "snatch", "wrong-object", "misplace", "occlude", "freeze-camera"] as const;
export type DisturbanceName = (typeof DISTURBANCES)[number];

export const DISTURB_CHOICES = ["none", ...DISTURBANCES, "mixed"] as const;

/** Reads a comma list, in which `mixed` stands for two more that the seed draws. */
export function chooseDisturbances(list: string, seed: number): DisturbanceName[] {
  const words = list.split(",").map((word) => word.trim());
  const unknown = words.find((word) => !DISTURB_CHOICES.some((choice) => choice === word));
  if (unknown !== undefined) {
    throw new Refusal(
      "unknownDisturbance",
      `There is no disturbance ${JSON.stringify(unknown)}. Choose from ${DISTURB_CHOICES.join(", ")}.`,
    );
  }
  const chosen = DISTURBANCES.filter((name) => words.includes(name));
  const count = Math.min(DISTURBANCES.length, chosen.length + (words.includes("mixed") ? 2 : 0));
  const random = new Random(seed, "mixed");
  while (chosen.length < count) chosen.push(random.pick(DISTURBANCES.filter((name) => !chosen.includes(name))));
  return chosen;
}
