import { type Effect, formatEffect, isPlacement, ORIGIN, type Subgoal } from "../core/effects.js";
import type { Vec3 } from "../core/geometry.js";
import type { OrientedBox } from "../core/grounding.js";
import { type Assignment, type MoveOrder, Obstacle, type Skill } from "../core/skills.js";
import { bottomOf } from "./motions/routes.js";
import { arrive, OwnWork } from "./own-work.js";
import { Spotter, type SpotterParts } from "./spotter.js";

export interface GeometricParts extends SpotterParts {
  /** A place of the cell file: a box in which a thing is to lie, a drawer, or a region of a picture. */
  placeKind(name: string): "box" | "drawer" | "drawn" | undefined;
  /** For a target such as "next to the plate": the names in it, and where a thing goes, given their boxes. */
  beside(effect: Effect): Beside | undefined;
}

interface Beside {
  readonly anchors: readonly string[];
  spot(anchors: readonly OrientedBox[], held: OrientedBox): Vec3;
}

const USE_A_POLICY = "Use --skill policy or --skill steered.";

/** The box's floor, as something to set a thing down on. */
const floorOf = (box: OrientedBox): OrientedBox => ({
  centre: [box.centre[0], box.centre[1], bottomOf(box)],
  yaw: box.yaw,
  halfMetres: [box.halfMetres[0], box.halfMetres[1], 0],
});

/** Seen from above, with each as a disc as wide as it is long. */
const overlap = (a: OrientedBox, b: OrientedBox): boolean =>
  Math.hypot(a.centre[0] - b.centre[0], a.centre[1] - b.centre[1]) < a.halfMetres[1] + b.halfMetres[1];

/** Picks and places from the finder's boxes, with no policy. It tries each subgoal once, and then stands still. */
export class GeometricSkill implements Skill {
  readonly label = "none: geometric moves";
  readonly prompting = "subgoal";
  readonly failure = undefined;
  readonly startJoints: Skill["startJoints"];
  readonly #parts: GeometricParts;
  readonly #spotter: Spotter;
  readonly #work: OwnWork;
  #assignment: Assignment | undefined;
  #tried: { readonly effect: Effect; readonly epoch: number } | undefined;
  #held: OrientedBox | undefined;
  /** Found before the grasp, when the hand was not yet in the way. */
  #target: OrientedBox | undefined;

  constructor(parts: GeometricParts) {
    this.#parts = parts;
    this.#spotter = new Spotter(parts);
    this.#work = new OwnWork(parts.reflex);
    this.startJoints = parts.startJoints;
  }

  get state(): Skill["state"] {
    if (this.#tried === undefined) return "idle";
    return this.#spotter.looking ? "waiting" : "running";
  }

  get obstacle(): Obstacle | undefined {
    return this.#work.obstacle;
  }

  lacks(subgoals: readonly Subgoal[], judged: boolean): string | undefined {
    if (!judged)
      return `--skill geometric goes on only as far as the gate confirms, so it needs witnesses. ${USE_A_POLICY}`;
    const { motions } = this.#parts;
    const places = subgoals.some(({ effect }) => effect.target !== undefined);
    return (
      subgoals.map((_, index) => this.#lacks(subgoals, index)).find(Boolean) ??
      motions.misfit("hoverMetres", this.startJoints) ??
      (places ? motions.misfit("travelMetres", this.startJoints) : undefined)
    );
  }

  async warmUp(): Promise<void> {}

  assign(assignment: Assignment): void {
    this.#assignment = assignment;
  }

  run(_prompt: string, epoch: number): void {
    const assignment = this.#assignment;
    const tried = this.#tried;
    if (assignment === undefined || this.obstacle) return;
    const { effect } = assignment;
    // The pointer advances during a lift or a withdrawal, which is finished first.
    if (epoch === tried?.epoch && (effect === tried.effect || this.#work.busy)) return;
    this.#tried = { effect, epoch };
    this.#work.start(epoch, async (order) => {
      const closed = this.#parts.reflex.body()?.gripperCommand === "closed";
      // After a rollback, only recovery knows whether closed fingers may be opened.
      if (effect.kind === "held" && (tried === undefined || !closed)) await this.#grasp(assignment, order);
      else if (effect.target !== undefined && closed) await this.#place(effect, order);
    });
  }

  halt(): void {
    this.#tried = undefined;
    this.#target = undefined;
    this.#work.stop();
  }

  #lacks(subgoals: readonly Subgoal[], index: number): string | undefined {
    const { finder, placeKind, beside } = this.#parts;
    const { effect } = subgoals[index] as Subgoal;
    const { kind, subject, target = "" } = effect;
    if (kind === "held") return finder.lacks(subject);
    const cannot = (why: string) =>
      `--skill geometric cannot bring about ${formatEffect(effect)}: ${why}. ${USE_A_POLICY}`;
    if (!isPlacement(subgoals, index)) return cannot("it only picks and places");
    if (target === ORIGIN) return undefined;
    const anchors = beside(effect)?.anchors;
    if (anchors)
      return anchors.map((name) => (placeKind(name) === "box" ? undefined : finder.lacks(name))).find(Boolean);
    const place = placeKind(target);
    if (place === "drawer") return cannot("a drawer moves");
    if (place === "drawn") return cannot("a place that is drawn on a picture has no box");
    if (place === "box") return undefined;
    return kind === "at" ? cannot("it places only in, on or beside a thing") : finder.lacks(target);
  }

  async #grasp(assignment: Assignment, order: MoveOrder): Promise<void> {
    const { effect, next } = assignment;
    const box = await this.#spotter.subject(assignment, order);
    this.#held = box;
    const target = next?.subject === effect.subject && next.target ? await this.#locate(next, order) : undefined;
    this.#target = target;
    const others = await this.#spotter.neighbours(box, order);
    if (next && target && this.#parts.beside(next) && others.some((other) => overlap(target, other)))
      throw new Obstacle("cannotMove", `something else stands ${next.target}, where the ${effect.subject} is to go`);
    arrive(`grasp the ${effect.subject}`, await this.#parts.motions.grasp(box, order, others));
  }

  async #place(effect: Effect, order: MoveOrder): Promise<void> {
    const target = this.#target ?? (await this.#locate(effect, order));
    this.#target = undefined;
    const arrival = await this.#parts.motions.place(target, effect.kind === "in" ? "in" : "on", this.#held, order);
    arrive(`put the ${effect.subject} down`, arrival);
  }

  async #locate(effect: Effect, order: MoveOrder): Promise<OrientedBox> {
    const { kind, subject, target = "" } = effect;
    const beside = this.#parts.beside(effect);
    if (target === ORIGIN || beside) {
      const held = this.#held;
      if (held === undefined) throw new Obstacle("cannotLocate", `it is not known where the ${subject} was`);
      const anchors: OrientedBox[] = [];
      for (const name of beside?.anchors ?? []) anchors.push(await this.#spotter.target(name, order));
      return floorOf({ ...held, centre: beside?.spot(anchors, held) ?? held.centre });
    }
    const box = await this.#spotter.target(target, order);
    return kind !== "in" && this.#parts.placeKind(target) === "box" ? floorOf(box) : box;
  }
}
