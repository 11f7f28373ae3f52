import { clamp } from "../core/geometry.js";
import type { Actions } from "../core/policy.js";
import { MAX_CHUNK_ROWS } from "../core/reflex.js";
import type { ScheduleSettings } from "./chunk-schedule.js";
import { between, gap, type Target, targetsOf } from "./targets.js";

/** The guard's limits on one step. */
export interface StepLimits {
  readonly targetStepMetres: number;
  readonly targetStepRadians: number;
}

/** Absolute targets in time: the one at `i` is due at `startAt + (i + 1) * stepSeconds`. */
interface Path extends Pick<Actions, "space" | "stepSeconds"> {
  readonly startAt: number;
  readonly targets: readonly Target[];
}

/** Bounds the work of one chunk on the reflex's thread. */
const MAX_PREDICTIONS = 32;
/** Three counts of a hobby servo. */
const MOVED_RADIANS = 0.005;
const ROUNDING_STEPS = 1e-6;

/** Undefined once the path is over: its last target is never held or padded. */
function targetAt({ space, stepSeconds, startAt, targets }: Path, time: number): Target | undefined {
  const steps = (time - startAt) / stepSeconds - 1;
  if (steps > targets.length - 1 + ROUNDING_STEPS) return undefined;
  const place = clamp(steps, 0, targets.length - 1);
  const [from, to] = [targets[Math.floor(place)], targets[Math.ceil(place)]];
  return from && to && between(space, from, to, place % 1);
}

/** Whatever the reflex would refuse has to reach it as it came. */
function isSound({ space, relativeTo, rows }: Actions, joints: number): boolean {
  const width = space === "joint" ? joints : relativeTo ? 6 : 7;
  const turns = (values: Target): boolean => Math.abs(Math.hypot(...values.slice(3)) - 1) < 0.01;
  return (
    rows.length <= MAX_CHUNK_ROWS &&
    rows.every(({ values }) => values.length === width && values.every(Number.isFinite)) &&
    (space === "joint" || relativeTo !== undefined || rows.every(({ values }) => turns(values)))
  );
}

/**
 * Mixes each chunk's motion with that of the ones before it. The gripper is always the newest chunk's, since half of
 * "close" is no command that the policy gave. One mixer serves one prompt and one epoch, until a fault.
 */
export class ChunkMixer {
  /** Oldest first. For a blend, the one path that was last sent; for an ensemble, each as it was predicted. */
  #paths: Path[] = [];
  #firstJoints: readonly number[] | undefined;
  #underWay = false;

  constructor(
    private readonly settings: ScheduleSettings,
    private readonly limits: StepLimits,
    private readonly joints: number,
  ) {}

  /**
   * Whether an observation has shown the arm moving yet. Until then the reflex may be holding the rows back while a
   * controller glides to its first command, and their times would be wrong.
   */
  underWay(joints: readonly number[]): boolean {
    this.#firstJoints ??= joints;
    this.#underWay ||= gap("joint", this.#firstJoints, joints) > MOVED_RADIANS;
    return this.#underWay;
  }

  mix(actions: Actions, startAt: number, now: number): Actions {
    const { mode } = this.settings;
    if (mode !== "blend" && mode !== "ensemble") return actions;
    if (!isSound(actions, this.joints)) {
      this.#paths = [];
      return actions;
    }
    const { space, stepSeconds, rows } = actions;
    const fresh: Path = { space, stepSeconds, startAt, targets: targetsOf(actions) };
    const dueAt = (row: number): number => startAt + (row + 1) * stepSeconds;
    const most = space === "joint" ? this.limits.targetStepRadians : this.limits.targetStepMetres;
    const live = this.#paths.filter((path) => path.space === space && targetAt(path, now) !== undefined);
    const earlier = fresh.targets.map((_, row) =>
      dueAt(row) <= now ? [] : live.map((path) => targetAt(path, dueAt(row))).filter((old) => old !== undefined),
    );
    // Averaging would cut a leap into steps that the guard lets through.
    const leaps = fresh.targets.some((target, row) => earlier[row]?.some((old) => gap(space, old, target) > most));
    const targets = fresh.targets.map((target, row) => {
      const olds = leaps ? [] : (earlier[row] ?? []);
      if (mode === "ensemble") return this.#average(space, [...olds, target]);
      return olds[0] && live[0] ? between(space, olds[0], target, this.#faded(live[0], dueAt(row), now)) : target;
    });
    this.#paths = mode === "blend" ? [{ ...fresh, targets }] : [...(leaps ? [] : live), fresh].slice(-MAX_PREDICTIONS);
    return { space, stepSeconds, rows: rows.map((row, index) => ({ ...row, values: targets[index] ?? row.values })) };
  }

  /** The new chunk's share, which is whole by the time that the old one is over. */
  #faded({ startAt, stepSeconds, targets }: Path, time: number, now: number): number {
    const seconds = Math.min(this.settings.blendSeconds, startAt + (targets.length + 1) * stepSeconds - now);
    return clamp((time - now) / seconds, 0, 1);
  }

  /** ACT's weights: exp(-decay * i), with the oldest prediction at i = 0. */
  #average(space: Actions["space"], targets: readonly Target[]): Target {
    let total = 1;
    return targets.reduce((mean, target, index) => {
      const weight = Math.exp(-this.settings.ensembleDecay * index);
      total += weight;
      return between(space, mean, target, weight / total);
    });
  }
}
