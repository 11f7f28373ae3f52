import { type Effect, isPlacement, ORIGIN, type Subgoal } from "../../core/effects.js";
import { Refusal } from "../../core/errors.js";
import { MAX_SUBGOALS } from "../../core/reflex.js";
import { BUILT_IN, fill, type Template } from "./library.js";
import { RELATION, refuse, same } from "./names.js";
import { heldAfter, holds, standing } from "./state.js";

const APPLIANCE = /\b(?:stove|burner|hob|oven|microwave|toaster|kettle|blender|machine|lamp|light|fan|tap|faucet)$/i;

function checkLength(subgoals: number): void {
  if (subgoals <= MAX_SUBGOALS) return;
  throw new Refusal(
    "taskTooLong",
    `The task has ${subgoals} subgoals; split it into tasks of at most ${MAX_SUBGOALS}.`,
  );
}

function only(word: string, candidates: readonly (string | undefined)[]): string {
  const [first, ...rest] = candidates.filter((name) => name !== undefined);
  if (first === undefined) refuse(`"${word}" comes before anything is named that it could mean.`);
  const other = rest.find((name) => !same(name, first));
  return other === undefined ? first : refuse(`"${word}" may mean the ${first} or the ${other}; name it.`);
}

/** The plan so far: what the hand holds from clause to clause, and what "it" can mean. */
export class Draft {
  readonly #subgoals: Subgoal[] = [];
  /** Where each clause since the last count began. */
  #starts: number[] = [];

  get held(): string | undefined {
    return heldAfter(this.#subgoals);
  }

  get #effects(): Effect[] {
    return this.#subgoals.map(({ effect }) => effect);
  }

  beginClause(): void {
    this.#starts.push(this.#subgoals.length);
  }

  finish(): Subgoal[] {
    checkLength(this.#subgoals.length);
    return this.#subgoals;
  }

  pick(object: string, template: Template = BUILT_IN.pick_up, source?: string): void {
    if (!same(this.held, object)) this.alone(fill(template, object, source));
  }

  /** Picks the thing up first, if need be. */
  place(subgoal: (object: string) => Subgoal, name: string): void {
    const { kind, subject, target } = subgoal(name).effect;
    if (same(subject, target)) refuse(`The ${subject} cannot go ${kind} itself.`);
    if (target === ORIGIN && !same(this.held, subject)) refuse(`It is not said where the ${subject} goes back to.`);
    this.pick(subject);
    this.#subgoals.push(subgoal(same(this.held, name) ? (this.held ?? name) : name));
  }

  /** A subgoal that starts with an empty hand. */
  alone(subgoal: Subgoal): void {
    const { kind, subject, target } = subgoal.effect;
    if (this.held !== undefined) refuse(`The hand still holds the ${this.held} when it is to ${subgoal.text}.`);
    if (same(subject, target)) refuse(`The ${subject} cannot go ${kind} itself.`);
    this.#subgoals.push(subgoal);
  }

  /** A count covers the one run of clauses before it that can be done again. */
  repeat(times: number): void {
    const all = this.#subgoals;
    const starts = [...new Set(this.#starts)].filter((start) => start < all.length);
    this.#starts = [];
    if (times === 1) return;
    // The search below grows with the cube of the plan's length.
    checkLength(all.length);
    const [start, other] = starts.filter((from) => {
      const round = all.slice(from);
      const idle = (subgoal: Subgoal, i: number): boolean =>
        !isPlacement(round, i)
          ? holds([...all, ...round.slice(0, i)], subgoal.effect)
          : subgoal.effect.target !== ORIGIN && holds([...all, ...round.slice(0, i - 1)], subgoal.effect);
      return this.held === undefined && !isPlacement(all, from) && !round.some(idle);
    });
    if (start === undefined)
      refuse(`That cannot be done ${times} times unless it is undone in between, as in "pick up X and put it back".`);
    if (other !== undefined) refuse(`It is not clear how much is to be done ${times} times.`);
    const round = all.slice(start);
    checkLength(start + round.length * times);
    for (let done = 1; done < times; done += 1) all.push(...round);
  }

  /** "it", as the thing that is moved. */
  itMoved(): string {
    const last = this.#effects.at(-1);
    return only("it", [last?.kind === "until" ? undefined : last?.subject]);
  }

  /** "it", as where `object` goes. */
  itReceiving(kind: Effect["kind"], object: string): string {
    const others = this.#effects.filter(({ subject }) => !same(subject, object));
    const last = others.at(-1);
    if (last?.target === undefined) return only("it", [last?.kind === "until" ? undefined : last?.subject]);
    const beside = RELATION.exec(last.target)?.[2]?.replace(/^the /i, "");
    if (beside !== undefined) return only("it", [last.subject, beside]);
    const readied = standing(this.#subgoals).findLast((each) => each.kind === "open" || each.kind === "turned_on");
    if (kind === "in" && last.kind === "in" && same(last.target, readied?.subject)) return last.target;
    return only("it", [last.subject, readied?.subject]);
  }

  /** "it", as what is opened, closed or switched. */
  itWorked(kind: Effect["kind"]): string {
    const last = this.#effects.at(-1);
    if (last?.target === undefined) return this.itMoved();
    const undone = kind === "closed" ? "open" : kind === "turned_off" ? "turned_on" : undefined;
    const earlier = standing(this.#subgoals).findLast((each) => each.kind === undone)?.subject;
    if (last.target === ORIGIN) return only("it", [earlier ?? last.subject]);
    if (kind === "closed" && last.kind === "in") return only("it", [last.target, earlier]);
    const named = [last.subject, last.target];
    if (earlier !== undefined && named.some((name) => same(name, earlier))) return earlier;
    const switched = kind.startsWith("turned") ? named.filter((name) => APPLIANCE.test(name)) : [];
    return only("it", [...(switched.length > 0 ? switched : named), earlier]);
  }

  /** "inside" and "out", with no name after them. */
  container(word: string): string {
    const open = standing(this.#subgoals).filter(({ kind }) => kind === "open");
    const filled = this.#effects.findLast(({ kind }) => kind === "in")?.target;
    return only(word, open.length > 0 ? open.map(({ subject }) => subject) : [filled]);
  }
}
