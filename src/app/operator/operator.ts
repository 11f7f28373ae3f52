import { setTimeout as wallSleep } from "node:timers/promises";
import { messageOf, Refusal } from "../../core/errors.js";
import { Listeners } from "../../core/listeners.js";
import type { News } from "../../core/news.js";
import { type CellStatus, type Controls, ORDER_NAMES, type Order } from "../../core/operator.js";
import type { Body } from "../../core/reflex.js";
import type { WorkflowOrder } from "../../core/workflow.js";
import { FormerGrip } from "../../task/former-grip.js";
import type { Inquiry } from "../../task/inquiry.js";
import type { Task } from "../../task/run.js";
import { workflowTask } from "../open-workflow.js";
import type { Session } from "../session.js";
import { Job, type JobHost, type RunEvent, type RunFiles, type RunResult } from "./job.js";
import type { Journal } from "./journal.js";
import type { KeptTask } from "./journal-format.js";
import { Latch } from "./latch.js";
import { Questions } from "./questions.js";
import { objectionTo, requireAllowed, type Situation } from "./rules.js";

export interface OperatorSettings {
  /** Where things that an operator names are kept. */
  readonly out: string;
  /** Called before each run. */
  openFiles?(): Promise<RunFiles>;
  readonly journal?: Journal | undefined;
  /** Begins at the start, and no other task is taken. An instruction is planned by the model first. */
  readonly onlyTask?: Task | string;
}

/** The fingers change the answers on offer, and what the journal must keep, with no order and no verdict. */
const REFRESH_SECONDS = 0.05;
/** A disk that hangs on the run's recording must not leave a stop unanswered. */
const STOP_REPLY_MS = 8000;
const SHADOW_PAUSED = "The judging is paused. This Pawl is a shadow: it has NOT stopped the arm.";

/** Takes an operator's orders for one session. Whatever crosses a stop loses to it. */
export class Operator implements Controls {
  readonly #session: Session;
  readonly #settings: OperatorSettings;
  readonly #latch: Latch;
  readonly #questions: Questions;
  readonly #statuses = new Listeners<CellStatus>();
  readonly #runs = new Listeners<RunEvent | { readonly event: "cleared" }>();
  readonly #host: JobHost;
  #life: Situation["life"] = "starting";
  #started = false;
  #busy = false;
  #stopping = 0;
  #resuming = false;
  #job: Job | undefined;
  #planning: AbortController | undefined;
  /** The journal's task, until the cell is ready for it. */
  #kept: KeptTask | undefined;
  #shown = "";
  #cancelRefresh = (): void => {};

  constructor(session: Session, settings: OperatorSettings) {
    const { cell } = session;
    const { journal } = settings;
    this.#session = session;
    this.#settings = settings;
    this.#kept = journal?.found.task;
    this.#latch = new Latch(cell, journal?.found.stop);
    this.#questions = new Questions(cell.clock);
    this.#host = {
      attended: settings.onlyTask !== undefined || session.config.console.enabled,
      formerGrip: new FormerGrip(journal?.found.grip),
      openFiles: async () => settings.openFiles?.(),
      changed: () => this.#refresh(),
      journalled: () => this.#journalled(),
      announce: (event) => this.#runs.tell(event),
    };
    cell.reflex.onEvent((event) => {
      if (event.type === "fault") queueMicrotask(() => this.#refresh());
    });
  }

  /** Of the latest run. */
  get result(): RunResult | undefined {
    return this.#job?.result;
  }

  /** Whether a task is in hand that could still go on. */
  get unfinished(): boolean {
    return this.#planning !== undefined || this.#job?.stage !== undefined;
  }

