import { type Clock, sleep } from "../../core/clock.js";
import type { Frame } from "../../core/frames.js";
import type { Vec3 } from "../../core/geometry.js";
import type { Finder, Grounding, OrientedBox, Search } from "../../core/grounding.js";
import type { CameraFeed } from "../camera-feed.js";
import { boxOfPlace } from "../relations.js";
import type { Senses } from "../senses.js";
import { failure, type Grounder, type OnSight } from "./grounder.js";
import { type Failure, SearchError, type Shown } from "./parts.js";
import { boxOf } from "./surroundings.js";

const POLL_SECONDS = 0.02;

export interface Watching {
  readonly clock: Clock;
  readonly senses: Senses;
  /** Those to look through, in order, or why there are none. */
  cameras(): readonly CameraFeed[] | string;
  armAt(joints: readonly number[]): readonly Vec3[];
  readonly patienceSeconds: number;
  readonly minBrightness: number;
  readonly minTexturedShare: number;
}

/** The feed's newest frame, or why it will not do. */
function newest(feed: CameraFeed, notBefore: number, now: number, needsDepth: boolean): Frame | string {
  const name = `camera "${feed.camera.name}"`;
  const outage = feed.outage(now);
  if (outage !== undefined) return outage;
  // One picture alone does not show that a camera is alive.
  if (feed.pulse.repeating || feed.frames.length < 2) return `${name} is frozen: it has sent only one picture of late`;
  const frame = feed.frames.at(-1);
  if (frame === undefined || !(frame.observedAt >= notBefore)) return `${name} has sent nothing new`;
  if (!feed.calibrated) return `${name} has no calibration`;
  return needsDepth && frame.depth === undefined ? `${name} sent no depth` : frame;
}

const blind = (why: string): SearchError => new SearchError("blind", `Cannot look: ${why}.`);

/** Gives a grounder new frames from cameras that are alive and uncovered. */
export class CameraFinder implements Finder {
  constructor(
    readonly grounder: Grounder,
    private readonly watching: Watching,
  ) {}

  lacks(name?: string): string | undefined {
    const { words } = this.grounder;
    const cameras = this.watching.cameras();
    const { minMetres, camera } = (name !== undefined && words.place(name)) || {};
    if (minMetres) return undefined;
    if (camera !== undefined) {
      const feed = this.watching.senses.feed(camera);
      const bare = feed === undefined || (feed.frames.length > 0 && !feed.calibrated);
      return bare
        ? `${JSON.stringify(name)} is drawn on a camera that is not calibrated. State its corners.`
        : undefined;
    }
    return typeof cameras === "string" ? cameras : name === undefined ? undefined : words.lacks(name);
  }

  find(search: Search, signal?: AbortSignal, onSight?: OnSight): Promise<Grounding> {
    return this.#abortable(signal, async () => {
      const cameras = this.watching.cameras();
      if (typeof cameras === "string") throw new SearchError("blind", cameras);
      const looks = await Promise.allSettled(cameras.map((feed) => this.look(feed, search.notBefore, true, signal)));
      const views = looks.flatMap((look) => (look.status === "fulfilled" ? [look.value] : []));
      const grounding = await this.grounder.ground(views, search, onSight);
      const lost = looks.find((look) => look.status === "rejected");
      // The others may find a thing, but what the lost camera would have shown is not known.
      if (lost && grounding.answer !== "found" && !(grounding.answer === "error" && grounding.code === "unknownName"))
        throw lost.reason;
      return grounding;
    });
  }

  target(name: string, notBefore: number, signal?: AbortSignal): ReturnType<Finder["target"]> {
    return this.#abortable(signal, async (): Promise<OrientedBox | Exclude<Grounding, { answer: "found" }>> => {
      const place = this.grounder.words.place(name);
      if (place === undefined) {
        const grounding = await this.find({ name, notBefore }, signal);
        if (grounding.answer !== "found") return grounding;
        if (grounding.others.length === 0) return grounding.thing.box;
        throw new SearchError(
          "ambiguous",
          `${grounding.others.length + 1} things fit ${JSON.stringify(name)}. Say which.`,
        );
      }
      const feed = place.minMetres || place.camera === undefined ? undefined : this.watching.senses.feed(place.camera);
      const view = feed && (await this.look(feed, notBefore, false, signal));
      const box = boxOf(place, view, this.grounder.parts.settings.workspace.tableHeightMetres);
      if (box) return boxOfPlace(box);
      throw new SearchError("unknownName", `${JSON.stringify(name)} is not drawn on the table. State its corners.`);
    });
  }

  /** A new frame that is neither black nor blocked. Throws a `SearchError`. */
  async look(feed: CameraFeed, notBefore: number, needsDepth: boolean, signal?: AbortSignal): Promise<Shown> {
    const { clock, senses, patienceSeconds, minBrightness, minTexturedShare } = this.watching;
    const { pixels } = this.grounder.parts;
    const deadline = clock.now() + patienceSeconds;
    let received = newest(feed, notBefore, clock.now(), needsDepth);
    while (typeof received === "string") {
      if (clock.now() >= deadline || signal?.aborted) throw blind(received);
      await sleep(clock, POLL_SECONDS);
      received = newest(feed, notBefore, clock.now(), needsDepth);
    }
    const name = `camera "${feed.camera.name}"`;
    const [view, body] = [senses.view(feed, received), senses.bodyAt(received.observedAt)];
    if (view === undefined || body === undefined) throw blind(`it is not known where the arm was when ${name} looked`);
    const frame = await pixels.decode(received);
    const { brightness, texturedShare } = await pixels.quality(frame);
    if (brightness < minBrightness) throw blind(`${name} is black`);
    if (texturedShare < minTexturedShare) throw blind(`${name} is blocked`);
    return { ...view, frame, arm: this.watching.armAt(body.joints) };
  }

  /** A slow model is left to finish by itself. */
  #abortable<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T | Failure> {
    return new Promise((resolve) => {
      const abort = (): void => resolve(failure(blind("the search was called off")));
      if (signal?.aborted) return abort();
      signal?.addEventListener("abort", abort);
      work()
        .catch(failure)
        .then(resolve)
        .finally(() => signal?.removeEventListener("abort", abort));
    });
  }
}
