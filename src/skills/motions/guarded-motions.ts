import { type Clock, sleep } from "../../core/clock.js";
import { distance, norm, type Pose, scale, turnBetween } from "../../core/geometry.js";
import { type OrientedBox, topOf } from "../../core/grounding.js";
import type { Arrival, Motions, Tolerance } from "../../core/motions.js";
import { type Body, type Reflex, type Trigger, WIDE_OPEN_SHARE } from "../../core/reflex.js";
import type { MoveOrder } from "../../core/skills.js";
import { type Moves, widestGap } from "../moves.js";
import { outOfReach, type Reach } from "./reach.js";
import { approachRoute, atHeight, graspRoutes, isWellPlaced, placeRoute, type RouteSettings } from "./routes.js";

export interface MotionSettings extends RouteSettings {
  readonly settleRadians: number;
  readonly settleSeconds: number;
  readonly emptyBelowMetres: number;
}

type Step = () => Promise<Arrival>;

const REACHED: Arrival = { status: "reached" };
const TICK_SECONDS = 0.02;
const DEFAULT_RADIANS = 0.01;
const TURNED_RADIANS = 0.05;
/** Contact this near to where a thing is set down means that it has touched down. */
const TOUCH_DOWN_METRES = 0.015;
const REMEMBERED_RELEASES = 8;
/** Of the start pose's distance from the base. */
const RADIUS_SHARES = [1, 0.75, 1.25, 0.5, 1.5];
const NO_BODY = "no joint sample has arrived yet";
const HEIGHTS = "Move the thing, or set this cell's heights under steering";

const refused = (why: string): Arrival => ({ status: "refused", why });
const stoppingOn = (order: MoveOrder, ...triggers: Trigger[]): MoveOrder => ({
  ...order,
  stopOn: [...(order.stopOn ?? []), ...triggers],
});

/** Gives the first step's failure, or reaches the end. */
async function inTurn(...steps: Step[]): Promise<Arrival> {
  for (const step of steps) {
    const arrival = await step();
    if (arrival.status !== "reached") return arrival;
  }
  return REACHED;
}

/** Checks a whole move, and only then sends it through the reflex, one straight piece at a time. */
export class GuardedMotions implements Motions {
  #graspHeight: number | undefined;
  #released: OrientedBox[] = [];

  constructor(
    private readonly clock: Clock,
    private readonly reflex: Reflex,
    private readonly moves: Moves,
    private readonly reach: Reach,
    private readonly settings: MotionSettings,
  ) {
    // A policy may have closed the fingers, and where it did says how far the thing hangs below them.
    reflex.onEvent((event) => {
      if (event.type === "trigger" && event.trigger === "closed") this.#graspHeight = reflex.body()?.tool.position[2];
    });
  }

  solve(pose: Pose): readonly number[] | undefined {
    const body = this.reflex.body();
    return body && this.reach.solve(pose, body.joints);
  }

  problem(route: readonly (readonly number[])[]): string | undefined {
    let from = this.reflex.body()?.joints;
    if (from === undefined) return NO_BODY;
    for (const to of route) {
      const problem = this.reach.jointProblem(from, to);
      if (problem) return problem;
      from = to;
    }
    return undefined;
  }

  /** Where things will lie is not known yet, so one spot that the hand can reach at that height is enough. */
  misfit(height: "hoverMetres" | "travelMetres", from = this.#body.joints): string | undefined {
    const { position, rotation } = this.reflex.toolAt(from);
    const z = this.settings.tableHeightMetres + this.settings[height];
    const routes = RADIUS_SHARES.map((share) => [atHeight({ position: scale(position, share), rotation }, z)]);
    const { problem } = this.#firstOpen(from, routes);
    return problem && `steering.${height} is ${this.settings[height]} m above the table, but ${problem}. Lower it.`;
  }

