import type { Fault } from "../../core/faults.js";
import type { News } from "../../core/news.js";
import type { TaskStatus } from "../../core/operator.js";
import type { Progress } from "../../core/progress.js";
import type { WorkflowOrder } from "../../core/workflow.js";
import type { Bookmark } from "../../task/bookmark.js";
import type { Reply } from "../../task/course.js";
import type { FormerGrip } from "../../task/former-grip.js";
import { Ending, type Task } from "../../task/run.js";
import { Supervisor, type TaskResult } from "../../task/supervisor.js";
import type { Session } from "../session.js";
import type { Stage } from "./rules.js";

/** Where one run's recording and pictures go. Nothing here throws. */
export interface RunFiles {
  readonly recording: string | undefined;
  show(progress: Progress): void;
  /** Gives the folder of pictures, if it has any. */
  close(): Promise<string | undefined>;
}

/** What `pawl run --json` prints, less the simulator's truth. */
export interface RunResult extends TaskResult {
  readonly policy: string;
  readonly recording: string | undefined;
  readonly pictures: string | undefined;
}

/** A run lasts from its acceptance to its result, through any pauses. */
export type RunEvent =
  | { readonly event: "accepted"; readonly task: string }
  | { readonly event: "result"; readonly task: string; readonly result: RunResult };

export interface JobHost {
  readonly formerGrip: FormerGrip;
  /** There is a console on which a person can answer. */
  readonly attended: boolean;
  openFiles(): Promise<RunFiles | undefined>;
  changed(): void;
  /** Resolves once the journal has what has changed, or has had its time. */
  journalled(): Promise<void>;
  announce(event: RunEvent): void;
}

const CANCELLED = "The operator gave the task up.";

/** A task in an operator's hands: its supervisor, and the files and the result of each run. */
export class Job {
  /** Undefined once the task is over. */
  stage: Stage | undefined = "restored";
  /** Of the latest run, until the next begins. */
  result: RunResult | undefined;
  readonly supervisor: Supervisor;
  readonly workflow: WorkflowOrder | undefined;
  #files: RunFiles | undefined;
  #recording: string | undefined;
  #journalPointer: number | undefined;
  #work: Promise<void> = Promise.resolve();
  #pausing = false;
  /** News that waits for the recording to open. */
  #held: News[] | undefined;

  /** Moves nothing. Throws a `Refusal` for a task that cannot be judged. */
  constructor(
    private readonly session: Session,
    private readonly host: JobHost,
    task: Task,
    bookmark?: Bookmark,
  ) {
    const report = (progress: Progress): void => {
      session.report(progress);
      this.#files?.show(progress);
      if (progress.type === "verdict") host.changed();
    };
    const { formerGrip, attended } = host;
    this.supervisor = new Supervisor({ ...session.parts, report, formerGrip, attended }, task, bookmark);
    this.workflow = task.graph?.order;
    this.#journalPointer = task.graph ? undefined : bookmark?.pointer;
  }

  /** With its plan as it stands. */
  get task(): Task {
    return this.supervisor.task;
  }

  /** The recording that a crash would leave torn. */
  get openRecording(): string | undefined {
    return this.#files?.recording;
  }

  status(): TaskStatus {
    const { pointer, subgoals, workflow } = this.supervisor.result();
    return {
      instruction: this.task.instruction,
      pointer,
      subgoals,
      outcome: this.result?.outcome,
      cause: this.result?.cause,
      journalPointer: this.#journalPointer,
      recording: this.#recording,
      ...(workflow && { workflow: { name: workflow.name, count: workflow.count, holding: workflow.holding } }),
    };
  }

  /** Resolves when the arm is at rest and nothing is under way. */
  async settled(): Promise<void> {
    for (let work: Promise<void> | undefined; work !== this.#work; await work) work = this.#work;
  }

  tell(news: News): void {
    if (this.#held) this.#held.push(news);
    else this.session.tell(news);
  }

  /** Starts a run, or goes on with a paused one. */
  run(cause: News | undefined, reply?: Reply): void {
    const fresh = this.stage !== "paused";
    this.stage = "running";
    this.result = undefined;
    this.#pausing = false;
    if (fresh) this.#held = [];
    if (cause) this.tell(cause);
    this.#work = this.#run(fresh, reply);
    if (fresh) this.host.announce({ event: "accepted", task: this.task.instruction });
  }

  /** Looks again at what a restart left. The look has a recording of its own, and no result. */
  async check(): Promise<void> {
    if (this.supervisor.bookmark().placements.length === 0) return;
    this.stage = "checking";
    this.#work = this.#check();
    await this.#work;
  }

  pause(): void {
    this.#pausing = true;
    this.supervisor.pause();
  }

  /** A running supervisor meets a stop by itself. A paused one has to be told. */
  stopped({ code, message }: Fault): void {
    if (this.stage === "paused") this.#endPaused(new Ending("stopped", code, message));
  }

  async cancel(): Promise<void> {
    const ending = new Ending("stopped", "cancelled", CANCELLED);
    this.pause();
    await this.settled();
    if (this.stage === "paused") this.#endPaused(ending);
    await this.settled();
    if (this.stage !== undefined) this.result = this.#withFiles(this.supervisor.result(ending), this.result?.pictures);
    this.drop();
  }

  /** Between runs only. */
  drop(): void {
    this.stage = undefined;
    this.supervisor.close();
  }

  async #open(): Promise<void> {
    this.#files = await this.host.openFiles();
    this.#recording = this.#files?.recording;
    for (const news of this.#held ?? []) this.session.tell(news);
    this.#held = undefined;
    await this.host.journalled();
  }

  #tellTask(): void {
    this.session.tell({ type: "task", at: this.session.cell.clock.now(), ...this.task });
  }

  async #check(): Promise<void> {
    this.host.changed();
    await this.#open();
    this.#tellTask();
    await this.supervisor.recheck();
    await this.#closeFiles();
    this.stage = "restored";
    this.host.changed();
  }

  async #run(fresh: boolean, reply: Reply | undefined): Promise<void> {
    if (fresh) await this.#open();
    this.#tellTask();
    const running = this.supervisor.goOn(reply);
    if (this.#pausing) this.supervisor.pause();
    const result = await running;
    if (result) return this.#end(result);
    this.stage = "paused";
    this.host.changed();
  }

  #endPaused(ending: Ending): void {
    this.stage = "running";
    this.#work = this.#end(this.supervisor.result(ending));
  }

  async #end(ended: TaskResult): Promise<void> {
    const { outcome, pointer, cause } = ended;
    this.session.tell({ type: "result", at: this.session.cell.clock.now(), outcome, pointer, cause });
    const result = this.#withFiles(ended, await this.#closeFiles());
    this.result = result;
    this.stage = "ended";
    if (outcome === "achieved" || outcome === "unverified" || cause?.code === "cancelled") this.drop();
    if (pointer >= (this.#journalPointer ?? 0)) this.#journalPointer = undefined;
    this.host.announce({ event: "result", task: this.task.instruction, result });
    this.host.changed();
  }

  async #closeFiles(): Promise<string | undefined> {
    const pictures = await this.#files?.close();
    this.#files = undefined;
    return pictures;
  }

  #withFiles(result: TaskResult, pictures: string | undefined): RunResult {
    return { ...result, policy: this.session.parts.skill.label, recording: this.#recording, pictures };
  }
}