  /** Starts the session, and takes up what the journal kept. Only `onlyTask` moves the arm. */
  async start(): Promise<void> {
    await this.#session.start();
    await this.#latch.served();
    this.#started = true;
    const { onlyTask } = this.#settings;
    if (typeof onlyTask === "object") this.#begin(onlyTask, undefined);
    if (this.#life === "closing") return;
    const restored = await this.#restore();
    if (this.#life === "starting") this.#life = "serving";
    const checking = this.#latch.stop ? undefined : restored?.check();
    this.#keepRefreshing();
    await checking;
    if (typeof onlyTask === "string") await this.#planAndBegin(onlyTask, undefined);
  }

  /** Raises a stop that the journal does not keep, and waits for the result of any run. */
  async close(signal: string): Promise<void> {
    this.#life = "closing";
    this.#latch.shutDown(signal);
    await this.#cameToRest();
    await this.retire();
  }

  /** Takes no more orders, and gives the last result. Any run must have been stopped. */
  async retire(): Promise<RunResult | undefined> {
    this.#life = "closing";
    this.#cancelRefresh();
    this.#callOffPlanning("closing", "Pawl is shutting down");
    await this.#job?.settled();
    this.#job?.supervisor.close();
    return this.result;
  }

  status(): CellStatus {
    const now = this.#situation();
    const inquiry = now.planning ? undefined : this.#inquiry();
    return {
      state: stateOf(now),
      cell: this.#session.identity,
      task: now.planning ? undefined : this.#job?.status(),
      question: inquiry && this.#questions.show(inquiry),
      stop: now.stop,
      allowed: ORDER_NAMES.filter((order) => !objectionTo(order, now)),
      policy: this.#session.parts.skill.label,
      ...this.#session.names(),
    };
  }

  onStatus(listener: (status: CellStatus) => void): () => void {
    return this.#statuses.add(listener);
  }

  /** Hears of each run as it is accepted and as it ends, and of each cleared stop. */
  onRun(listener: (event: RunEvent | { readonly event: "cleared" }) => void): () => void {
    return this.#runs.add(listener);
  }

  async give(order: Order, by: string): Promise<string> {
    const news: News = { type: "order", at: this.#session.cell.clock.now(), order, by };
    if (order.order === "stop") return this.#stop(news, by);
    requireAllowed(order.order, this.#situation());
    if (this.#resuming) return `The resume is called off. ${await this.#stop(news, by)}`;
    try {
      return await this.#carryOut(order, news, by);
    } finally {
      this.#refresh();
    }
  }

  /** Up to its first wait this runs in one piece with the check, so that no other order comes between. */
  async #carryOut(order: Order, news: News, by: string): Promise<string> {
    const { cell } = this.#session;
    const job = this.#job;
    if (this.#planning) {
      this.#callOffPlanning("cancelled", `${by} gave the order to ${order.order}`);
      this.#tell(news);
      return "The task is given up before it was planned. Nothing has moved.";
    }
    switch (order.order) {
      case "task": {
        cell.refuseRivals?.();
        if (order.workflow !== undefined) {
          const { workflow: file, inputs, task: instruction, until } = order;
          await this.#planAndBegin({ file, inputs, instruction, until }, news);
          return "The workflow has begun.";
        }
        const task = this.#session.planning.atOnce(order.task, order.until);
        if (task) this.#begin(task, news);
        else await this.#planAndBegin(order.task, news);
        return "The task has begun.";
      }
      case "pause":
        job?.pause();
        cell.tick?.();
        this.#tell(news);
        await job?.settled();
        if (job?.stage !== "paused") return "The run has ended.";
        return this.#session.config.task.shadow ? SHADOW_PAUSED : pausedWords(cell.reflex.body());
      case "resume":
        return this.#resume(news);
      case "cancel":
        this.#tell(news);
        await this.#alone(async () => job?.cancel());
        return "The task is given up. The arm keeps its grip.";
      case "name": {
        const said = await this.#alone(() => this.#session.name(order, this.#settings.out));
        this.#tell(news);
        return said;
      }
      case "confirm":
      case "reject":
      case "retry": {
        const inquiry = this.#inquiry();
        cell.refuseRivals?.();
        if (inquiry) this.#questions.accept(inquiry, order.question);
        job?.run(news, { answer: order.order, by });
        return "The answer is taken, and the task goes on.";
      }
      default:
        return this.#clear(news);
    }
  }

  async #stop(news: News, by: string): Promise<string> {
    this.#stopping += 1;
    this.#latch.raise(`the order came from ${by}`);
    this.#tell(news);
    await Promise.race([this.#cameToRest(), wallSleep(STOP_REPLY_MS, undefined, { ref: false })]);
    // Whoever has seen the run's result may clear the stop, however slow the disk.
    this.#stopping -= 1;
    await this.#journalled();
    const unkept = this.#settings.journal?.behind ? " The journal cannot be written, so a restart would clear it." : "";
    const idle = this.#session.config.task.shadow ? " But this Pawl is a shadow: it has NOT stopped the arm." : "";
    return `The stop is latched.${idle}${unkept}`;
  }

  async #cameToRest(): Promise<void> {
    this.#refresh();
    if (this.#started && !this.#session.cell.reflex.stop()) await this.#latch.served();
    this.#refresh();
    await this.#job?.settled();
  }

  async #clear(news: News): Promise<string> {
    await this.#alone(() => this.#latch.clear(false));
    this.#tell(news);
    const job = this.#job;
    if (job?.stage === "restored" && !this.#inquiry()) await job.check();
    if (this.#latch.stop) throw new Refusal("stopped", this.#latch.stop.message);
    this.#runs.tell({ event: "cleared" });
    return "The stop is cleared. Nothing moves until the next order.";
  }

  async #resume(news: News): Promise<string> {
    const job = this.#job;
    if (job?.stage === undefined || this.#inquiry()) return this.#clear(news);
    this.#session.cell.refuseRivals?.();
    if (this.#latch.stop) {
      this.#resuming = true;
      try {
        await this.#alone(() => this.#latch.clear(true));
      } finally {
        this.#resuming = false;
      }
      this.#runs.tell({ event: "cleared" });
    }
    job.run(news);
    return "The task goes on.";
  }

  /** Any task in hand stays until there is a plan. */
  async #planAndBegin(given: string | WorkflowOrder, news: News | undefined): Promise<void> {
    const { planning, cell } = this.#session;
    const asking = new AbortController();
    this.#planning = asking;
    this.#refresh();
    try {
      const task = await (typeof given === "string"
        ? planning.ask(given, asking.signal, this.#host.attended)
        : workflowTask(this.#session, given));
      this.#refresh();
      asking.signal.throwIfAborted();
      cell.refuseRivals?.();
      this.#planning = undefined;
      this.#begin(task, news);
    } finally {
      if (this.#planning === asking) this.#planning = undefined;
      this.#refresh();
    }
  }

  #callOffPlanning(code: string, why: string): void {
    this.#planning?.abort(new Refusal(code, `The task did not begin: ${why} while it was planned. Nothing has moved.`));
    this.#planning = undefined;
  }

  #begin(task: Task, news: News | undefined): void {
    const job = new Job(this.#session, this.#host, task);
    this.#job?.drop();
    this.#job = job;
    job.run(news);
  }

  async #restore(): Promise<Job | undefined> {
    if (this.#kept === undefined) return undefined;
    const { instruction, subgoals, workflow, bookmark } = this.#kept;
    try {
      let task: Task = subgoals ? { instruction, subgoals } : this.#session.plan(instruction);
      if (workflow) task = await workflowTask(this.#session, workflow, task.subgoals);
      const fits = bookmark.placements.every(
        ({ subgoal }) => (task.subgoals[subgoal]?.effect.kind ?? "held") !== "held",
      );
      if (!fits || bookmark.pointer > task.subgoals.length) throw new Refusal("badJournal", "Its plan has changed.");
      this.#job = new Job(this.#session, this.#host, task, bookmark);
    } catch (error) {
      await this.#settings.journal?.setAside(`holds a task that cannot be taken up (${messageOf(error)})`);
    }
    this.#kept = undefined;
    return this.#job;
  }

  async #alone<T>(work: () => Promise<T>): Promise<T> {
    this.#busy = true;
    try {
      return await work();
    } finally {
      this.#busy = false;
    }
  }

  #tell(news: News): void {
    (this.#job ?? this.#session).tell(news);
  }

  #inquiry(): Inquiry | undefined {
    const job = this.#job;
    return job?.stage === "ended" || job?.stage === "restored" ? job.supervisor.inquiry : undefined;
  }

  #situation(): Situation {
    const body = this.#session.cell.reflex.body();
    return {
      life: this.#life,
      busy: this.#busy,
      stop: this.#latch.stop,
      stopping: this.#stopping > 0,
      resuming: this.#resuming,
      planning: this.#planning !== undefined,
      stage: this.#job?.stage,
      answers: body && this.#inquiry()?.answers(body),
      takesTasks: this.#settings.onlyTask === undefined,
    };
  }

  #keepRefreshing(): void {
    if (this.#life === "closing") return;
    this.#refresh();
    this.#cancelRefresh = this.#session.cell.clock.after(REFRESH_SECONDS, () => this.#keepRefreshing());
  }

  #refresh(): void {
    const job = this.#job;
    const stop = this.#session.cell.reflex.stop();
    if (stop) job?.stopped(stop);
    if (this.#latch.stop) this.#callOffPlanning("stopped", "a stop was latched");
    this.#settings.journal?.keep({
      stop: this.#latch.lasting,
      grip: this.#host.formerGrip.toKeep(this.#session.cell.reflex.body()),
      recording: job?.openRecording,
      task: job?.stage ? { ...job.task, workflow: job.workflow, bookmark: job.supervisor.bookmark() } : this.#kept,
    });
    const status = this.status();
    const shown = JSON.stringify(status);
    if (shown === this.#shown) return;
    this.#shown = shown;
    this.#statuses.tell(status);
  }

  async #journalled(): Promise<void> {
    this.#refresh();
    await this.#settings.journal?.written();
  }
}

const pausedWords = (body: Body | undefined): string =>
  body?.atRest
    ? "Paused. The arm is at rest and keeps its grip."
    : "Paused, but the arm is not yet at rest. Stand clear.";

function stateOf({ life, stop, planning, stage, answers }: Situation): CellStatus["state"] {
  if (life === "starting") return "starting";
  if (stop) return "stopped";
  if (planning) return "planning";
  if (answers) return "needs_person";
  if (stage === "ended" || stage === "restored") return "paused";
  return stage ?? "idle";
}
