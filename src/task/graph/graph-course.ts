import { FaultError } from "../../core/faults.js";
import type { WorkflowNews } from "../../core/workflow.js";
import { Doubt, Ending, type Task } from "../run.js";
import { Accounts } from "./accounts.js";
import type { CourseParts, GraphParts, WorkflowResult } from "./graph.js";
import { Pass } from "./pass.js";
import { reckon, type Shortfall } from "./reckoning.js";
import { Sightings } from "./sightings.js";
import { emptyHand, Steward } from "./steward.js";
import { Trail } from "./trail.js";
import { Verifying } from "./verifying.js";

const NEXT_STEP = "Check the cell before it goes on.";
const HOLDING = "The fingers stay closed, and may hold something.";

/** A task whose steps a workflow chooses. The graph says where to go next, and only the gate what is done. */
export class GraphCourse {
  readonly accounts: Accounts;
  readonly #on: GraphParts;
  readonly #unsubscribe: () => void;
  #current: { readonly pass: Pass; readonly steward: Steward } | undefined;
  #passes = 0;
  #firstJoints: readonly number[] | undefined;

  /** @param task its subgoals are from before a restart, and have to be seen again. */
  constructor(course: CourseParts, task: Task) {
    const { parts, pace, hand, judge, recovery, graph } = course;
    const changed = (): void =>
      parts.onPlan?.({ instruction: task.instruction, subgoals: accounts.subgoals, routine: true });
    const owed = task.subgoals.map(({ effect }) => effect);
    const accounts: Accounts = new Accounts(hand, judge, owed, changed);
    this.accounts = accounts;
    this.#on = {
      ...course,
      accounts,
      verifying: new Verifying(parts, pace, hand, judge, recovery, accounts),
      sightings: new Sightings(parts, graph, (before, now) => this.#current?.steward.follows(before, now)),
      trail: new Trail(),
    };
    this.#unsubscribe = parts.reflex.onEvent((event) => {
      if (event.type === "fault" && event.fault.response === "stop") this.#current?.pass.abandon(event.fault);
    });
  }

  result(): WorkflowResult {
    const { graph, trail, hand, pace } = this.#on;
    const holding = hand.mayHold(pace.body());
    return { name: graph.workflow.name, path: trail.path, count: this.accounts.count, holding };
  }

  /** Moves nothing. */
  close(): void {
    this.#current?.pass.abandon({ code: "cancelled", message: "The task was given up." });
    this.#unsubscribe();
  }

  /**
   * Goes on with a paused pass, or else runs the graph from its start. Returns if the task is achieved.
   * @param begin checks the fingers, and gives the policy its start pose.
   */
  async play(begin: () => Promise<void>): Promise<void> {
    const { pace, hand, recovery } = this.#on;
    try {
      let current = this.#current;
      if (current?.pass.abandoned === false) {
        pace.startBudget();
        await recovery.moves.settle();
        hand.catchUp(pace.body());
      } else current = await this.#start(begin);
      await this.#conclude(await current.pass.attend(), current.steward);
    } catch (error) {
      const ending = error instanceof FaultError ? new Ending("stopped", error.code, error.message) : error;
      if (!(ending instanceof Ending)) throw error;
      this.#current?.pass.abandon(ending);
      throw this.#withGrip(ending);
    }
  }

  async #start(begin: () => Promise<void>): Promise<{ pass: Pass; steward: Steward }> {
    const on = this.#on;
    const { parts, pace, hand, judge, graph, trail } = on;
    const pass = new Pass(parts, pace, judge);
    const steward = new Steward(on, pass);
    const { tools, turns } = graph.open(steward);
    if (graph.prompt !== undefined && turns) await pace.during(turns.warmUp(graph.prompt));
    pace.startBudget();
    if (this.#passes > 0) {
      hand.catchUp(pace.body());
      await emptyHand(on, "the workflow starts again");
      await this.#lookAtGrasps();
    }
    await begin();
    await this.#toFirstPose();
    for (const { effect } of [...graph.goal, ...graph.stated]) await on.verifying.learnNames(effect);

    steward.unverified = this.#current?.steward.unverified;
    steward.unjudged = new Map(this.#current?.steward.unjudged);
    steward.placement = this.#current?.steward.placement;
    trail.makeGood();
    this.#passes += 1;
    this.#current = { pass, steward };
    const watched = [...tools, ...steward.tools()].map(([name, tool]) => [name, trail.watch(name, tool)] as const);
    pass.start(graph, new Map(watched), (news: WorkflowNews) => {
      trail.hear(news);
      if (news.type === "node" && news.state === "failed") steward.nodeFailed();
      graph.tell(news);
    });
    return this.#current;
  }

  /** A policy with no start pose was set off from where the arm stood, and not from wherever a stop has left it. */
  async #toFirstPose(): Promise<void> {
    const { parts, pace, graph, recovery } = this.#on;
    if (graph.prompt === undefined || parts.skill.startJoints) return;
    if (this.#firstJoints === undefined) this.#firstJoints = [...pace.body().joints];
    else if (!(await recovery.moves.toStart(this.#firstJoints)))
      throw new Doubt("startPose", "The arm cannot get back to where the workflow began.", NEXT_STEP, "cell");
  }

  /** The fingers are open, so the gate must not count a grasp still. */
  async #lookAtGrasps(): Promise<void> {
    const { judge, hand } = this.#on;
    for (const [index, { kind }] of this.accounts.standing())
      if (kind === "held") await judge.answer({ index, act: hand.phase });
  }

  async #conclude(failure: Ending | undefined, steward: Steward): Promise<void> {
    const { graph, trail, pace } = this.#on;
    if (failure?.outcome === "stopped") throw failure;
    pace.check();
    // A failed run is looked over too, so that its count is of what is so now.
    const shortfalls = await reckon(this.#on, steward.placement, failure === undefined).catch((error) => {
      throw error instanceof Doubt ? (failure ?? error) : error;
    });
    if (failure) throw failure;
    const refuted = shortfalls.find(({ verdict }) => verdict === "failed");
    if (refuted) throw new Doubt("refuted", despite(refuted, "is refuted"), NEXT_STEP);
    if (shortfalls[0]) throw new Ending("unverified", "unconfirmed", despite(shortfalls[0], "is not confirmed"));
    // With a task, its effects are what counts, and they have just been seen.
    if (graph.goal.length > 0) return;
    const { lapse } = trail;
    if (lapse) {
      const why = `The graph reached success, but ${lapse.message}, and nothing was earned after that.`;
      throw new Ending("unverified", lapse.code, why);
    }
    const [[thing, node = steward.unverified] = []] = steward.unjudged;
    if (node !== undefined) {
      const why = `The graph reached success, but verified nothing ${thing ? `of the ${thing} ` : ""}after ${node}.`;
      throw new Ending(
        "unverified",
        "nothingVerified",
        `${why} Add a gate.verify node, or give a task with --workflow.`,
      );
    }
  }

  /** A person is asked about the fingers or the cell, since the graph has gone past any one subgoal. */
  #withGrip(ending: Ending): Ending {
    const { hand, pace } = this.#on;
    const holding = hand.mayHold(pace.body());
    const said = (text: string): string => (holding ? `${text} ${HOLDING}` : text);
    if (!(ending instanceof Doubt)) return new Ending(ending.outcome, ending.code, said(ending.message));
    const topic = holding || ending.topic === "fingers" ? "fingers" : "cell";
    return new Doubt(ending.code, said(ending.why), ending.message.slice(ending.why.length + 1), topic);
  }
}

const despite = ({ effect, why }: Shortfall, is: string): string =>
  `The graph reached success, but ${effect} ${is}: ${why.replace(/\.$/, "")}.`;
