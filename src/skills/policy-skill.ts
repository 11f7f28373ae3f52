import { type Clock, sleep, withDeadline } from "../core/clock.js";
import { messageOf } from "../core/errors.js";
import { type FaultCode, FaultError } from "../core/faults.js";
import type { Frame } from "../core/frames.js";
import { Listeners } from "../core/listeners.js";
import type { Actions, Observation, Policy } from "../core/policy.js";
import type { Reflex } from "../core/reflex.js";
import type { Skill } from "../core/skills.js";
import type { Senses } from "../perception/senses.js";
import { ChunkMixer, type StepLimits } from "./chunk-mixer.js";
import { ChunkSchedule, DEFAULT_SCHEDULE, type ScheduleSettings, TICK_SECONDS } from "./chunk-schedule.js";
import { Latency } from "./latency.js";

export interface PolicySkillSettings {
  readonly deadlineSeconds: number;
  readonly warmUpSeconds: number;
  /** How many faults in a row are retried. */
  readonly faultRetries: number;
  /** How long a camera that the policy needs may be out. */
  readonly patienceSeconds: number;
  /** With any, a lost camera only fails the skill, and whoever runs it latches the stop once it gives up. */
  readonly autoResumes?: number;
}

export interface PolicySkillParts {
  readonly clock: Clock;
  readonly reflex: Reflex;
  readonly senses: Senses;
  readonly policy: Policy;
  readonly settings: PolicySkillSettings;
  /** Without it, chunks overlap and are not mixed. */
  readonly scheduling?: ScheduleSettings & StepLimits;
}

/** How a turn paces the policy. It holds until `halt`. */
export interface Pacing {
  /** In place of the policy's. */
  readonly stepsPerChunk?: number | undefined;
  /** How many of the chunk's rows may go to the reflex. The policy gave `predicted` rows. */
  admit(chunk: Actions, startAt: number, predicted: number): number;
}

/** Between a chunk and a call that is due at once: time for the reflex to take the chunk. */
const BREATH_SECONDS = 0.004;
const RETRY_SECONDS = 0.3;
/** An arm that stands still behind an answer this slow says nothing about the policy's progress. */
const SLOW_SECONDS = 0.5;
/** Holds that say the policy's last answer was of no use. */
const POLICY_FAULTS: readonly FaultCode[] = [
  "nonFiniteTarget",
  "targetTooFar",
  "chunkTooOld",
  "policyUnreachable",
  "policyLate",
  "policyInvalid",
  "policyFailed",
];

/** What one run of the loop is doing; aborted by `halt`. */
interface Stint {
  readonly abort: AbortController;
  readonly schedule: ChunkSchedule;
  readonly pacing: Pacing | undefined;
  /** A new one takes its place whenever earlier chunks must no longer count. */
  mixer: ChunkMixer | undefined;
  prompt: string;
  epoch: number;
}

/** Runs a policy: observes, asks for the next chunk while the current one runs, and hands each to the reflex. */
export class PolicySkill implements Skill {
  readonly label: string;
  readonly prompting: "subgoal" | "task";
  readonly startJoints: readonly number[] | undefined;
  readonly stepsPerChunk: number;
  state: Skill["state"] = "idle";
  failure: FaultCode | undefined;
  /** The latest fault's own words. */
  cause = "";
  /** As its latest answer had it. */
  stepSeconds: number | undefined;
  outage: string | undefined;
  readonly #parts: PolicySkillParts;
  readonly #notes = new Listeners<string>();
  /** Kept from one attempt to the next, so that a task is told of a slow server once. */
  #latency = this.#newLatency();
  #stint: Stint | undefined;

  constructor(parts: PolicySkillParts) {
    this.#parts = parts;
    this.label = parts.policy.label;
    this.prompting = parts.policy.prompting;
    this.startJoints = parts.policy.startJoints;
    this.stepsPerChunk = parts.policy.stepsPerChunk;
  }

