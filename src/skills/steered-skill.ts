import type { Subgoal } from "../core/effects.js";
import { add } from "../core/geometry.js";
import { Listeners } from "../core/listeners.js";
import { type Assignment, type MoveOrder, Obstacle, type Skill } from "../core/skills.js";
import { arrive, OwnWork } from "./own-work.js";
import { Spotter, type SpotterParts } from "./spotter.js";

export interface SteeredParts extends SpotterParts {
  readonly policy: Skill & { readonly outage?: string | undefined };
  readonly placements: "retry" | "always" | "never";
  readonly required: boolean;
  /** A drawer's box is where it is when closed, which is no place to hover over. */
  isDrawer(name: string): boolean;
}

interface Call {
  readonly prompt: string;
  readonly epoch: number;
  readonly assignment: Assignment | undefined;
}

/** Brings the hand above the subgoal's thing, and only then lets the policy have the arm. It never changes the grip. */
export class SteeredSkill implements Skill {
  readonly label: string;
  readonly prompting: Skill["prompting"];
  readonly startJoints: Skill["startJoints"];
  readonly #parts: SteeredParts;
  readonly #spotter: Spotter;
  readonly #work: OwnWork;
  readonly #notes = new Listeners<string>();
  #assignment: Assignment | undefined;
  /** The latest since the skill was halted. */
  #call: Call | undefined;
  #carriedMetres = 0;

  constructor(parts: SteeredParts) {
    this.#parts = parts;
    this.#spotter = new Spotter(parts);
    this.#work = new OwnWork(parts.reflex);
    this.label = `${parts.policy.label}, steered`;
    this.prompting = parts.policy.prompting;
    this.startJoints = parts.policy.startJoints;
  }

  get state(): Skill["state"] {
    if (!this.#work.busy) return this.#parts.policy.state;
    return this.#spotter.looking ? "waiting" : "running";
  }

  get failure(): Skill["failure"] {
    return this.#parts.policy.failure;
  }

  get outage(): string | undefined {
    return this.#parts.policy.outage;
  }

  get obstacle(): Obstacle | undefined {
    return this.#work.obstacle;
  }

  lacks(subgoals: readonly Subgoal[]): string | undefined {
    const { finder, motions, required } = this.#parts;
    const grasps = required ? subgoals.filter(({ effect }) => effect.kind === "held") : [];
    if (grasps.length === 0) return undefined;
    const why =
      grasps.map(({ effect }) => finder.lacks(effect.subject)).find(Boolean) ??
      motions.misfit("hoverMetres", this.startJoints);
    return why && `The policy cannot be steered. ${why} To run it unsteered, use --skill policy.`;
  }

  onNote(listener: (text: string) => void): () => void {
    const ends = [this.#notes.add(listener), this.#parts.policy.onNote?.(listener)];
    return () => {
      for (const end of ends) end?.();
    };
  }

  warmUp(prompt: string): Promise<void> {
    return this.#parts.policy.warmUp(prompt);
  }

  assign(assignment: Assignment): void {
    this.#assignment = assignment;
  }

  run(prompt: string, epoch: number): void {
    const assignment = this.#assignment;
    const { policy, reflex } = this.#parts;
    const last = this.#call;
    this.#call = { prompt, epoch, assignment };
    if (this.obstacle) return;
    const { busy } = this.#work;
    if (busy && epoch === last?.epoch && assignment?.effect === last.assignment?.effect) return;
    // A policy that goes on under the same prompt is never interrupted.
    const opening = busy || prompt !== last?.prompt;
    if (opening && assignment && this.#helps(assignment, last === undefined)) {
      policy.halt();
      reflex.hold();
      this.#work.start(epoch, (order) => this.#steer(assignment, order));
      return;
    }
    if (busy) reflex.hold();
    this.#work.stop();
    policy.run(prompt, epoch);
  }

  halt(): void {
    this.#assignment = undefined;
    this.#call = undefined;
    this.#work.stop();
    this.#parts.policy.halt();
  }

  /** `afresh`: the task has just begun, or Pawl has had the arm. */
  #helps({ effect: { kind, target } }: Assignment, afresh: boolean): boolean {
    const { reflex, placements, isDrawer } = this.#parts;
    const closed = reflex.body()?.gripperCommand === "closed";
    // After a slip the policy has its own tries, from where it is.
    if (kind === "held") return afresh || !closed;
    if ((kind !== "in" && kind !== "on") || target === undefined || isDrawer(target)) return false;
    return closed && (placements === "always" || (placements === "retry" && afresh));
  }

  async #steer(assignment: Assignment, order: MoveOrder): Promise<void> {
    const { target, subject } = assignment.effect;
    const name = target ?? subject;
    try {
      const box = await (target ? this.#spotter.target(target, order) : this.#spotter.subject(assignment, order));
      if (target === undefined) this.#carriedMetres = 2 * box.halfMetres[2];
      // What hangs from the fingers must clear the target too.
      const over = target ? { ...box, centre: add(box.centre, [0, 0, this.#carriedMetres]) } : box;
      const arrival = await this.#parts.motions.approach(over, order);
      order.signal?.throwIfAborted();
      arrive(`get above the ${name}`, arrival);
      this.#notes.tell(
        arrival.status === "skipped"
          ? `The hand is above the ${name} already. The policy has the arm.`
          : `The hand has settled above the ${name}. The policy has the arm.`,
      );
    } catch (error) {
      // A place that is only drawn on a picture has no box, and the policy may well know the way.
      const optional = !this.#parts.required || (target !== undefined && this.#parts.placements === "retry");
      if (!(error instanceof Obstacle && optional) || order.signal?.aborted) throw error;
      this.#notes.tell(`The policy goes on unsteered, because ${error.message}.`);
    }
    const { prompt, epoch } = this.#call as Call;
    this.#parts.policy.run(prompt, epoch);
  }
}
