import type { AgentMode } from "../../core/agent.js";
import { formatEffect } from "../../core/effects.js";
import { messageOf } from "../../core/errors.js";
import { type FaultCode, FaultError, OUTAGES } from "../../core/faults.js";
import type { Reflex } from "../../core/reflex.js";
import { type Assignment, type MoveOrder, Obstacle, type Skill } from "../../core/skills.js";
import { OwnWork } from "../own-work.js";
import type { Agent, Phase } from "./agent.js";
import type { Brief } from "./inquirer.js";

export interface AgentSkillParts {
  readonly agent: Agent;
  readonly reflex: Reflex;
  readonly mode: AgentMode;
  readonly startJoints: Skill["startJoints"];
  readonly trySeconds: number;
  readonly autoResumes: number;
}

/** Keeps the agent at the pointer's subgoal until the gate moves on. Its "done" only ends the try, so that Pawl looks. */
export class AgentSkill implements Skill {
  readonly label: string;
  readonly prompting = "subgoal";
  readonly startJoints: Skill["startJoints"];
  readonly deliberate: Skill["deliberate"];
  failure: FaultCode | undefined;
  outage: string | undefined;
  readonly #work: OwnWork;
  #assignment: Assignment | undefined;
  #call: (Omit<Brief, "task"> & { readonly epoch: number; readonly of: Assignment["effect"] | undefined }) | undefined;
  #phase: Phase = "resting";

  constructor(private readonly parts: AgentSkillParts) {
    this.label = `agent-${parts.mode}: ${parts.agent.label}`;
    this.startJoints = parts.startJoints;
    this.deliberate = { trySeconds: parts.trySeconds };
    this.#work = new OwnWork(parts.reflex);
  }

  get state(): Skill["state"] {
    if (this.failure) return "failed";
    if (this.#call === undefined) return "idle";
    return this.#work.busy && this.#phase === "thinking" ? "waiting" : "running";
  }

  get obstacle(): Obstacle | undefined {
    return this.#work.obstacle;
  }

  lacks(): string | undefined {
    return this.parts.agent.lacks();
  }

  /** A request costs money, so the model is called only to see whether an outage is over. */
  async warmUp(): Promise<void> {
    const probes = this.failure && OUTAGES.includes(this.failure) && this.parts.autoResumes > 0;
    try {
      if (probes) await this.parts.agent.probe(new AbortController().signal);
      this.failure = undefined;
    } catch (error) {
      this.#fail(error instanceof FaultError ? error : new FaultError("internalError", messageOf(error)));
    }
  }

  assign(assignment: Assignment): void {
    this.#assignment = assignment;
  }

  run(prompt: string, epoch: number): void {
    const [last, of] = [this.#call, this.#assignment?.effect];
    if (epoch === last?.epoch && prompt === last.subgoal && of === last.of) return;
    // Given a whole task, the model chooses the order itself.
    const effect = of && prompt === this.#assignment?.text ? formatEffect(of) : undefined;
    this.#call = { subgoal: prompt, effect, epoch, of };
    // The pointer advances during a lift or a withdrawal, which is finished first.
    if (epoch === last?.epoch && this.#work.busy && this.#phase === "moving") return;
    this.#work.start(epoch, (order) => this.#steps(order));
  }

  halt(): void {
    this.#assignment = undefined;
    this.#call = undefined;
    this.#work.stop();
    this.parts.agent.forget();
  }

  async #steps(order: MoveOrder): Promise<void> {
    const { agent, mode } = this.parts;
    const signal = order.signal as AbortSignal;
    const enter = (phase: Phase): void => {
      this.#phase = phase;
    };
    try {
      while (this.#call) {
        const { subgoal, effect } = this.#call;
        if (await agent.step(mode, { subgoal, effect }, { ...order, signal }, enter))
          throw new Obstacle("saysDone", "the model says that it is done, and the gate has not confirmed that");
      }
    } catch (error) {
      if (signal.aborted || !(error instanceof FaultError)) throw error;
      this.#fail(error);
    }
  }

  /** A lost camera is left unlatched while the task may still go on by itself. */
  #fail({ code, message }: FaultError): void {
    this.failure = code;
    if (code === "cameraLost" && this.parts.autoResumes > 0) this.outage = message;
    else this.parts.reflex.raise(code, message);
  }
}
