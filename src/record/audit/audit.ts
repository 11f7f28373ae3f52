import { Refusal } from "../../core/errors.js";
import type { Evidence } from "../../core/evidence.js";
import type { Progress, ProgressListener } from "../../core/progress.js";
import { Catalogue } from "../../evidence/catalogue.js";
import type { EvidenceSettings } from "../../evidence/look.js";
import { Witnesses } from "../../evidence/witnesses.js";
import { ColourRecogniser } from "../../perception/colour-recogniser.js";
import { WorkerPixels } from "../../perception/pixels/index.js";
import { Senses } from "../../perception/senses.js";
import type { Description } from "../../robot/description/description.js";
import { readArm } from "../../robot/ros/arm.js";
import { outputOf } from "../../robot/ros/hardware.js";
import type { Task } from "../../task/run.js";
import { Bag } from "./bag.js";
import { BagCell, type BagCellSettings, type Sensed } from "./bag-cell.js";
import { rounded } from "./gaps.js";
import { GuardAudit } from "./guard-audit.js";
import { Judging, type JudgingParts, unjudged } from "./judging.js";
import { Outages } from "./outages.js";
import { type AuditResult, type AuditVerdict, shortfall, subgoalsOf, verdictOf } from "./result.js";
import { fitTopics, missingTopics } from "./topics.js";

type Things = ConstructorParameters<typeof Catalogue>;

export type AuditSettings = BagCellSettings &
  JudgingParts["settings"] & {
    readonly evidence: EvidenceSettings;
    readonly objects: Things[0] & Parameters<typeof ColourRecogniser.appearances>[0];
    readonly places: Things[1];
  };

/** The last looks need ticks of the reflex, and must find the last frames still fresh. */
const AFTERMATH_STEP_SECONDS = 0.005;
const MIN_SECONDS = 0.1;

/** Judges one bag. Throws a `Refusal` for a bag, a cell or a task that cannot be used. */
export async function auditBag(
  path: string,
  stated: AuditSettings,
  task: Task,
  listener: ProgressListener = () => {},
): Promise<AuditResult> {
  const bag = await Bag.open(path);
  const notes = new Map<string, string>();
  const note = (text: string, key = text): void => void notes.set(key, notes.get(key) ?? text);
  const settings = fitTopics(stated, bag, note);
  const { description } = readArm(settings);
  const appearances = await ColourRecogniser.appearances(settings.objects);
  const cell = new BagCell(bag, description, settings, note);
  const { clock } = cell;
  const senses = new Senses(cell, settings.evidence.maxFrameAgeSeconds);
  const pixels = new WorkerPixels(clock);
  try {
    const evidence = new Witnesses({
      clock,
      senses,
      pixels,
      recogniser: new ColourRecogniser(pixels, appearances),
      catalogue: new Catalogue(settings.objects, settings.places, settings.gripper.emptyBelowMetres),
      tableHeightMetres: settings.workspace.tableHeightMetres,
      settings: settings.evidence,
    });
    const audit = new Audit({ bag, cell, senses, evidence, description, settings, task, listener });
    const result = await audit.run();
    for (const line of cell.camerasMissing()) note(line);
    return { bag: path, ...result, notes: [...notes.values()] };
  } finally {
    senses.close();
    await Promise.all([cell.close(), pixels.close()]);
  }
}

interface AuditParts {
  readonly bag: Bag;
  readonly cell: BagCell;
  readonly senses: Senses;
  readonly evidence: Evidence;
  readonly description: Description;
  readonly settings: AuditSettings;
  readonly task: Task;
  readonly listener: ProgressListener;
}

/** One pass over a bag, in which the task is judged and the guard is run side by side. */
class Audit {
  readonly #verdicts: AuditVerdict[] = [];
  readonly #triggers: AuditResult["triggers"][number][] = [];
  readonly #judgingParts: JudgingParts;
  readonly #limits: AuditSettings["limits"];
  readonly #guard: GuardAudit;
  readonly #outages: Outages;
  #judging: Judging | undefined;
  #running: Promise<void> | undefined;
  #over = false;
  #unjudged: string | undefined = "";
  #radiusMetres = 0;

  constructor(private readonly parts: AuditParts) {
    const { cell, senses, evidence, description, settings } = parts;
    const { clock, reflex } = cell;
    const output = outputOf(settings);
    const speedScale = settings.limits.speedScale * (output.kind === "setpoint" ? output.speedScale : 1);
    this.#limits = { ...settings.limits, speedScale };
    this.#guard = new GuardAudit(description, { ...settings, limits: this.#limits }, output.signals);
    this.#outages = new Outages(cell.gaps, senses.feeds, output.signals);
    this.#judgingParts = { clock, reflex, evidence, settings, report: (progress) => this.#hear(progress) };
  }

