import { type Effect, formatEffect } from "../../core/effects.js";
import type { Grounding, Search } from "../../core/grounding.js";
import { unbound } from "../../core/names.js";
import type { MoveOrder } from "../../core/skills.js";
import type { Inputs, Tool, ToolCall } from "../../core/workflow.js";
import type { Phase } from "../hand.js";
import { Doubt } from "../run.js";
import type { Gate, Intent } from "../workflow/tools/parts.js";
import type { GraphParts } from "./graph.js";
import type { Pass } from "./pass.js";
import { GATE_TOOLS, inCellsWords, requestIn } from "./specs.js";

/** Stands between one pass's tools and the arm, and supplies the gate's own. */
export class Steward implements Gate {
  /** The node that last handled something, if nothing has been verified since. */
  unverified: string | undefined;
  /** By thing that has had no verdict since, the node that last handled it. */
  unjudged = new Map<string, string>();
  /** The last placement that the graph asked about. */
  placement: Effect | undefined;
  /** By thing, the tries that came to nothing. */
  readonly #spent = new Map<string, { readonly tries: number; readonly why: string }>();
  /** The things whose last verdict was `failed`. */
  readonly #refuted = new Set<string>();
  /** What the fingers were doing when a node last failed. */
  #failedIn: Phase | undefined;
  /** The policy was cut off, and the graph has not taken the hand anywhere since. */
  #ranOut = false;

  constructor(
    private readonly on: GraphParts,
    private readonly pass: Pass,
  ) {}

  tools(): [string, Tool][] {
    const tool = (name: keyof typeof GATE_TOOLS, run: Tool["run"]): [string, Tool] => [
      name,
      { ...GATE_TOOLS[name], run },
    ];
    return [
      tool("gate.verify", (inputs, call) => this.#verify(inputs, call)),
      tool("gate.put_back", (_, call) => this.#own(call, () => this.#putBack(call))),
    ];
  }

  mayHold(): boolean {
    return this.on.hand.mayHold(this.on.pace.body());
  }

  saw(search: Search, grounding: Grounding): Promise<string | undefined> {
    return this.on.sightings.saw(search, grounding);
  }

  nodeFailed(): void {
    this.#failedIn = this.on.hand.phase;
  }

  ranOut(): void {
    this.#ranOut = true;
  }

  /** A thing with no name of its own is found again under another, so its tries and its debts go with it. */
  follows(before: string, now: string): void {
    this.unjudged.delete(before);
    const spent = this.#spent.get(before);
    if (spent === undefined) return;
    this.#spent.set(now, spent);
    if (this.#refuted.delete(before)) this.on.accounts.transfer(before, now);
  }

  drive<T>(intent: Intent, call: ToolCall, work: (order: MoveOrder) => Promise<T>): Promise<T> {
    return this.#own(call, async (order) => {
      const { parts, hand, graph, recovery, verifying, accounts } = this.on;
      const { kind, object, goal } = intent;
      const thing = object && (graph.nameOf(object) ?? object);
      if (thing && kind !== "place") {
        this.#checkRetries(thing);
        await verifying.learnNames({ kind: "held", subject: thing });
        parts.reflex.carry(parts.evidence.radiusOf(thing));
      }
      // Whatever has failed, the hand is not where the graph meant to let go.
      const astray = kind === "open" && (this.#failedIn === hand.phase || this.#ranOut);
      if ((astray || (call.recovering && (kind === "open" || kind === "turn"))) && this.mayHold())
        await recovery.moves.putBack(`${call.node} would drop what the fingers may hold`);
      if (kind !== "close") this.#ranOut = false;
      if (kind !== "move" && kind !== "open") this.unverified = call.node;
      if (thing && goal) {
        const effect = inCellsWords({ ...goal, subject: thing }, graph.nameOf);
        accounts.owe(effect);
        this.unjudged.delete(thing);
      } else if (thing) this.unjudged.set(thing, call.node);
      return work(order).catch((error) => {
        // A script may catch it and go on, and then no node fails.
        if (!order.signal?.aborted) this.nodeFailed();
        throw error;
      });
    });
  }

  /** However the work ends, the arm is braked before another tool can have it. */
  #own<T>(call: ToolCall, work: (order: MoveOrder) => Promise<T>): Promise<T> {
    return this.pass.lend(call, async (order) => {
      try {
        return await this.on.pace.within(call.signal, () => work(order));
      } catch (error) {
        await this.on.brake();
        throw error;
      }
    });
  }

  #checkRetries(thing: string): void {
    const { retries, intervene } = this.on.parts.settings.recovery;
    const { tries = 0, why } = this.#spent.get(thing) ?? {};
    if (tries <= retries || intervene === "never") return;
    const text = `The ${unbound(thing)} needs a person: ${why}, and no retry is left (recovery.retries is ${retries}).`;
    throw new Doubt("retriesSpent", text, "Check the cell before it goes on.");
  }

  async #verify(inputs: Inputs, call: ToolCall): Promise<Inputs> {
    const { parts, graph, accounts, verifying, trail } = this.on;
    const request = requestIn(inputs);
    const effect = inCellsWords(request.effect, graph.nameOf);
    return this.#own(call, async () => {
      const earned = accounts.indexOf(effect) !== undefined;
      const { verdict, why } = await verifying.verify({ ...request, effect });
      const text = formatEffect(effect);
      if (verdict === "achieved" && !earned) trail.makeGood();
      if (verdict === "achieved" || !request.optional) {
        if (this.unverified) this.#count(effect, verdict === "achieved" ? undefined : `${text} is ${verdict}`);
        if (verdict === "failed") this.#refuted.add(effect.subject);
        else this.#refuted.delete(effect.subject);
        this.unverified = undefined;
        this.unjudged.delete(effect.subject);
      }
      if (effect.target !== undefined) this.placement = effect;
      if (verdict === "failed" && !request.optional && parts.settings.recovery.intervene === "stop")
        throw new Doubt(
          "failedVerdict",
          `${text} failed, and --intervene is stop.`,
          "Check the cell before it goes on.",
        );
      return { verdict, effect: text, why, count: accounts.count };
    });
  }

  #count({ kind, subject }: Effect, why: string | undefined): void {
    if (why !== undefined) this.#spent.set(subject, { tries: (this.#spent.get(subject)?.tries ?? 0) + 1, why });
    else if (kind !== "held") this.#spent.delete(subject);
  }

  async #putBack({ node }: ToolCall): Promise<Inputs> {
    return { status: (await emptyHand(this.on, `${node} asks for it`)) ? "put_back" : "empty" };
  }
}

/** Leaves the fingers open and clear of the table, and gives whether they had anything to put back. */
export async function emptyHand({ pace, hand, recovery: { moves } }: GraphParts, why: string): Promise<boolean> {
  await moves.settle();
  const held = hand.mayHold(pace.body());
  if (held) await moves.putBack(why);
  if (pace.body().gripperCommand === "closed") await moves.open();
  await moves.liftClear();
  return held;
}
