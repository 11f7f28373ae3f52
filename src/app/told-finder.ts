import type { Clock } from "../core/clock.js";
import type { Finder, Grounding, Located, OrientedBox, Search } from "../core/grounding.js";
import type { GroundingNews } from "../core/news.js";

const placeOf = ({ name, box, frame, blob }: Located) => ({ name, box, camera: frame.camera, pixels: blob.box });

/** The same finder, with each answer told as it is given. */
export function toldFinder(finder: Finder, clock: Clock, tell: (news: GroundingNews) => void): Finder {
  function told<T extends Grounding | OrientedBox>({ name, outside }: Omit<Search, "notBefore">, result: T): T {
    const given: Grounding | OrientedBox = result;
    const asked = { type: "grounding", at: clock.now(), name, outside } as const;
    if (!("answer" in given)) tell({ ...asked, answer: "found", things: [{ name, box: given }] });
    else if (given.answer !== "found") tell({ ...asked, ...given, things: [] });
    else {
      const { answer, observedAt, thing, others } = given;
      tell({ ...asked, answer, observedAt, things: [thing, ...others].map(placeOf) });
    }
    return result;
  }
  return {
    lacks: (name) => finder.lacks(name),
    find: async (search, signal) => told(search, await finder.find(search, signal)),
    target: async (name, notBefore, signal) => told({ name }, await finder.target(name, notBefore, signal)),
  };
}