  async run(): Promise<Omit<AuditResult, "bag" | "notes">> {
    const { bag, cell, task, settings } = this.parts;
    const { clock, reflex } = cell;
    await cell.start();
    const planned = reflex.plan(task.subgoals.map(({ effect }) => effect));
    reflex.tick();
    const epoch = await planned;
    cell.enter(epoch);

    for await (const sensed of cell.play()) {
      const judging = this.#judging ?? this.#begin(epoch);
      if (this.#over) await this.#running;
      judging.hand.sample(sensed.body);
      this.#take(sensed);
      this.#checkWitnesses(cell.camerasMissing().length === 0);
    }
    const judging = this.#judging;
    const seconds = rounded(clock.now());
    if (judging === undefined || (settings.ros.gripper.joint !== undefined && !this.#outages.seen("gripper"))) {
      throw missingTopics([...cell.bodyMissing(), ...cell.gaps.list().map(({ message }) => message)], bag);
    }
    if (seconds < MIN_SECONDS) {
      const advice = "If the recording is longer, its stamps stand still: add --set audit.time=log.";
      throw new Refusal("badBag", `The bag's joint samples span only ${seconds} s. ${advice}`);
    }
    this.#checkWitnesses(true);

    judging.end();
    while (!this.#over) {
      clock.skip(AFTERMATH_STEP_SECONDS);
      reflex.tick();
      await clock.settle();
    }
    await this.#running;
    return { task: task.instruction, ...this.#findings(judging), startedAt: clock.startedAt ?? 0, seconds };
  }

  #begin(epoch: number): Judging {
    const over = (): void => {
      this.#over = true;
    };
    this.#judging = new Judging(this.#judgingParts, this.parts.task);
    this.#running = this.#judging.run(epoch);
    this.#running.then(over, over);
    return this.#judging;
  }

  #hear(progress: Progress): void {
    if (progress.type === "subgoal") {
      this.#radiusMetres = this.parts.evidence.radiusOf(progress.subgoal.effect.subject);
    } else if (progress.type === "verdict") {
      this.#verdicts.push(verdictOf(progress));
    } else if (progress.type === "trigger" && !["noProgress", "budgetSpent"].includes(progress.trigger)) {
      this.#triggers.push({ at: rounded(progress.at), trigger: progress.trigger });
    }
    this.parts.listener(progress);
  }

  #take({ body, afterGap }: Sensed): void {
    const { reflex, fingers } = this.parts.cell;
    this.#outages.check(body);
    if (afterGap) this.#guard.break();
    this.#guard.add({
      at: body.observedAt,
      joints: body.joints,
      sample: reflex.sample.buffer.slice(),
      goalMetres: fingers.goalMetres,
      radiusMetres: this.#radiusMetres,
      holding: body.grip === "holding" || body.grip === "unknown",
    });
  }

  /** Which witnesses there are shows only as the cameras send; `settled` says that no more will come. */
  #checkWitnesses(settled: boolean): void {
    const { cell, task, settings } = this.parts;
    if (this.#unjudged === undefined) return;
    this.#unjudged = unjudged(this.#judgingParts, task);
    if (this.#unjudged === undefined || !settled || settings.task.allowUnverified) return;
    const lines = [this.#unjudged, ...cell.camerasMissing()].join("\n  ");
    const clocks = lines.includes("is stamped") ? "To go by when messages were logged, add --set audit.time=log. " : "";
    throw new Refusal(
      "noWitness",
      `${lines}\n${clocks}For the guard's part alone, add --set task.allowUnverified=true.`,
    );
  }

  #findings({ judge }: Judging): Omit<AuditResult, "bag" | "notes" | "task" | "startedAt" | "seconds"> {
    const { cell, settings } = this.parts;
    const { pointer } = judge;
    const verdicts = this.#verdicts;
    const gaps = cell.gaps.list();
    const subgoals = subgoalsOf(judge.subgoals, verdicts);
    const next = subgoals[pointer];
    let ending: Pick<AuditResult, "outcome" | "cause"> = { outcome: "achieved", cause: undefined };
    if (this.#unjudged) ending = { outcome: "unverified", cause: { code: "noWitness", message: this.#unjudged } };
    else if (next) ending = shortfall(next.effect, verdicts, gaps);
    const { speedScale, jointVelocityRadPerS, jointAccelerationRadPerS2, jointJerkRadPerS3 } = this.#limits;
    const { toolSpeedMetresPerS, forceNewtons, clampingSeconds } = this.#limits;
    const limits = {
      ...{ speedScale, jointVelocityRadPerS, jointAccelerationRadPerS2, jointJerkRadPerS3 },
      ...{ toolSpeedMetresPerS, forceNewtons, clampingSeconds },
    };
    const guard = { limits, workspace: settings.workspace, interventions: this.#guard.finish() };
    return { ...ending, pointer, subgoals, verdicts, triggers: this.#triggers, guard, gaps };
  }
}
