import type { Claim, Stance } from "../../core/claims.js";
import { byId, chip, make, type Tone, words } from "./dom.js";

const STANCE_TONES: Readonly<Record<Stance, Tone>> = { supports: "good", refutes: "bad", cannotTell: "quiet" };

export function showClaims(claims: readonly Pick<Claim, "witness" | "stance" | "reason">[]): void {
  const items = claims.map(({ witness, stance, reason }) =>
    make(
      "li",
      {},
      make("strong", {}, words(witness)),
      chip(words(stance), STANCE_TONES[stance]),
      make("span", { class: "reason" }, reason),
    ),
  );
  byId("claims").replaceChildren(...items);
}
