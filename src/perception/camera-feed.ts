import { samePicture } from "../core/encodings.js";
import type { Camera, Frame } from "../core/frames.js";
import { distance } from "../core/geometry.js";
import type { Body } from "../core/reflex.js";

export const KEEP_SECONDS = 4;
/** Tracking gains nothing above this rate, and a fast camera would fill the memory. */
const KEEP_INTERVAL_SECONDS = 1 / 16;
const VISIBLE_MOTION_METRES = 0.004;
/** Twice the let-gos that a task remembers, since the fingers also close on air. */
const KEEP_GRASPS = 16;

function moved(a: Body | undefined, b: Body | undefined): boolean {
  if (a === undefined || b === undefined) return false;
  const fingers = Math.abs((a.openingMetres ?? 0) - (b.openingMetres ?? 0));
  return Math.max(distance(a.tool.position, b.tool.position), fingers) > VISIBLE_MOTION_METRES;
}

/** When a camera last gave a new picture, and whether it has repeated that one since. */
export interface Pulse {
  readonly newestAt?: number | undefined;
  readonly repeating: boolean;
}

/** Why the camera's newest frame cannot be used now, if it cannot. */
export function outageOf(
  camera: string,
  { newestAt, repeating }: Pulse,
  now: number,
  maxAgeSeconds: number,
): string | undefined {
  if (newestAt === undefined) return `camera "${camera}" has sent no frame`;
  const age = now - newestAt;
  if (age <= maxAgeSeconds) return undefined;
  const how = repeating ? "is frozen: it has repeated one picture" : "is stale: it has sent nothing new";
  return `camera "${camera}" ${how} for ${age.toFixed(1)} s`;
}

/** One camera's recent frames. A repeated picture is no new observation, whatever its stamp says. */
export class CameraFeed {
  readonly #frames: Frame[] = [];
  readonly #atGrasps: Frame[] = [];
  #closed = false;
  #bodyAtChange: Body | undefined;
  #repeating = false;

  constructor(
    readonly camera: Camera,
    readonly maxAgeSeconds: number,
  ) {}

  add(frame: Frame, body: Body | undefined): void {
    const frames = this.#frames;
    const last = frames.at(-1);
    if (last !== undefined && frame.observedAt <= last.observedAt) return;
    if (last === undefined || !samePicture(last, frame)) {
      this.#bodyAtChange = body;
      this.#repeating = false;
    } else if (this.#repeating || !this.camera.noiseFree || moved(this.#bodyAtChange, body)) {
      this.#repeating = true;
      return;
    }
    if (last !== undefined && (last.width !== frame.width || last.height !== frame.height)) frames.length = 0;
    const kept = frames.at(-2);
    if (last && kept && last.observedAt - kept.observedAt < KEEP_INTERVAL_SECONDS) frames.pop();
    frames.push(frame);
    while ((frames[0]?.observedAt ?? Number.POSITIVE_INFINITY) < frame.observedAt - KEEP_SECONDS) frames.shift();

    const closed = body?.gripperCommand === "closed";
    const grasped = closed && !this.#closed && this.camera.mount === "scene";
    if (grasped && this.#atGrasps.push({ ...frame, depth: undefined }) > KEEP_GRASPS) this.#atGrasps.shift();
    this.#closed = closed;
  }

  /** What a scene camera saw when the fingers last began to close before that time. */
  atGraspBefore(time: number): Frame | undefined {
    return this.#atGrasps.findLast(({ observedAt }) => observedAt < time);
  }

  /** Oldest first. */
  get frames(): readonly Frame[] {
    return this.#frames;
  }

  get calibrated(): boolean {
    const frame = this.#frames.at(-1);
    return frame?.intrinsics !== undefined && (this.camera.pose ?? frame.pose) !== undefined;
  }

  get pulse(): Pulse {
    return { newestAt: this.#frames.at(-1)?.observedAt, repeating: this.#repeating };
  }

  outage(now: number): string | undefined {
    return outageOf(this.camera.name, this.pulse, now, this.maxAgeSeconds);
  }
}
