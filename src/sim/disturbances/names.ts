import { Refusal } from "../../core/errors.js";
import { Random } from "../../core/random.js";
import type { SceneName } from "../scenes.js";

const EVERYWHERE = ["miss", "slip", "snatch", "wrong-object", "misplace", "occlude", "freeze-camera"] as const;

export const DISTURBANCES = [...EVERYWHERE, "handle-slip", "short-push"] as const;
export type DisturbanceName = (typeof DISTURBANCES)[number];

export const DISTURB_CHOICES = ["none", ...DISTURBANCES, "mixed"] as const;

/** Those that can befall each scene's own task. */
const APPLYING: Record<SceneName, readonly DisturbanceName[]> = {
  sort: EVERYWHERE,
  stack: EVERYWHERE,
  "clear-table": EVERYWHERE,
  drawer: DISTURBANCES,
  push: [...EVERYWHERE, "short-push"],
};

export const wordsOf = (list: string): string[] => list.split(",").map((word) => word.trim());

/** Reads a comma list, in which `mixed` stands for two more that the seed draws. */
export function chooseDisturbances(list: string, seed: number, scene: SceneName = "sort"): DisturbanceName[] {
  const words = wordsOf(list);
  const unknown = words.find((word) => !DISTURB_CHOICES.some((choice) => choice === word));
  if (unknown !== undefined) {
    throw new Refusal(
      "unknownDisturbance",
      `There is no disturbance ${JSON.stringify(unknown)}. Choose from ${DISTURB_CHOICES.join(", ")}.`,
    );
  }
  const applying = APPLYING[scene];
  const chosen = DISTURBANCES.filter((name) => words.includes(name));
  const misfit = chosen.find((name) => !applying.includes(name));
  if (misfit) {
    const scenes = Object.entries(APPLYING).flatMap(([other, names]) => (names.includes(misfit) ? [other] : []));
    throw new Refusal(
      "badConfig",
      `${misfit} cannot happen in the scene ${scene}. Use --scene ${scenes.join(" or ")}.`,
    );
  }
  const count = Math.min(applying.length, chosen.length + (words.includes("mixed") ? 2 : 0));
  const random = new Random(seed, "mixed");
  while (chosen.length < count) chosen.push(random.pick(applying.filter((name) => !chosen.includes(name))));
  return chosen;
}
