import { type Clock, sleep } from "../core/clock.js";
import type { Finder, Grounding, OrientedBox } from "../core/grounding.js";
import type { Motions } from "../core/motions.js";
import type { Reflex } from "../core/reflex.js";
import { type Assignment, type MoveOrder, Obstacle } from "../core/skills.js";

export interface SpotterParts {
  readonly clock: Clock;
  readonly reflex: Reflex;
  readonly finder: Finder;
  readonly motions: Motions;
  /** Where the arm is out of the cameras' way. */
  readonly startJoints: readonly number[] | undefined;
  /** How long it goes on looking for what may yet come into view. */
  readonly patienceSeconds: number;
}

type Unfound = Exclude<Grounding, { answer: "found" }>;

const LOOK_AGAIN_SECONDS = 0.3;

const isUnfound = (result: OrientedBox | Unfound): result is Unfound => "answer" in result;

/** Asks the finder until it has an answer to act on. Anything but a box is thrown as an `Obstacle`. */
export class Spotter {
  /** The arm stands still for a look, which says nothing of a skill's progress. */
  looking = false;

  constructor(private readonly parts: SpotterParts) {}

  /** What the subgoal is to pick up. Of several that fit, one that is not yet where it is to go. */
  subject({ effect: { subject: name }, next }: Assignment, order: MoveOrder): Promise<OrientedBox> {
    const { finder } = this.parts;
    return this.#persist(name, order, async (notBefore) => {
      const any = await finder.find({ name, notBefore }, order.signal);
      if (any.answer !== "found") return any;
      if (any.others.length === 0 || next?.target === undefined) return any.thing.box;
      const loose = await finder.find({ name, outside: [next.target], notBefore }, order.signal);
      return (loose.answer === "found" ? loose : any).thing.box;
    });
  }

  target(name: string, order: MoveOrder): Promise<OrientedBox> {
    return this.#persist(name, order, (notBefore) => this.parts.finder.target(name, notBefore, order.signal));
  }

  /** Whatever else is seen on the table, as a help in turning the hand. */
  async neighbours(of: OrientedBox, { signal }: MoveOrder): Promise<OrientedBox[]> {
    const all = await this.#look((notBefore) => this.parts.finder.find({ notBefore }, signal));
    const apart = ({ centre: [x, y] }: OrientedBox) =>
      Math.hypot(x - of.centre[0], y - of.centre[1]) > of.halfMetres[0];
    return all.answer === "found" ? [all.thing, ...all.others].map(({ box }) => box).filter(apart) : [];
  }

  async #look<T>(ask: (notBefore: number) => Promise<T>): Promise<T> {
    this.looking = true;
    try {
      return await ask(this.parts.clock.now());
    } finally {
      this.looking = false;
    }
  }

  async #persist(
    name: string,
    order: MoveOrder,
    ask: (notBefore: number) => Promise<OrientedBox | Unfound>,
  ): Promise<OrientedBox> {
    const { clock, reflex, motions, startJoints, patienceSeconds } = this.parts;
    const deadline = clock.now() + patienceSeconds;
    for (let steppedAside = false; ; ) {
      const result = await this.#look(ask);
      order.signal?.throwIfAborted();
      if (!isUnfound(result)) return result;
      const code = result.answer === "error" ? result.code : "none";
      if (!["none", "blind", "hidden"].includes(code) || clock.now() >= deadline) throw obstacleOf(name, result);
      const emptyHanded = reflex.body()?.gripperCommand === "open";
      if (code === "hidden" && startJoints && emptyHanded && !steppedAside) {
        steppedAside = true;
        await motions.toJoints(startJoints, { ...order, stopOn: ["contact"] });
      }
      await this.#look(() => sleep(clock, LOOK_AGAIN_SECONDS));
    }
  }
}

function obstacleOf(name: string, result: Unfound): Obstacle {
  const why = result.why.replace(/\.$/, "");
  return result.answer === "none"
    ? new Obstacle("notFound", `the ${name} is not there (${why})`)
    : new Obstacle("cannotLocate", `the ${name} cannot be located (${result.code}: ${why})`);
}
