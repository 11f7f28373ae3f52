import { type Effect, formatEffect } from "../../core/effects.js";
import type { Evidence } from "../../core/evidence.js";
import type { Reflex } from "../../core/reflex.js";
import { mayKnow, readCard } from "../../models/head/card.js";
import type { Config } from "../config/schema.js";
import { chatSettings } from "../open-chat.js";
import { confirmedByHead } from "../open-head.js";
import { type Check, failed, passed } from "./check.js";

const vlmAlone = ({ effects, confirms }: Config["verifier"]) => confirms.filter((kind) => effects.includes(kind));

/** A grasp of each object, and a placement in each place: the witnesses of a pair follow from those of its two ends. */
export function checkEffects(config: Config, evidence: Evidence, reflex: Reflex): Check[] {
  const { objects, places } = config;
  const byVlm = chatSettings("verifier", config.models)?.sees ? vlmAlone(config.verifier) : [];
  const card = config.head.model === undefined ? undefined : readCard(config.head.model);
  const byHead = card ? confirmedByHead(config, card) : [];
  const headKnows = card && mayKnow(card);
  const things = Object.keys(objects);
  if (things.length === 0) {
    if (byVlm.length > 0)
      return [passed("effects", "The cell knows no object.", `The verifier alone confirms ${byVlm.join(", ")}.`)];
    if (byHead.length > 0)
      return [passed("effects", "The cell knows no object.", `The head alone confirms ${byHead.join(", ")}.`)];
    const step = "Name one under objects in the cell file, or draw a box round it in the console.";
    return [failed("effects", "The cell knows no object, so no effect can be judged.", step)];
  }
  const grasps = things.map((subject): Effect => ({ kind: "held", subject }));
  const judged = (effect: Effect): boolean => reflex.canConfirm(effect.kind, evidence.witnessesFor(effect).able);
  const { subject } = grasps.find(judged) ?? (grasps[0] as Effect);
  const placements = Object.keys(places).map((target): Effect => ({ kind: "in", subject, target }));
  return [...grasps, ...placements].map((effect) => {
    const name = `effect.${formatEffect(effect)}`;
    const { able, advice } = evidence.witnessesFor(effect);
    if (judged(effect)) return passed(name, `It is judged by ${able.map(({ witness }) => witness).join(", ")}.`);
    if (byHead.includes(effect.kind) && headKnows?.(effect)) return passed(name, "It is judged by the head alone.");
    if (byVlm.includes(effect.kind)) return passed(name, "It is judged by the verifier alone.");
    return failed(name, `No witness can confirm ${formatEffect(effect)}.`, advice);
  });
}
