import type { Subgoal } from "../core/effects.js";
import { messageOf, Refusal } from "../core/errors.js";
import type { Pixels } from "../core/pixels.js";
import { gapIn } from "../task/unverified.js";
import { openChat } from "./open-chat.js";
import { PICTURE_PIXELS, Planning } from "./planning.js";
import type { Session } from "./session.js";

/** The planner of a live cell: it sees through the scene camera, and keeps to what the witnesses can judge. */
export function planningFor(session: Session, pixels: Pixels): Planning {
  const { config, cell, senses } = session;
  const { clock } = cell;

  async function picture(): Promise<Uint8Array | undefined> {
    const live = senses.feeds.filter((feed) => feed.outage(clock.now()) === undefined);
    const frame = (live.find(({ camera }) => camera.mount === "scene") ?? live[0])?.frames.at(-1);
    try {
      if (frame === undefined) throw new Error("no camera has a fresh one");
      return await pixels.jpeg(frame, PICTURE_PIXELS);
    } catch (error) {
      session.tell({ type: "note", at: clock.now(), text: `The planner gets no picture: ${messageOf(error)}.` });
      return undefined;
    }
  }

  function judgeable(subgoal: Subgoal, attended: boolean): boolean {
    const parts = { ...session.parts, report: () => {}, attended };
    try {
      return gapIn({ instruction: subgoal.text, subgoals: [subgoal] }, parts) === undefined;
    } catch (error) {
      if (error instanceof Refusal) return false;
      throw error;
    }
  }

  const chat = openChat("planner", config, clock, (call) => session.tell(call));
  return new Planning({ config, chat, names: () => session.names(), picture, judgeable });
}