  onNote(listener: (text: string) => void): () => void {
    return this.#notes.add(listener);
  }

  /** A server may spend this call compiling its model, so it says nothing about the latency. */
  async warmUp(prompt: string): Promise<void> {
    this.#latency = this.#newLatency();
    const stint = this.#begin(prompt, 0);
    try {
      await this.#infer(await this.#observe(stint), this.#parts.settings.warmUpSeconds, stint);
      if (this.#parts.policy.keepsRows) this.#parts.policy.reset();
      this.state = "idle";
    } catch (error) {
      if (!stint.abort.signal.aborted) this.#fail(this.#raise(error));
    }
    if (this.#stint === stint) this.#stint = undefined;
  }

  run(prompt: string, epoch: number, pacing?: Pacing): void {
    const stint = this.#stint;
    if (stint === undefined) {
      void this.#loop(this.#begin(prompt, epoch, pacing));
      return;
    }
    if (prompt !== stint.prompt) {
      this.#parts.reflex.hold();
      stint.schedule.clear(this.#parts.clock.now());
    }
    if (prompt !== stint.prompt || epoch !== stint.epoch) stint.mixer = this.#newMixer();
    Object.assign(stint, { prompt, epoch });
  }

  halt(): void {
    this.#stint?.abort.abort();
    this.#stint = undefined;
    this.#parts.policy.reset();
    if (this.state !== "failed") this.state = "idle";
  }

  #newLatency(): Latency {
    return new Latency((text) => this.#notes.tell(text));
  }

  #newMixer(): ChunkMixer | undefined {
    const { scheduling, reflex } = this.#parts;
    return scheduling && new ChunkMixer(scheduling, scheduling, reflex.jointNames.length);
  }

  #begin(prompt: string, epoch: number, pacing?: Pacing): Stint {
    const { scheduling = DEFAULT_SCHEDULE } = this.#parts;
    this.state = "running";
    this.failure = undefined;
    this.#stint = {
      abort: new AbortController(),
      schedule: new ChunkSchedule(pacing?.stepsPerChunk ?? this.stepsPerChunk, scheduling, this.#latency),
      pacing,
      mixer: this.#newMixer(),
      prompt,
      epoch,
    };
    return this.#stint;
  }

  async #loop(stint: Stint): Promise<void> {
    const { clock, reflex, settings } = this.#parts;
    const { abort, schedule } = stint;
    let faultsInARow = 0;
    let faulted = false;
    const unsubscribe = reflex.onEvent((event) => {
      if (event.type !== "fault" || abort.signal.aborted) return;
      // Every fault drops the queued rows, so none of them may be counted as executed.
      schedule.clear(event.at, RETRY_SECONDS);
      stint.mixer = this.#newMixer();
      if (!POLICY_FAULTS.includes(event.fault.code)) return;
      faulted = true;
      this.cause = event.fault.message;
      if (++faultsInARow > settings.faultRetries) this.#fail(event.fault.code);
    });
    void this.#keepLease(abort.signal);

    const due = (): boolean => schedule.due(clock.now(), () => reflex.body()?.atRest !== false);
    while (!abort.signal.aborted) {
      const askedAt = clock.now();
      let followed = false;
      try {
        if (!faulted) faultsInARow = 0;
        faulted = false;
        followed = await this.#nextChunk(stint);
      } catch (error) {
        if (!abort.signal.aborted) this.#raise(error);
      }
      const pressed = followed && due() && clock.now() - askedAt >= TICK_SECONDS;
      await sleep(clock, pressed ? BREATH_SECONDS : TICK_SECONDS);
      while (!abort.signal.aborted && !due()) await sleep(clock, TICK_SECONDS);
    }
    unsubscribe();
  }

