import type { Subgoal } from "../core/effects.js";
import type { Reflex } from "../core/reflex.js";
import type { Assignment, Skill } from "../core/skills.js";

type Part = Skill & { readonly outage?: string | undefined };

/** A skill whose place another takes for a subgoal at which it keeps failing. Recovery says when. */
export class RelievedSkill implements Skill {
  readonly label: string;
  readonly prompting: Skill["prompting"];
  readonly startJoints: Skill["startJoints"];
  #active: Part;
  #assignment: Assignment | undefined;

  constructor(
    private readonly first: Part,
    private readonly relief: Part,
    private readonly reflex: Reflex,
  ) {
    this.label = `${first.label}, then ${relief.label}`;
    this.prompting = first.prompting;
    this.startJoints = first.startJoints;
    this.#active = first;
  }

  get state(): Skill["state"] {
    return this.#active.state;
  }

  get failure(): Skill["failure"] {
    return this.#active.failure ?? this.first.failure;
  }

  get obstacle(): Skill["obstacle"] {
    return this.#active.obstacle;
  }

  get outage(): string | undefined {
    return this.#active.outage;
  }

  get deliberate(): Skill["deliberate"] {
    return this.#active.deliberate;
  }

  lacks(subgoals: readonly Subgoal[], judged: boolean): string | undefined {
    return this.first.lacks?.(subgoals, judged) ?? this.relief.lacks?.(subgoals, judged);
  }

  onNote(listener: (text: string) => void): () => void {
    return this.first.onNote?.(listener) ?? (() => {});
  }

  async warmUp(prompt: string): Promise<void> {
    await Promise.all([this.first.warmUp(prompt), this.relief.warmUp(prompt)]);
  }

  assign(assignment: Assignment): void {
    const next = assignment.relieved ? this.relief : this.first;
    if (next !== this.#active) {
      this.#active.halt();
      this.reflex.hold();
      this.#active = next;
    }
    this.#assignment = assignment;
    next.assign?.(assignment);
  }

  run(prompt: string, epoch: number): void {
    const { relieved, text = prompt } = this.#assignment ?? {};
    this.#active = relieved ? this.relief : this.first;
    // The prompt may be the whole task, for the first's sake.
    this.#active.run(relieved ? text : prompt, epoch);
  }

  halt(): void {
    this.#assignment = undefined;
    this.first.halt();
    this.relief.halt();
  }
}
