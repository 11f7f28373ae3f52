import { join } from "node:path";
import { Refusal } from "../../core/errors.js";
import type { Task } from "../../task/run.js";
import { Halt, type Station, type TrialResult, type Turn } from "../../trials/night.js";
import type { Config } from "../config/schema.js";
import { refuseKeptStop } from "../kept-stop.js";
import { Session } from "../session.js";
import type { Entrant, Entrants } from "./entrants.js";
import type { EvalPlan } from "./eval-file.js";
import { checkTask, doubtOfStart, goToStart, runReverse, runTrial } from "./trial-run.js";
import { runUserCommand } from "./user-command.js";

export interface StationParts extends Entrants {
  readonly plan: EvalPlan;
  /** Where a daemon's journal may be. */
  readonly out: string;
  /** The report's folder, and each policy's. */
  readonly root: string;
  readonly folders: readonly string[];
  /** Resolves with whether the person has reset the cell; false once they cannot be heard. */
  readonly askPerson: (signal: AbortSignal) => Promise<boolean>;
}

/** A cell that stays open for all its trials. The embedded cell, if it has no other reset, is laid out anew for each. */
export class CellStation implements Station {
  readonly #parts: StationParts;
  readonly #renews: boolean;
  readonly #interrupted = new AbortController();
  #session: Session | undefined;
  #started = false;
  #tasks: { readonly own: Task; readonly reverse: Task | undefined } | undefined;

  constructor(parts: StationParts) {
    const { task, command, person } = parts.plan.reset;
    this.#parts = parts;
    this.#renews = !(task ?? command ?? person);
  }

  /** Until then nothing has moved. */
  get hasBegun(): boolean {
    return this.#tasks !== undefined;
  }

