import { type Clock, sleep } from "../core/clock.js";
import { FaultError } from "../core/faults.js";
import type { Reflex } from "../core/reflex.js";
import type { MoveOrder, Mover } from "../core/skills.js";
import type { Turn, TurnResult, Turns } from "../core/turns.js";
import { WorkflowStop } from "../core/workflow.js";
import { TICK_SECONDS } from "./chunk-schedule.js";
import { Questioning } from "./policy-question.js";
import type { Pacing, PolicySkill } from "./policy-skill.js";
import { Windows } from "./policy-windows.js";

export interface TurnParts {
  readonly clock: Clock;
  readonly reflex: Reflex;
  readonly skill: PolicySkill;
  readonly mover: Pick<Mover, "open">;
}

type Status = TurnResult["status"];

/** The longest wait for the arm to brake and for the fingers to finish. */
const REST_SECONDS = 3;
const COMPLETED = "completed_by_vlm";

/** Runs the policy skill until one of a turn's endings, and leaves the arm at rest. */
export class PolicyTurns implements Turns {
  #warm = false;

  constructor(private readonly parts: TurnParts) {}

  async warmUp(prompt: string): Promise<void> {
    await this.parts.skill.warmUp(prompt);
    this.#checkSkill();
    this.#warm = this.parts.skill.stepSeconds !== undefined;
  }

  async take(turn: Turn, order: MoveOrder): Promise<TurnResult> {
    const { skill } = this.parts;
    const windows = new Windows(turn.replanEvery ?? skill.stepsPerChunk, turn.maxWindows, turn.maxSeconds);
    const questioning = turn.question && new Questioning(turn.question);
    const ended = (status: Status): TurnResult => ({ status, windows: windows.count, steps: windows.steps });
    const brake = (): void => this.#brake();
    order.signal?.addEventListener("abort", brake);
    try {
      this.#check(order);
      if (!this.#warm) await this.warmUp(turn.prompt);
      await this.#settle(turn, order);
      const status = await this.#play(turn, order, windows, questioning);
      if (status !== undefined) return ended(status);
      this.#brake();
      return ended(questioning && (await this.#lastAnswer(questioning, windows, order)) ? COMPLETED : "max_windows");
    } finally {
      order.signal?.removeEventListener("abort", brake);
      questioning?.end();
      this.#brake();
      await this.#rest();
    }
  }

  /** Only fingers that are felt and known to be empty are opened. */
  async #settle({ settleSteps, mayHold }: Turn, order: MoveOrder): Promise<void> {
    const { clock, reflex, skill, mover } = this.parts;
    this.#check(order);
    const until = clock.now() + settleSteps * (skill.stepSeconds ?? 0);
    if (settleSteps > 0 && !mayHold && reflex.body()?.grip === "empty") {
      const opened = await mover.open(order);
      this.#check(order);
      if (!opened) throw new Error("The fingers did not open before the policy's turn. Check the gripper.");
    }
    while (clock.now() < until) await this.#tick(order);
  }

  /** Undefined once the windows are spent. */
  async #play(turn: Turn, order: MoveOrder, windows: Windows, questioning?: Questioning): Promise<Status | undefined> {
    const { clock, reflex, skill } = this.parts;
    const advance = (now: number): void => windows.advance(now, reflex.body()?.gripperCommand === "closed");
    const pacing: Pacing = {
      stepsPerChunk: turn.replanEvery,
      admit(chunk, startAt, predicted) {
        advance(clock.now());
        return windows.admit(chunk, startAt, clock.now(), predicted);
      },
    };
    const unsubscribe = reflex.onEvent((event) => {
      if (event.type !== "fault") return;
      advance(event.at);
      windows.clear();
    });
    let lowestHeld = Number.POSITIVE_INFINITY;
    try {
      while (!windows.spent) {
        skill.run(turn.prompt, order.epoch, pacing);
        await this.#tick(order);
        this.#checkSkill();
        advance(clock.now());
        const body = reflex.body();
        const height = body?.grip === "holding" ? body.tool.position[2] : undefined;
        lowestHeld = height === undefined ? Number.POSITIVE_INFINITY : Math.min(lowestHeld, height);
        if (turn.endsOnCycle && windows.cycled) return "gripper_cycle";
        if (height !== undefined && height - lowestHeld >= (turn.graspLiftMetres ?? Infinity)) return "grasp_sensed";
        if (questioning?.yes) return COMPLETED;
        questioning?.poll(windows.count);
      }
      return undefined;
    } finally {
      unsubscribe();
    }
  }

  /** The call that is under way, and then the one that fell due meanwhile. */
  async #lastAnswer(questioning: Questioning, windows: Windows, order: MoveOrder): Promise<boolean> {
    while (questioning.pending) {
      await this.#tick(order);
      questioning.poll(windows.count);
    }
    questioning.checkAnswered();
    return questioning.yes;
  }

  #brake(): void {
    this.parts.skill.halt();
    this.parts.reflex.hold();
  }

  async #rest(): Promise<void> {
    const { clock, reflex } = this.parts;
    const deadline = clock.now() + REST_SECONDS;
    const resting = (): boolean => reflex.body()?.atRest !== false && reflex.body()?.grip !== "moving";
    do await sleep(clock, TICK_SECONDS);
    while (!resting() && reflex.stop() === undefined && clock.now() < deadline);
  }

  async #tick(order: MoveOrder): Promise<void> {
    await sleep(this.parts.clock, TICK_SECONDS);
    this.#check(order);
  }

  #check({ signal }: MoveOrder): void {
    const stop = this.parts.reflex.stop();
    if (stop !== undefined) throw new WorkflowStop(stop.code, stop.message);
    signal?.throwIfAborted();
  }

  #checkSkill(): void {
    const { state, failure = "policyFailed", cause } = this.parts.skill;
    if (state === "failed") throw new FaultError(failure, `The policy failed (${failure}): ${cause}`);
  }
}