  /** Gives false for an answer that came too late for its prompt or its epoch. */
  async #nextChunk(stint: Stint): Promise<boolean> {
    const { clock, reflex, settings } = this.#parts;
    const observation = await this.#observe(stint);
    const { epoch, mixer, schedule } = stint;
    const actions = await this.#infer(observation, settings.deadlineSeconds, stint);
    if (stint.prompt !== observation.prompt || stint.epoch !== epoch) return false;
    this.state = "running";
    const { observedAt } = observation.body;
    const now = clock.now();
    const startAt = schedule.place(actions, observedAt, now);
    // Whoever heard that the mode has changed may have stopped the skill.
    stint.abort.signal.throwIfAborted();
    if (schedule.blocking) stint.mixer = this.#newMixer();
    const chunk =
      mixer === stint.mixer && mixer?.underWay(observation.body.joints)
        ? mixer.mix(actions, startAt, now)
        : { ...actions, rows: actions.rows.slice(0, schedule.rowsToRun(actions, startAt, now)) };
    const admitted = stint.pacing?.admit(chunk, startAt, actions.rows.length);
    // A chunk that came with no rows still goes to the reflex, which refuses it.
    if (admitted === 0 && chunk.rows.length > 0) return false;
    reflex.follow({ ...chunk, rows: chunk.rows.slice(0, admitted), epoch, observedAt, startAt });
    return true;
  }

  async #keepLease(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      this.#parts.reflex.renewLease();
      await sleep(this.#parts.clock, TICK_SECONDS);
    }
  }

  /** Holds the arm for as long as a camera that the policy needs is out. */
  async #observe(stint: Stint): Promise<Observation> {
    const { clock, reflex, senses, policy, settings } = this.#parts;
    const feeds = senses.feeds.filter(({ camera }) => policy.cameras.includes(camera.name));
    const since = clock.now();
    let told = false;
    for (;;) {
      stint.abort.signal.throwIfAborted();
      const outage = feeds.map((feed) => feed.outage(clock.now())).find((reason) => reason !== undefined);
      const body = senses.body();
      if (outage === undefined && body !== undefined) {
        const frames = feeds
          .flatMap(({ frames }) => frames.slice(-1))
          .map((frame): [string, Frame] => [frame.camera, frame]);
        return { prompt: stint.prompt, body, frames: new Map(frames) };
      }
      if (clock.now() - since > settings.patienceSeconds) throw new FaultError("cameraLost", outage ?? "");
      if (outage !== undefined && !told) reflex.raise("cameraStale", outage);
      told ||= outage !== undefined;
      this.state = "waiting";
      await sleep(clock, TICK_SECONDS);
    }
  }

  async #infer(observation: Observation, seconds: number, { abort }: Stint): Promise<Actions> {
    const late = new AbortController();
    const cancel = (): void => late.abort();
    abort.signal.addEventListener("abort", cancel);
    const cancelSlow = this.#parts.clock.after(SLOW_SECONDS, () => {
      if (!abort.signal.aborted) this.state = "waiting";
    });
    try {
      const actions = await withDeadline(
        this.#parts.clock,
        seconds,
        this.#parts.policy.infer(observation, late.signal),
        () => {
          cancel();
          return new FaultError("policyLate", `no answer within ${seconds} s`);
        },
      );
      abort.signal.throwIfAborted();
      this.stepSeconds = actions.stepSeconds;
      return actions;
    } finally {
      cancelSlow();
      abort.signal.removeEventListener("abort", cancel);
    }
  }

  #raise(error: unknown): FaultCode {
    const code = error instanceof FaultError ? error.code : "internalError";
    this.cause = messageOf(error);
    if (code === "cameraLost" && this.#parts.settings.autoResumes) {
      this.outage = messageOf(error);
      this.#fail(code);
    } else {
      this.#parts.reflex.raise(code, messageOf(error));
    }
    return code;
  }

  #fail(code: FaultCode): void {
    this.state = "failed";
    this.failure = code;
    this.halt();
  }
}
