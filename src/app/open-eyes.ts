import { sleep } from "../core/clock.js";
import type { Eyes, Sight } from "../core/eyes.js";
import type { Camera } from "../core/frames.js";
import { showsSomething } from "../evidence/verifier/showing.js";
import type { CameraFeed } from "../perception/camera-feed.js";
import { marked } from "../perception/choosing/marks.js";
import { ToolError } from "../task/workflow/tools/define.js";
import type { Seeing } from "./seeing.js";

const POLL_SECONDS = 0.02;

/** The cameras, as a workflow's tools and the agent see through them. */
export function openEyes({
  config,
  clock,
  senses,
  pixels,
}: Pick<Seeing, "config" | "clock" | "senses" | "pixels">): Eyes {
  const cameras = senses.feeds.map(({ camera }) => camera);

  async function look({ name }: Camera, signal: AbortSignal): Promise<Sight> {
    const feed = senses.feed(name) as CameraFeed;
    const since = clock.now();
    for (;;) {
      signal.throwIfAborted();
      const frame = feed.frames.at(-1);
      if (frame !== undefined && frame.observedAt >= since) {
        const pose = senses.view(feed, frame)?.pose;
        return { frame: await pixels.decode(frame), pose };
      }
      if (clock.now() - since > config.recovery.patienceSeconds) {
        const why = feed.outage(clock.now()) ?? `camera "${name}" has sent no new frame`;
        throw new ToolError("blind", `The ${why}. Check the camera.`);
      }
      await sleep(clock, POLL_SECONDS);
    }
  }

  return {
    cameras: [...cameras.filter(({ mount }) => mount === "scene"), ...cameras.filter(({ mount }) => mount !== "scene")],
    look,
    blank: async (image) => !showsSomething(await pixels.quality(image), config.evidence),
    mark: (image, boxes) => marked(image, boxes, pixels, clock),
  };
}
