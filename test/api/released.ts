// Written against 0.1.0's types. It is only compiled.
import type { Camera, Driver, Frame, Progress, Skill, Witness } from "pawl";

const CHANNELS: Record<Frame["encoding"], number> = { rgb8: 3, bgr8: 3, rgba8: 4, bgra8: 4, mono8: 1 };
const rowBytes = (frame: Frame): number => frame.width * CHANNELS[frame.encoding];
const heightOf = (camera: Camera): number => camera.pose.position[2];

export const witness: Witness = {
  name: "mine",
  grant: "vetoes",
  able: ({ target }) => target === undefined,
  async testify(look) {
    const heights = [...look.strips, ...look.blind].map(({ camera }) => heightOf(camera));
    const rows = look.strips.flatMap(({ views }) => views.map(({ frame }) => rowBytes(frame)));
    const blobs = await Promise.all(look.strips.map(({ after }) => look.find(look.thing, after)));
    return { stance: "cannotTell", reason: `${heights} ${rows} ${blobs.length}` };
  },
};

export const skill: Skill = {
  name: "mine",
  act: ({ views }) => ({
    space: "joint",
    stepSeconds: 1,
    rows: [{ values: [...views.values()].map(({ frame }) => rowBytes(frame)) }],
  }),
};

export const heights = (driver: Driver): number[] => driver.cameras?.map(heightOf) ?? [];

export const rows = (progress: Progress): number[] =>
  progress.type === "verdict" ? progress.pictures.map(({ after }) => rowBytes(after)) : [];
