import { lerp, type Vec3 } from "../../core/geometry.js";
import { across, CUBE_NAMES } from "../scenes.js";
import type { Aim, Sight } from "./sight.js";

/** Seen from above. */
const NEAR_SIGHT_METRES = 0.15;

/**
 * For one connection, a stand-in's sight that finds a cube only near where the hand was when it was given a prompt.
 * For any other it goes as far as it sees, and carries on there. It always finds the scene's fixture.
 */
export function nearSighted(sight: Sight): { sight: Sight; hear(prompt: string, tool: Vec3): void } {
  let first: Vec3 | undefined;
  let latest: { readonly prompt: string; readonly tool: Vec3 } | undefined;
  const short = (aim: Aim | undefined): Aim | undefined => {
    if (!(aim && first && latest)) return aim;
    const from = across(first, aim.position) < across(latest.tool, aim.position) ? first : latest.tool;
    const share = Math.min(1, NEAR_SIGHT_METRES / across(from, aim.position));
    return { ...aim, position: lerp([from[0], from[1], aim.position[2]], aim.position, share) };
  };
  return {
    hear(prompt, tool) {
      first ??= tool;
      if (prompt !== latest?.prompt) latest = { prompt, tool };
    },
    sight: {
      grasp: (name) => short(sight.grasp(name)),
      seat(name, target, origin) {
        const aim = sight.seat(name, target, origin);
        return CUBE_NAMES.includes(target) ? short(aim) : aim;
      },
      stroke: (errand) => sight.stroke(errand),
      isSeated: (name, target) => sight.isSeated(name, target),
      isAt: (name, target) => sight.isAt(name, target),
      isSlid: (verb) => sight.isSlid(verb),
      onHandle: () => sight.onHandle?.() ?? false,
    },
  };
}
