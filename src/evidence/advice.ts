import { type Effect, ORIGIN } from "../core/effects.js";
import type { LostWitness } from "../core/evidence.js";
import type { PanelParts } from "./panel.js";

const VERIFIER = "A verifier that is granted verifier.confirms can judge";

/** What the cell file does not say of the effect's names. */
function unnamed(effect: Effect, { catalogue, recogniser }: PanelParts): string | undefined {
  const { thing, target, drawn, drawer } = catalogue.subjectOf(effect);
  if (drawer && !recogniser.knows(drawer.handle.name)) return catalogue.adviceFor(drawer.handle.name);
  if (effect.kind === "open" || effect.kind === "closed") {
    const state = `If ${JSON.stringify(effect.subject)} slides like a drawer, give it corners, handle, handleMetres and travelMetres under places.`;
    return drawer ? undefined : (catalogue.ambiguity(effect.subject) ?? `${state} ${VERIFIER} a hinged door or a lid.`);
  }
  if (!recogniser.knows(thing.name)) return catalogue.adviceFor(effect.subject);
  if (effect.target === undefined || effect.target === ORIGIN || drawn || drawer) return undefined;
  const anchors = catalogue.whereOf(effect)?.anchors;
  if (anchors) {
    const lacking = anchors.find((name) => {
      const { target: anchor } = catalogue.subjectOf({ ...effect, kind: "on", target: name });
      return !(anchor && ("place" in anchor || recogniser.knows(anchor.thing.name)));
    });
    return lacking && catalogue.adviceFor(lacking);
  }
  if (target && ("place" in target || recogniser.knows(target.thing.name))) return undefined;
  return catalogue.isDrawer(effect.target)
    ? `A thing can only be judged in ${JSON.stringify(effect.target)}, which is a drawer. Give any other spot a place of its own.`
    : catalogue.adviceFor(effect.target);
}

/** What a user could add so that the effect can be judged. */
export function adviceOn(effect: Effect, parts: PanelParts, lost: readonly LostWitness[]): string {
  const { kind } = effect;
  if (kind === "turned_on" || kind === "turned_off" || kind === "until")
    return `Tracks and geometry cannot see that. ${VERIFIER} it: see docs/models.md. So can a trained head: see docs/learning.md.`;
  const { drawn } = parts.catalogue.subjectOf(effect);
  const cameras = kind === "held" ? "a calibrated camera" : "a calibrated camera with depth, or two without";
  const why = lost.find(({ witness }) => witness === (kind === "held" ? "identity" : "geometry"))?.why ?? "";
  const lack = drawn
    ? `It is drawn on camera "${drawn.camera}", and the cell has no such scene camera.`
    : `It takes ${cameras}: see cameras in the cell file. ${why}`.trim();
  return unnamed(effect, parts) ?? lack;
}
