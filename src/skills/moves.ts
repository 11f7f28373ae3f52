import { type Clock, sleep } from "../core/clock.js";
import { clamp, distance, interpolate, norm, type Pose, turnBetween } from "../core/geometry.js";
import type { Tolerance } from "../core/motions.js";
import { type Body, type Chunk, type ChunkRow, MAX_CHUNK_ROWS, type Reflex, WIDE_OPEN_SHARE } from "../core/reflex.js";
import type { MoveOrder, Mover } from "../core/skills.js";

export interface MoveSettings {
  /** Mean speeds, which the caller keeps well under the guard's limits. */
  readonly metresPerS: number;
  readonly radPerS: number;
  readonly maxOpeningMetres: number;
  /** A Cartesian controller chooses the joints, so only the tool can be brought somewhere. */
  readonly toolOnly: boolean;
}

const TICK_SECONDS = 0.02;
const STEP_SECONDS = 0.05;
/** Beyond the move's own time: for a guard that slows it, an arm that trails, or slow fingers. */
const GRACE_SECONDS = 2.5;
const ARRIVED_METRES = 0.008;
const ARRIVED_RADIANS = 0.04;

const ease = (t: number): number => t * t * (3 - 2 * t);
export const widestGap = (a: readonly number[], b: readonly number[]): number =>
  Math.max(...a.map((value, i) => Math.abs(value - (b[i] ?? value))));

/** Straight moves, sent through the reflex like any policy's chunk. */
export class Moves implements Mover {
  constructor(
    private readonly clock: Clock,
    private readonly reflex: Reflex,
    readonly settings: MoveSettings,
  ) {}

  toPose(pose: Pose, order: MoveOrder): Promise<boolean> {
    return this.along([pose], order);
  }

  /** Through each pose in turn, stopping only at the last. */
  async along(poses: readonly Pose[], order: MoveOrder): Promise<boolean> {
    const [start, pose] = [this.reflex.body()?.tool, poses.at(-1)];
    if (start === undefined || pose === undefined) return false;
    let seconds = 0;
    const lines = poses.map((to, i) => {
      const from = poses[i - 1] ?? start;
      const beginsAt = seconds;
      seconds += Math.max(
        distance(from.position, to.position) / this.settings.metresPerS,
        norm(turnBetween(from.rotation, to.rotation)) / this.settings.radPerS,
      );
      return { from, to, beginsAt, endsAt: seconds };
    });
    const row = (share: number): ChunkRow => {
      const { from, to, beginsAt, endsAt } =
        lines.findLast((line) => line.beginsAt <= share * seconds) ?? (lines[0] as (typeof lines)[0]);
      const within = lines.length === 1 ? share : Math.min(1, (share * seconds - beginsAt) / (endsAt - beginsAt) || 0);
      const { position, rotation } = interpolate(from, to, within);
      return { values: [...position, rotation.w, rotation.x, rotation.y, rotation.z] };
    };
    return this.#play(
      "cartesian",
      seconds,
      row,
      order,
      ({ tool }) => distance(tool.position, pose.position) < ARRIVED_METRES,
    );
  }

  async toJoints(joints: readonly number[], order: MoveOrder, tolerance: Tolerance = {}): Promise<boolean> {
    const { radians = ARRIVED_RADIANS, seconds } = tolerance;
    if (this.settings.toolOnly) return this.toPose(this.reflex.toolAt(joints), order);
    const from = this.reflex.body()?.joints;
    if (from === undefined) return false;
    const gap = widestGap(from, joints);
    if (gap < Math.min(radians, ARRIVED_RADIANS) / 4) return true;
    const row = (share: number): ChunkRow => ({
      values: from.map((value, i) => value + share * ((joints[i] ?? value) - value)),
    });
    return this.#play(
      "joint",
      gap / this.settings.radPerS,
      row,
      order,
      (body) => widestGap(body.joints, joints) < radians,
      seconds,
    );
  }

  async open(order: MoveOrder): Promise<boolean> {
    const values = this.reflex.body()?.joints;
    if (values === undefined) return false;
    const { maxOpeningMetres: openingMetres } = this.settings;
    const wide = (body: Body): boolean =>
      body.grip === "open" && (body.openingMetres ?? openingMetres) > WIDE_OPEN_SHARE * openingMetres;
    return this.#play("joint", 0, () => ({ values, openingMetres }), order, wide);
  }

  async close(order: MoveOrder): Promise<boolean> {
    const values = this.reflex.body()?.joints;
    if (values === undefined) return false;
    const closed = (body: Body): boolean => body.gripperCommand === "closed" && body.grip !== "moving";
    return this.#play("joint", 0, () => ({ values, openingMetres: 0 }), order, closed);
  }

  async #play(
    space: Chunk["space"],
    seconds: number,
    row: (share: number) => ChunkRow,
    { epoch, signal, stopOn }: MoveOrder,
    arrived: (body: Body) => boolean,
    graceSeconds = GRACE_SECONDS,
  ): Promise<boolean> {
    if (signal?.aborted) return false;
    const { clock, reflex } = this;
    const count = clamp(Math.ceil(seconds / STEP_SECONDS), 4, MAX_CHUNK_ROWS);
    const stepSeconds = Math.max(STEP_SECONDS, seconds / count);
    const rows = Array.from({ length: count }, (_, i) => row(ease((i + 1) / count)));
    const startAt = clock.now();
    let endAt = startAt + count * stepSeconds;
    let cutShort = false;
    const unsubscribe = reflex.onEvent((event) => {
      if (event.type !== "trigger" || !stopOn?.includes(event.trigger) || cutShort || signal?.aborted) return;
      reflex.hold();
      cutShort = true;
      endAt = event.at;
    });
    reflex.renewLease();
    reflex.follow({ epoch, observedAt: startAt, startAt, stepSeconds, space, rows });
    try {
      while (clock.now() < endAt + graceSeconds && reflex.stop() === undefined) {
        await sleep(clock, TICK_SECONDS);
        if (signal?.aborted) return false;
        reflex.renewLease();
        const body = reflex.body();
        if (clock.now() >= endAt && body?.atRest && (cutShort || arrived(body))) return arrived(body);
      }
    } finally {
      unsubscribe();
    }
    reflex.hold();
    return false;
  }
}