  /** Brakes at once, and latches. The turn then throws a `Halt`. */
  interrupt(signal: string): void {
    this.#interrupted.abort(new Halt("interrupted", `Pawl was told to stop: ${signal}.`));
    const session = this.#session;
    this.latch(signal);
    if (session && !this.#started && !session.simulator) void session.cell.close();
  }

  /** So that a servo arm neither parks nor goes limp when the cell is closed. */
  latch(why: string): void {
    this.#session?.cell.reflex.raise("interrupted", why);
  }

  async play(turn: Turn, keep: (result: TrialResult) => void): Promise<string | undefined> {
    const { config } = this.#parts.policies[turn.policy] as Entrant;
    this.#interrupted.signal.throwIfAborted();
    if (this.#renews) await this.close();
    const session = this.#session ?? (await this.#open(config, turn.round));
    try {
      const failure = this.#renews ? undefined : await this.#reset(session, turn);
      return failure ?? (await this.#trial(session, turn, keep));
    } catch (error) {
      // Whatever went wrong under a stop, the stop is the cause.
      this.#haltIfStopped(session);
      throw error;
    }
  }

  /** A servo arm parks here, unless a stop is latched. */
  async close(): Promise<void> {
    const session = this.#session;
    this.#session = undefined;
    this.#started = false;
    await session?.close();
  }

  async #open(config: Config, round: number): Promise<Session> {
    const seed = config.embedded.seed + (this.#renews ? round - 1 : 0);
    const session = await Session.open({ ...config, embedded: { ...config.embedded, seed } });
    this.#session = session;
    this.#interrupted.signal.throwIfAborted();
    refuseKeptStop(config, this.#parts.out, session.identity);
    return session;
  }

  /** Every policy and both tasks are checked before anything moves. They are planned once, so that all trials are alike. */
  async #start(session: Session): Promise<{ own: Task; reverse: Task | undefined }> {
    const { plan, policies, reverse } = this.#parts;
    if (!this.#started) await session.start();
    this.#started = true;
    if (this.#tasks) return this.#tasks;
    const planned = async (instruction: string, until?: string): Promise<Task> =>
      session.planning.atOnce(instruction, until) ?? session.planning.ask(instruction, this.#interrupted.signal);
    const instruction = plan.task ?? session.simulator?.instruction;
    if (instruction === undefined) throw new Refusal("badUsage", "Give a task.");
    const own = await planned(instruction, plan.until);
    const back = plan.reset.task === undefined ? undefined : await planned(plan.reset.task);
    for (const [config, task] of [...policies.map(({ config }) => [config, own] as const), [reverse, back] as const]) {
      if (config) session.use(config);
      if (task) checkTask(session, task);
    }
    this.#tasks = { own, reverse: back };
    return this.#tasks;
  }

  /** Gives why it failed, if it did. */
  async #reset(session: Session, turn: Turn): Promise<string | undefined> {
    const { reverse, root } = this.#parts;
    const tasks = await this.#start(session);
    session.cell.refuseRivals?.();
    await goToStart(session, tasks.own);
    if (reverse && tasks.reverse) {
      session.use(reverse);
      const recorder = await session.record(join(root, "resets"));
      return runReverse(session, tasks.reverse).finally(() => recorder?.close());
    }
    return this.#waitFor(session, (signal) => this.#resetByOthers(turn, signal));
  }

  async #resetByOthers({ round }: Turn, signal: AbortSignal): Promise<string | undefined> {
    const { plan, askPerson } = this.#parts;
    const { command, timeoutSeconds } = plan.reset;
    if (command === undefined) {
      if (await askPerson(signal)) return undefined;
      throw new Halt("needsPerson", "The cell must be reset, and nobody is there to press Enter.");
    }
    const environment = { PAWL_ROUND: String(round) };
    const why = await runUserCommand(command, { folder: plan.folder, timeoutSeconds, environment, signal });
    return why && `The reset command failed: ${why}.`;
  }

  /** A stop cuts the work short. The embedded cell's time stands still for it. */
  async #waitFor<T>(session: Session, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const { clock, reflex } = session.cell;
    this.#haltIfStopped(session);
    const stopped = new AbortController();
    const unsubscribe = reflex.onEvent(
      (event) => event.type === "fault" && event.fault.response === "stop" && stopped.abort(),
    );
    const signal = AbortSignal.any([stopped.signal, this.#interrupted.signal]);
    const result = await clock.job("script", work(signal)).finally(unsubscribe);
    this.#haltIfStopped(session);
    return result;
  }

  async #trial(
    session: Session,
    { policy, round }: Turn,
    keep: (result: TrialResult) => void,
  ): Promise<string | undefined> {
    const { plan, policies, folders } = this.#parts;
    const { config } = policies[policy] as Entrant;
    session.use(config);
    const recorder = await session.record(folders[policy] as string, String(round));
    try {
      const { own } = await this.#start(session);
      session.use(config);
      session.cell.refuseRivals?.();
      await goToStart(session, own);
      const doubt = plan.reset.check ? await doubtOfStart(session, own, plan.reset.person) : undefined;
      if (doubt !== undefined) return doubt;
      const { result, trouble } = await runTrial(session, own, recorder?.file);
      // A trial that a signal cut short says nothing of its policy, and is run again.
      if (!(this.#interrupted.signal.aborted && result.grade === "error")) keep(result);
      if (this.#renews) return void this.#interrupted.signal.throwIfAborted();
      this.#haltIfStopped(session);
      if (trouble) throw new Halt("needsPerson", trouble.message);
      return undefined;
    } catch (error) {
      if (!this.hasBegun) await recorder?.discard();
      throw error;
    } finally {
      await recorder?.close();
    }
  }

  /** A stop that came before a signal is still to be cleared by a person. */
  #haltIfStopped({ reflex }: Session): void {
    const stop = reflex.stop();
    if (stop && stop.code !== "interrupted") throw new Halt("stopped", stop.message);
    this.#interrupted.signal.throwIfAborted();
    if (stop) throw new Halt("stopped", stop.message);
  }
}
