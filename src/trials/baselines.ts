import type { Cell } from "../core/cell.js";
import { sleep } from "../core/clock.js";
import { isPlacement, type Subgoal } from "../core/effects.js";
import { distance } from "../core/geometry.js";
import type { Outcome, ProgressListener } from "../core/progress.js";
import type { Body } from "../core/reflex.js";
import type { Mover, Skill } from "../core/skills.js";
import type { Assessment, Verifier } from "../core/verifier.js";
import type { Ending, Gate } from "./episode.js";

/** The same started cell, policy runner and guard that Pawl gets. */
export interface Rig {
  readonly cell: Cell;
  readonly skill: Skill;
  readonly mover: Mover;
  readonly verifier: Verifier | undefined;
  readonly instruction: string;
  readonly subgoals: readonly Subgoal[];
  readonly maxSeconds: number;
  readonly retries: number;
  readonly clearMetres: number;
  /** Of what will be carried, for the guard. */
  readonly radiusMetres: number;
  readonly report: ProgressListener;
  /** For a policy that runs this many times slower than its own rate. Each wait is as much longer. */
  readonly slower?: number | undefined;
}

const POLL_SECONDS = 0.02;
const STILL_METRES = 0.002;
const STILL_SECONDS = 3;
/** A periodic VLM needs time for several answers about a still arm. */
const VLM_STILL_SECONDS = 10;
/** From a gripper command to the verdict: enough to lift or to let go, so that no advance is false only for haste. */
const AFTER_COMMAND_SECONDS = 1.2;

/** The ways of running a task that Pawl is compared with. They bypass the gate, and exist only in the bench. */
class Baseline {
  readonly #rig: Rig;
  #startedAt = 0;
  #epoch = 0;
  #pointer = 0;
  #lastMotion: Body | undefined;

  constructor(rig: Rig) {
    this.#rig = rig;
  }

