import { Trail } from "../../core/trail.js";
import { CARGOES, type Cargo } from "../format.js";
import { Calls } from "./calls.js";
import { type AgentTold, Requests } from "./requests.js";
import { Series } from "./series.js";
import { flatten, type Settings } from "./settings.js";
import { type Source, type Told, type ToldOf, toldIn } from "./source.js";

/** Something that happened, as a line of the timeline. */
export type Moment =
  | Exclude<Told, { type: "signals" | "policyRequest" | "policyReply" | "end" } | AgentTold>
  | { readonly type: "prompt"; readonly serial: number; readonly at: number; readonly prompt: string };
export type MomentOf<T extends Moment["type"]> = Extract<Moment, { type: T }>;

/** Seconds from the recording's start. */
export interface Span {
  readonly from: number;
  readonly until: number;
}

export const WHOLE: Span = { from: 0, until: Number.POSITIVE_INFINITY };
/** Days of a busy cell. The moments outside the span do not count. */
const MAX_MOMENT_CHARACTERS = 32e6;

/** All that a page says of a recording, apart from its pictures. Only `moments` grows with it, up to a limit. */
export class Digest {
  readonly settings: Settings;
  readonly moments: Moment[] = [];
  readonly calls = new Calls();
  readonly requests = new Requests();
  readonly series = {
    opening: new Series(),
    force: new Series(),
    speed: new Series(),
    latency: new Series(),
    altered: new Series(),
  };
  /** What the recorder left out. Unknown for a recording with no end. */
  dropped: readonly (readonly [Cargo, number])[] = [];
  /** The last task, its result if it has one, and the pointer at the end: of the whole recording, whatever the span. */
  task: ToldOf<"task"> | undefined;
  result: ToldOf<"result"> | undefined;
  pointer = 0;
  seconds = 0;
  /** The last workflow and its whole path, unless a planned task came after it. */
  workflow: (ToldOf<"graph"> & { readonly trail: Trail }) | undefined;
  /** The subgoal that was under way when the span began. */
  opening: ToldOf<"subgoal"> | undefined;
  #characters = 0;
  #prompt: string | undefined;

  static async read(source: Source, span: Span = WHOLE): Promise<Digest> {
    const digest = new Digest(source, span);
    for await (const told of toldIn(source)) {
      digest.#follow(told);
      // A gap that lasts into the span, or ends the file before it, belongs to it.
      const until = told.type === "gap" && told.kind !== "unreadable" ? (told.until ?? span.until) : told.at;
      if (until >= span.from && told.at <= span.until) digest.#take(told);
    }
    return digest;
  }

  private constructor(
    readonly source: Source,
    readonly span: Span,
  ) {
    this.settings = flatten(source.header.config);
  }

  all<T extends Moment["type"]>(type: T): MomentOf<T>[] {
    return this.moments.filter((moment): moment is MomentOf<T> => moment.type === type);
  }

  #follow(told: Told): void {
    this.seconds = Math.max(this.seconds, told.at);
    if (told.type === "task") {
      if (this.result?.outcome === "achieved" || told.instruction !== this.task?.instruction) this.pointer = 0;
      [this.task, this.result] = [told, undefined];
    } else if (told.type === "result") [this.result, this.pointer] = [told, told.pointer];
    else if (told.type === "verdict") this.pointer = told.ruling.pointer;
    else if (told.type === "subgoal") this.pointer = told.index;
    else if (told.type === "graph") this.workflow = { ...told, trail: new Trail(told.scopes) };
    else if (told.type === "node") this.workflow?.trail.hear(told);
    else if (told.type === "order" && told.order.order === "task") this.workflow = undefined;
    else if (told.type === "end")
      this.dropped = CARGOES.map((cargo) => [cargo, told.dropped[cargo]] as const).filter(([, count]) => count > 0);
    if (told.at < this.span.from && (told.type === "subgoal" || told.type === "result"))
      this.opening = told.type === "subgoal" ? told : undefined;
  }

  #take(told: Told): void {
    const { series } = this;
    const { at, serial } = told;
    if (told.type === "signals") {
      series.opening.add(at, told.openingMetres);
      series.force.add(at, told.forceNewtons);
      series.speed.add(at, told.speedMetresPerS);
      series.altered.add(at, told.alteredMetres);
    } else if (told.type === "policyRequest") {
      this.calls.ask(told);
      if (told.prompt !== this.#prompt) this.#keep({ type: "prompt", serial, at, prompt: told.prompt });
      this.#prompt = told.prompt;
    } else if (told.type === "policyReply") {
      this.calls.answer(told);
      series.latency.add(at, told.seconds);
    } else if (told.type === "agentRequest" || told.type === "agentReply" || told.type === "agentMove") {
      this.requests.hear(told);
    } else if (told.type === "node" && told.state === "finished") {
      if (told.route !== undefined || (told.output ?? "{}") !== "{}") this.#keep(told);
    } else if (told.type !== "end" && !(told.type === "task" && told.routine)) this.#keep(told);
  }

  #keep(moment: Moment): void {
    if (this.#characters > MAX_MOMENT_CHARACTERS) return;
    this.#characters += JSON.stringify(moment).length;
    const { serial, at } = moment;
    const message = "the recording has too many events to read at once; pawl report --from shows the later ones";
    const full = this.#characters > MAX_MOMENT_CHARACTERS;
    this.moments.push(full ? { type: "gap", kind: "tooLong", serial, at, message } : moment);
  }
}
