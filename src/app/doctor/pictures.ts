import { join } from "node:path";
import type { CameraFeed } from "../../perception/camera-feed.js";
import { overlay } from "../../perception/overlay.js";
import { type Check, failed, passed } from "./check.js";

export interface Training {
  /** A picture's file, by the camera that took it. */
  readonly frames: ReadonlyMap<string, string>;
  /** Where the overlays go. */
  readonly out: string;
}

/** Throws a `Refusal` for a training frame that cannot be read. */
export async function checkPicture(
  { camera: { name }, pulse, frames }: CameraFeed,
  training: Training,
): Promise<Check[]> {
  const frame = frames.at(-1);
  if (frame === undefined) return [];
  if (pulse.repeating) {
    const step = `Restart its driver. If it is a renderer with no noise, set cameras.${name}.noiseFree.`;
    return [failed(`camera.${name}.picture`, `Camera "${name}" repeats one picture under new stamps.`, step)];
  }
  const live = passed(`camera.${name}.picture`, `It is ${frame.width} by ${frame.height}.`);
  const file = training.frames.get(name);
  if (file === undefined) return [live];
  const { moved, words, picture } = await overlay(
    frame,
    file,
    join(training.out, `overlay-${encodeURIComponent(name)}.png`),
  );
  const view = `camera.${name}.view`;
  const step = `Look at ${picture}, and move the camera until the two agree.`;
  return [live, moved === false ? passed(view, `${words} See ${picture}.`) : failed(view, words, step)];
}