  async run(gate: Exclude<Gate, "evidence">): Promise<Ending> {
    const { cell, skill, subgoals, instruction, report } = this.#rig;
    const unsubscribe = cell.reflex.onEvent(report);
    this.#epoch = await cell.reflex.plan(subgoals.map(({ effect }) => effect));
    cell.reflex.carry(this.#rig.radiusMetres);
    await skill.warmUp(gate === "none" ? instruction : this.#prompt());
    this.#startedAt = cell.clock.now();
    const outcome = await {
      none: () => this.#policyAlone(),
      cycle: () => this.#byGripper(false),
      body: () => this.#byGripper(true),
      vlm: () => this.#byVerifier(),
    }[gate]();
    const endedAt = gate === "none" ? this.#lastMotion?.observedAt : undefined;
    skill.halt();
    cell.reflex.hold();
    unsubscribe();
    return {
      outcome: this.#broken() ? "stopped" : outcome,
      seconds: (endedAt ?? cell.clock.now()) - this.#startedAt,
    };
  }

  async #policyAlone(): Promise<Outcome> {
    this.#rig.skill.run(this.#rig.instruction, this.#epoch);
    await this.#until(() => false);
    return "achieved";
  }

  /** Advances on the commanded gripper. With `sensing`, fingers that close on nothing lead to a retry. */
  async #byGripper(sensing: boolean): Promise<Outcome> {
    const { cell, skill, subgoals } = this.#rig;
    const empty = (body: Body) => sensing && body.grip === "empty";
    let retries = 0;
    for (let subgoal = subgoals[0]; subgoal; subgoal = subgoals[this.#pointer]) {
      const grasping = subgoal.effect.kind === "held";
      skill.run(this.#prompt(), this.#epoch);
      if (!grasping && !isPlacement(subgoals, this.#pointer)) {
        // The gripper says nothing of a push or a drawer, so the policy is taken to be done when it stands still.
        await this.#until(() => false);
        if (this.#over()) return "needs_person";
        this.#rule("advanced", this.#pointer);
        this.#lastMotion = undefined;
        continue;
      }
      const acted = await this.#until((body) => body.gripperCommand === (grasping ? "closed" : "open") || empty(body));
      const lookAt = cell.clock.now() + AFTER_COMMAND_SECONDS * (this.#rig.slower ?? 1);
      const body = acted && (await this.#until((now) => empty(now) || cell.clock.now() >= lookAt));
      if (!body) return "needs_person";
      if (!empty(body)) {
        this.#rule("advanced", this.#pointer);
        continue;
      }
      if (!grasping) this.#rule("rolledBack", this.#pointer - 1);
      if (++retries > this.#rig.retries) return "needs_person";
      await this.#retry("the fingers closed on nothing");
    }
    return "achieved";
  }

  /** Advances whenever the VLM says so. It is asked by the clock alone, and the pointer never goes back. */
  async #byVerifier(): Promise<Outcome> {
    const { skill, subgoals, verifier } = this.#rig;
    if (verifier === undefined) throw new Error("the vlm baseline has no model");
    let retries = 0;
    try {
      for (let subgoal = subgoals[0]; subgoal; subgoal = subgoals[this.#pointer]) {
        skill.run(this.#prompt(), this.#epoch);
        verifier.watch(subgoal, this.#pointer, this.#epoch);
        let heard: Assessment | undefined;
        const decisive = (): boolean => {
          heard = verifier.take();
          return heard !== undefined && heard.answer !== "continue";
        };
        if (!(await this.#until(decisive, VLM_STILL_SECONDS))) return "needs_person";
        verifier.halt();
        this.#lastMotion = undefined;
        if (heard?.answer === "complete") this.#rule("advanced", this.#pointer, heard.claim.observedAt);
        else if (++retries > this.#rig.retries) return "needs_person";
        else await this.#retry("the verifier says that the arm is stuck");
      }
      return "achieved";
    } finally {
      verifier.halt();
    }
  }

  /** What is to be placed is only lifted, and stays in the fingers. */
  async #retry(why: string): Promise<void> {
    const { cell, skill, mover, subgoals, report } = this.#rig;
    const subgoal = subgoals[this.#pointer] as Subgoal;
    report({ type: "recovery", at: cell.clock.now(), rung: "retry", subgoal, why });
    skill.halt();
    this.#epoch = await cell.reflex.beginAttempt();
    const order = { epoch: this.#epoch };
    const tool = cell.reflex.body()?.tool;
    if (tool && isPlacement(subgoals, this.#pointer)) {
      const [x, y, z] = tool.position;
      await mover.toPose({ ...tool, position: [x, y, z + this.#rig.clearMetres] }, order);
    } else {
      await mover.open(order);
      if (skill.startJoints) await mover.toJoints(skill.startJoints, order);
    }
    this.#lastMotion = undefined;
  }

  #rule(change: "advanced" | "rolledBack", index: number, lookedAt?: number): void {
    const at = this.#rig.cell.clock.now();
    const advanced = change === "advanced";
    this.#pointer = advanced ? index + 1 : index;
    const verdict = advanced ? "achieved" : "failed";
    this.#rig.report({
      type: "verdict",
      at,
      lookedAt: lookedAt ?? at,
      subgoal: this.#rig.subgoals[index] as Subgoal,
      claims: [],
      pictures: [],
      ruling: { subgoal: index, verdict, basis: "ruled", change, pointer: this.#pointer, epoch: this.#epoch },
    });
  }

  #prompt(): string {
    const { skill, subgoals, instruction } = this.#rig;
    return (skill.prompting === "subgoal" && subgoals[this.#pointer]?.text) || instruction;
  }

  #broken(): boolean {
    return this.#rig.cell.reflex.stop() !== undefined || this.#rig.skill.state === "failed";
  }

  #over(): boolean {
    return this.#broken() || this.#rig.cell.clock.now() >= this.#startedAt + this.#rig.maxSeconds;
  }

  /** Gives nothing if a fault, the budget's end or a long stillness comes first. */
  async #until(reached: (body: Body) => boolean, stillSeconds = STILL_SECONDS): Promise<Body | undefined> {
    const { cell, skill, slower = 1 } = this.#rig;
    while (!this.#over()) {
      await sleep(cell.clock, POLL_SECONDS);
      const body = cell.reflex.body();
      if (!body) continue;
      if (reached(body)) return body;
      const last = this.#lastMotion;
      if (!last || skill.state === "waiting" || moved(last, body)) this.#lastMotion = body;
      else if (body.observedAt - last.observedAt >= slower * stillSeconds) break;
    }
    return undefined;
  }
}

function moved(from: Body, to: Body): boolean {
  const fingers = Math.abs((to.openingMetres ?? 0) - (from.openingMetres ?? 0));
  return Math.max(fingers, distance(from.tool.position, to.tool.position)) > STILL_METRES;
}

export function runBaseline(gate: Exclude<Gate, "evidence">, rig: Rig): Promise<Ending> {
  return new Baseline(rig).run(gate);
}