  toPose(pose: Pose, order: MoveOrder, tolerance?: Tolerance): Promise<Arrival> {
    return this.#from(order, async () => {
      const joints = this.solve(pose);
      return joints ? this.toJoints(joints, order, tolerance) : refused(outOfReach(pose));
    });
  }

  toJoints(joints: readonly number[], order: MoveOrder, tolerance: Tolerance = {}): Promise<Arrival> {
    const { radians = DEFAULT_RADIANS, seconds = this.settings.settleSeconds } = tolerance;
    return this.#from(order, async (body) => {
      const problem = this.reach.jointProblem(body.joints, joints);
      if (problem) return refused(problem);
      const late = `the arm did not settle to ${radians} rad`;
      return this.#send(order, late, () => this.moves.toJoints(joints, order, { radians, seconds }));
    });
  }

  line(pose: Pose, order: MoveOrder): Promise<Arrival> {
    return this.#from(order, async ({ joints }) => {
      const problem = this.reach.lineProblem(joints, [pose]);
      return problem ? refused(problem) : this.#straight(pose, order);
    });
  }

  approach(box: OrientedBox, order: MoveOrder): Promise<Arrival> {
    return this.#from(order, async ({ tool, joints }) => {
      if (isWellPlaced(tool, box, this.settings)) return { status: "skipped" };
      const route = approachRoute(tool, box, this.settings);
      const problem = this.reach.lineProblem(joints, route);
      if (problem) return refused(`${problem}. ${HEIGHTS}`);
      return inTurn(...this.#along(route, order), () => this.#settle(route.at(-1) as Pose, order));
    });
  }

  grasp(box: OrientedBox, order: MoveOrder, others: readonly OrientedBox[] = []): Promise<Arrival> {
    const { settings, moves } = this;
    return this.#from(order, async (body) => {
      if (this.#mayHold(body)) return refused("the fingers may hold something. Put it down first");
      const { route, problem } = this.#firstOpen(body.joints, graspRoutes(body.tool, box, others, settings));
      if (route === undefined) {
        const [width, gap] = [2 * box.halfMetres[0], settings.maxOpeningMetres].map((metres) => metres.toFixed(3));
        return refused(problem ? `${problem}. ${HEIGHTS}` : `it is ${width} m wide, and the fingers open to ${gap} m`);
      }
      const [down, over] = [route.at(-1) as Pose, route.slice(0, -1)];
      return inTurn(
        ...this.#along(over, order),
        () => this.#open(order),
        () => this.#straight(down, stoppingOn(order, "contact")),
        () => this.#send(order, "the fingers do not come to rest", () => moves.close(order)),
        () => this.#straight(atHeight(down, topOf(box) + settings.clearanceMetres), order),
      );
    });
  }

  place(
    target: OrientedBox,
    relation: "in" | "on",
    held: OrientedBox | undefined,
    order: MoveOrder,
    taken: readonly OrientedBox[] = this.#released,
  ): Promise<Arrival> {
    const { settings } = this;
    return this.#from(order, async ({ tool, joints }) => {
      const load = { box: held, graspHeight: this.#graspHeight };
      const { route, rests } = placeRoute(tool, target, relation, load, taken, settings);
      const [down, over] = [route.at(-1) as Pose, route.slice(0, -1)];
      const away = atHeight(
        down,
        Math.min(down.position[2] + settings.clearanceMetres, (over.at(-1) as Pose).position[2]),
      );
      const problem = this.reach.lineProblem(joints, route);
      if (problem) return refused(`${problem}. ${HEIGHTS}`);
      return inTurn(
        ...this.#along(over, order),
        () => this.#setDown(down, order),
        () => {
          if (relation === "in" && this.#mayHold(this.#body))
            this.#released = [...this.#released, rests].slice(-REMEMBERED_RELEASES);
          return this.#open(order);
        },
        () => this.#straight(away, order),
      );
    });
  }

  get #body(): Body {
    return this.reflex.body() as Body;
  }

  /** After a restart the reflex has sent no command, and only the opening shows a grasp. */
  #mayHold({ gripperCommand, grip, openingMetres }: Body): boolean {
    if (gripperCommand === "closed") return grip !== "empty";
    const { emptyBelowMetres, maxOpeningMetres } = this.settings;
    const gap = openingMetres ?? maxOpeningMetres;
    return grip !== "moving" && gap > emptyBelowMetres && gap < WIDE_OPEN_SHARE * maxOpeningMetres;
  }

  #firstOpen(joints: readonly number[], routes: readonly Pose[][]): { route?: Pose[]; problem?: string | undefined } {
    let problem: string | undefined;
    for (const route of routes) {
      const found = this.reach.lineProblem(joints, route);
      if (found === undefined) return { route };
      problem ??= found;
    }
    return { problem };
  }

  #interruption({ signal }: MoveOrder): Arrival | undefined {
    const stop = this.reflex.stop();
    if (stop) return { status: "blocked", why: `a stop is latched (${stop.code})` };
    return signal?.aborted ? { status: "aborted", why: "the move was called off" } : undefined;
  }

  /** A move is planned from an arm at rest, which may first have to finish braking. */
  async #from(order: MoveOrder, move: (body: Body) => Promise<Arrival>): Promise<Arrival> {
    if (this.reflex.body() === undefined) return refused(NO_BODY);
    const still = await this.#until(order, this.settings.settleSeconds, ({ atRest }) => atRest);
    return this.#interruption(order) ?? (still ? move(this.#body) : refused("something else is moving the arm"));
  }

  async #until(order: MoveOrder, seconds: number, test: (body: Body) => boolean): Promise<boolean> {
    const deadline = this.clock.now() + seconds;
    while (!test(this.#body)) {
      if (this.clock.now() >= deadline || this.#interruption(order)) return false;
      await sleep(this.clock, TICK_SECONDS);
    }
    return true;
  }

  /** Turns a move's yes or no into what became of it. */
  async #send(order: MoveOrder, late: string, move: () => Promise<boolean>): Promise<Arrival> {
    let hindrance: string | undefined;
    const unsubscribe = this.reflex.onEvent((event) => {
      if (event.type === "fault") hindrance ??= `the guard held the arm (${event.fault.code})`;
      else if (order.stopOn?.includes(event.trigger)) hindrance ??= `the move was stopped by ${event.trigger}`;
    });
    const arrived = this.#interruption(order) === undefined && (await move());
    unsubscribe();
    if (arrived) return REACHED;
    return (
      this.#interruption(order) ??
      (hindrance ? { status: "blocked", why: hindrance } : { status: "timeout", why: late })
    );
  }

  #straight(pose: Pose, order: MoveOrder): Promise<Arrival> {
    const turned = (): boolean => norm(turnBetween(this.#body.tool.rotation, pose.rotation)) < TURNED_RADIANS;
    return this.#send(order, "the hand did not arrive", async () => {
      return (await this.moves.toPose(pose, order)) && this.#until(order, this.settings.settleSeconds, turned);
    });
  }

  /** A first lift is not stopped by contact, which the weight of a heavy thing also fires. */
  #along(route: readonly Pose[], order: MoveOrder): Step[] {
    return route.map(
      (pose, i) => () => this.#straight(pose, i < route.length - 1 ? order : stoppingOn(order, "contact")),
    );
  }

  /** The error is measured in joints even where a Cartesian controller chooses them: by how far they have yet to turn. */
  #settle(pose: Pose, order: MoveOrder): Promise<Arrival> {
    const { settleRadians, settleSeconds } = this.settings;
    const settled = ({ joints, atRest }: Body): boolean => {
      const goal = this.reach.solve(pose, joints);
      return atRest && goal !== undefined && widestGap(goal, joints) < settleRadians;
    };
    const late = `the arm did not settle to ${settleRadians} rad. For a compliant arm, raise steering.settleRadians`;
    return this.#send(order, late, () => this.#until(order, settleSeconds, settled));
  }

  async #setDown(pose: Pose, order: MoveOrder): Promise<Arrival> {
    const arrival = await this.#straight(pose, stoppingOn(order, "contact"));
    const near = distance(this.#body.tool.position, pose.position) < TOUCH_DOWN_METRES;
    return arrival.status === "blocked" && near && !this.#interruption(order) ? REACHED : arrival;
  }

  async #open(order: MoveOrder): Promise<Arrival> {
    const { grip, openingMetres = 0 } = this.#body;
    if (grip === "open" && openingMetres > WIDE_OPEN_SHARE * this.settings.maxOpeningMetres) return REACHED;
    return this.#send(order, "the fingers do not open", () => this.moves.open(order));
  }
}
