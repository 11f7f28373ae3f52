import { type Clock, sleep } from "../../core/clock.js";
import type { Fault } from "../../core/faults.js";
import type { NativeReflex } from "../reflex/native-reflex.js";
import { MOVED_METRES } from "./travel.js";

/** One full close or open. The seconds count from the reflex's command. */
export interface Stroke {
  /** Absent if the fingers did not move. */
  readonly startSeconds: number | undefined;
  readonly seconds: number;
  /** Where they came to rest, and how far the reading strays there. */
  readonly openingMetres: number;
  readonly noiseMetres: number;
  /** At rest: the most of its allowed effort, and whether the gripper ever said that it met something. */
  readonly effort: number | undefined;
  readonly detected: boolean | undefined;
}

/** Why there is no measurement. With a `fault`, a stop is latched. */
export class Unmeasured extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly fault?: Fault,
  ) {
    super(message);
  }
}

interface Reading {
  readonly at: number;
  readonly gap: number;
  readonly effort: number;
  readonly detected: number;
}

const POLL_SECONDS = 0.01;
const STILL_METRES = 0.001;
/** Longer than a controller takes to report a stall. */
const REST_SECONDS = 1.5;
const TAIL_SECONDS = 0.4;
/** The most that `gripper.startDelaySeconds` can be. */
const START_SECONDS = 3;
const LIMIT_SECONDS = 20;

function most(values: readonly number[]): number | undefined {
  const measured = values.filter(Number.isFinite);
  return measured.length > 0 ? Math.max(...measured) : undefined;
}

function strokeOf(readings: readonly Reading[], first: Reading, last: Reading): Stroke {
  const tail = readings.filter(({ at }) => at > last.at - TAIL_SECONDS);
  const gaps = tail.map(({ gap }) => gap);
  const openingMetres = gaps.reduce((sum, gap) => sum + gap) / gaps.length;
  const started = readings.find(({ gap }) => Math.abs(gap - first.gap) > MOVED_METRES);
  const travelling = readings.findLast(({ gap }) => Math.abs(gap - openingMetres) > STILL_METRES) ?? first;
  const detected = most(tail.map((reading) => reading.detected));
  return {
    startSeconds: started && started.at - first.at,
    seconds: travelling.at - first.at,
    openingMetres,
    noiseMetres: Math.max(...gaps) - Math.min(...gaps),
    effort: most(tail.map(({ effort }) => effort)),
    detected: detected === undefined ? undefined : detected > 0,
  };
}

/** Works the fingers through the reflex, as a policy's rows would, with the arm held where it is. */
export class Strokes {
  readonly #joints: readonly number[];

  constructor(
    private readonly clock: Clock,
    private readonly reflex: NativeReflex,
  ) {
    this.#joints = reflex.body()?.joints ?? [];
  }

  /** Resolves once the fingers have rested. Throws `Unmeasured`. */
  async to(openingMetres: number): Promise<Stroke> {
    const { clock, reflex } = this;
    const readings: Reading[] = [];
    let commanded = false;
    const epoch = await reflex.beginAttempt();
    const untap = reflex.tap({
      turn: () => {
        commanded ||= reflex.command.send && reflex.command.openingMetres === openingMetres;
      },
    });
    const startAt = clock.now();
    const rows = [{ values: this.#joints, openingMetres }];
    reflex.renewLease();
    reflex.follow({ epoch, observedAt: startAt, startAt, stepSeconds: 0.05, space: "joint", rows });
    try {
      for (let stirred: Reading | undefined; clock.now() < startAt + LIMIT_SECONDS; ) {
        await sleep(clock, POLL_SECONDS);
        const fault = reflex.stop();
        if (fault) throw new Unmeasured(fault.code, fault.message, fault);
        reflex.renewLease();
        const { openingMetres: gap, grip } = reflex.sample;
        if (!commanded || gap === undefined) continue;
        const last = { at: clock.now(), gap, effort: grip[0] as number, detected: grip[1] as number };
        readings.push(last);
        if (stirred === undefined || Math.abs(gap - stirred.gap) > STILL_METRES) stirred = last;
        const first = readings[0] as Reading;
        if (last.at - stirred.at > (stirred === first ? START_SECONDS : REST_SECONDS))
          return strokeOf(readings, first, last);
      }
    } finally {
      untap();
    }
    throw commanded
      ? new Unmeasured(
          "fingersRestless",
          `The fingers did not rest within ${LIMIT_SECONDS} s. Check their reading for noise.`,
        )
      : new Unmeasured("notCommanded", "The guard passed no command to the gripper. Run pawl doctor.");
  }
}
