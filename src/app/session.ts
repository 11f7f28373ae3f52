import type { Logger } from "pino";
import type { Cell } from "../core/cell.js";
import type { Turnstile } from "../core/chat.js";
import { sleep } from "../core/clock.js";
import type { Effect } from "../core/effects.js";
import type { Chooser, Finder } from "../core/grounding.js";
import type { Head } from "../core/head.js";
import { Listeners } from "../core/listeners.js";
import type { Motions } from "../core/motions.js";
import type { News, NewsSource } from "../core/news.js";
import type { Drawing } from "../core/operator.js";
import type { Appearance } from "../core/pixels.js";
import type { Policy } from "../core/policy.js";
import type { Progress, ProgressListener } from "../core/progress.js";
import type { Verifier } from "../core/verifier.js";
import type { Vision } from "../core/vision.js";
import { HEAD_NAME, HeadWitness } from "../evidence/head/head-witness.js";
import { Witnesses } from "../evidence/witnesses.js";
import type { Preset } from "../models/preset.js";
import { checkReferences } from "../perception/choosing/reference-file.js";
import { ColourRecogniser } from "../perception/colour-recogniser.js";
import type { CameraFinder } from "../perception/finding/camera-finder.js";
import { WorkerPixels } from "../perception/pixels/index.js";
import { Senses } from "../perception/senses.js";
import { eager, NO_MOVES } from "../record/audit/judging.js";
import type { Recorder } from "../record/recorder.js";
import type { NativeReflex } from "../robot/reflex/native-reflex.js";
import type { EmbeddedCell } from "../sim/embedded-cell.js";
import type { Agent } from "../skills/agent/agent.js";
import { PolicySkill } from "../skills/policy-skill.js";
import type { SupervisorParts, Task } from "../task/run.js";
import { Supervisor, type TaskResult } from "../task/supervisor.js";
import { type Additions, adoptSkill, adoptWitness, checkWitnesses, type Skill } from "./additions.js";
import { presetFor, usesPolicy } from "./config/presets.js";
import type { Config } from "./config/schema.js";
import { createLog, logProgress } from "./log.js";
import { nameThing } from "./naming.js";
import { openAgent } from "./open-agent.js";
import { type OpenCell, openCell } from "./open-cell.js";
import { openChooser } from "./open-chooser.js";
import { openFinder } from "./open-finder.js";
import { openMotions } from "./open-motions.js";
import { policyFor, startServerForCell } from "./open-policy.js";
import { openSkill, restingJoints } from "./open-skill.js";
import { openVision } from "./open-vision.js";
import type { Planning } from "./planning.js";
import type { PolicyServer } from "./policy-server.js";
import { startRecording } from "./record.js";
import { planningFor } from "./session-planning.js";
import { ShadowSkill, shadowed } from "./shadow.js";
import { watchSignals } from "./signals.js";
import { adoptStages } from "./stages.js";
import { Things } from "./things.js";
import { toldFinder } from "./told-finder.js";
import { openVerifier } from "./verifying.js";

interface SessionAdditions extends Additions {
  /** Caps the agent's requests together with those of other processes. */
  readonly turnstile?: Turnstile | undefined;
}

/** The one place where the parts are assembled: a cell, and all that runs tasks on it, one at a time. */
export class Session implements NewsSource {
  readonly cell: Cell;
  readonly simulator: EmbeddedCell | undefined;
  readonly identity: string;
  /** For a baseline that stands in for the supervisor. */
  parts: Omit<SupervisorParts, "report">;
  readonly senses: Senses;
  readonly reflex: NativeReflex;
  readonly things: Things;
  readonly planning: Planning;
  readonly witnesses: Witnesses;
  readonly chooser: Chooser;
  readonly finder: Finder;
  /** Under `finder`: it tells nobody, and knows nothing of a task. */
  readonly cameraFinder: CameraFinder;
  readonly motions: Motions;
  /** The policy by itself, whatever `task.skill` makes of it. */
  policySkill: PolicySkill | undefined;
  readonly agent: Agent;
  readonly #news = new Listeners<News>();
  readonly #endSignals: () => void;

  /** Moves nothing, and leaves the cell's clock stopped until `start`. Throws a `Refusal` for bad settings. */
  static async open(stated: Config, additions: SessionAdditions = {}): Promise<Session> {
    const { witnesses = [], skill, driver } = additions;
    const config = stated.task.shadow ? shadowed(stated) : stated;
    const log = createLog(config.log.level);
    const mind = usesPolicy(config) ? (skill ?? presetFor(config)) : undefined;
    checkWitnesses(witnesses, config.head.model ? [HEAD_NAME] : []);
    const appearances = await ColourRecogniser.appearances(config.objects);
    if (config.vision.embedder.model) await checkReferences(Object.values(config.objects));
    const server = mind && !("act" in mind) ? await startServerForCell(mind, config, log) : undefined;
    const opened = await openCell(config, log, driver).catch(async (error) => {
      await server?.close();
      throw error;
    });
    const pixels = new WorkerPixels(opened.cell.clock);
    let vision: Vision | undefined;
    let head: Head | undefined;
    try {
      vision = await openVision(config, opened.cell.clock);
      if (config.head.model)
        head = await (await import("./open-head.js")).openHead(config, opened.cell.clock, opened.cell.cameras);
      return new Session(config, log, opened, pixels, vision, head, mind, appearances, additions, server);
    } catch (error) {
      await Promise.all([opened.cell.close(), pixels.close(), vision?.close(), head?.close(), server?.close()]);
      throw error;
    }
  }

  private constructor(
    public config: Config,
    readonly log: Logger,
    { cell, simulator, identity }: OpenCell,
    readonly pixels: WorkerPixels,
    readonly vision: Vision,
    private readonly head: Head | undefined,
    mind: Preset | Skill | undefined,
    appearances: Readonly<Record<string, Appearance>>,
    { witnesses = [], stages, agent, turnstile }: SessionAdditions,
    private readonly server: PolicyServer | undefined,
  ) {
    const { clock, reflex } = cell;
    const senses = new Senses(cell, config.evidence.maxFrameAgeSeconds);
    this.cell = cell;
    this.reflex = reflex;
    this.simulator = simulator;
    this.identity = identity;
    this.senses = senses;
    this.things = new Things(config, appearances);
    const seeing = {
      config,
      clock,
      senses,
      pixels,
      vision,
      things: this.things,
      tell: (news: News) => this.tell(news),
    };
    const { mover, reach, motions } = openMotions(cell, config);
    let finder: Finder;
    let startJoints: readonly number[] | undefined;
    let policy: Policy | undefined;
    let verifier: Verifier | undefined;
    try {
      const own = adoptStages(stages, clock, config.perception.stageSeconds);
      this.chooser = own.chooser ?? openChooser(seeing);
      this.cameraFinder = openFinder(seeing, this.chooser, reflex.description, own);
      finder = toldFinder(this.cameraFinder, clock, seeing.tell);
      // A skill must go for the thing that the witnesses take a name to mean.
      const find: Finder["find"] = (...search) => this.witnesses.follow(...search) ?? finder.find(...search);
      this.finder = { ...finder, find };
      this.planning = planningFor(this, pixels);
      const rateHz = mind && "actions" in mind ? mind.actions.rateHz : undefined;
      verifier = openVerifier({ config, clock, senses, pixels, rateHz, tell: (call) => this.tell(call) });
      policy =
        mind &&
        ("act" in mind
          ? adoptSkill(mind, clock, senses, pixels, reflex.jointNames.length)
          : this.#policyFor(mind, server?.url ?? (mind.standIn ? simulator?.policyUrl : undefined)));
      startJoints = policy ? policy.startJoints : config.task.shadow ? undefined : restingJoints(config);
      this.agent = openAgent({ ...seeing, reflex, finder, moves: mover, reach, startJoints }, agent, turnstile);
    } catch (error) {
      senses.close();
      throw error;
    }
    const added = witnesses.map((witness) => adoptWitness(witness, clock));
    if (head) {
      const witness = new HeadWitness({
        head,
        clock,
        senses,
        pixels,
        evidence: config.evidence,
        settings: config.head,
      });
      added.push(...witness.witnesses);
      this.onNews((news) => witness.hear(news));
    }
    this.motions = motions;
    const spared = (effect: Effect): boolean =>
      config.choice.by === "auto" && verifier?.speakerFor(effect)?.grant === "confirms";
    this.witnesses = new Witnesses({
      clock,
      senses,
      added,
      finder,
      spared,
      ...this.things.panelParts(pixels),
    });
    const onPlan = (task: Task): void => this.tell({ type: "task", at: clock.now(), ...task });
    const { replanner } = this.planning;
    const shared = {
      clock,
      reflex,
      settings: config,
      evidence: this.witnesses,
      verifier,
      replanner,
      onPlan,
      agent: this.agent,
    };
    this.parts = config.task.shadow
      ? { ...shared, skill: new ShadowSkill(clock, reflex, config), mover: NO_MOVES, evidence: eager(shared) }
      : { ...shared, skill: this.#takeUp(policy, startJoints), mover };
    this.#endSignals = watchSignals(cell, (signals) => this.tell(signals));
    reflex.onEvent((event) => this.tell(event));
  }

  #policyFor(preset: Preset, ownUrl: string | undefined): Policy {
    const { config, cell, pixels } = this;
    return policyFor(preset, config, { cell, pixels, ownUrl, tell: (exchange) => this.tell(exchange) });
  }

  #takeUp(policy: Policy | undefined, startJoints: readonly number[] | undefined): SupervisorParts["skill"] {
    const { config, reflex, senses, finder, motions, things } = this;
    const { clock } = this.cell;
    const settings = { ...config.policy, ...config.recovery };
    const scheduling = { ...config.schedule, ...config.limits };
    this.policySkill = policy && new PolicySkill({ clock, reflex, senses, policy, settings, scheduling });
    return openSkill({ config, clock, reflex, finder, motions, things, startJoints }, this.agent, this.policySkill);
  }

  /**
   * Between tasks: gives the arm to the policy and the skill of another config, whose server must be running. The cell
   * and the witnesses stay as they are. Throws a `Refusal`.
   */
  use({ policy: own, serving, schedule, task, recovery }: Config): void {
    this.parts.skill.halt();
    const config = { ...this.config, policy: own, serving, schedule, task, recovery };
    const preset = usesPolicy(config) ? presetFor(config) : undefined;
    this.config = config;
    const standIn = preset?.standIn && this.simulator ? `${this.simulator.policyUrl}/${preset.name}` : undefined;
    const policy = preset && this.#policyFor(preset, standIn);
    const skill = this.#takeUp(policy, policy ? policy.startJoints : restingJoints(config));
    this.parts = { ...this.parts, settings: config, skill };
  }

  onNews(listener: (news: News) => void): () => void {
    return this.#news.add(listener);
  }

  tell(news: News): void {
    this.#news.tell(news);
  }

  /** Resolves once the body is sensed and the cameras have had their time to send a first frame. */
  async start(): Promise<void> {
    const { clock } = this.cell;
    await this.cell.start();
    const deadline = clock.now() + this.config.recovery.patienceSeconds;
    while (this.senses.feeds.some(({ frames }) => frames.length === 0) && clock.now() < deadline)
      await sleep(clock, 0.02);
  }

  /** By the grammar. Throws a `Refusal` for an instruction that is not understood, unless it may run unverified. */
  plan(instruction: string): Task {
    return this.planning.byGrammar(instruction);
  }

  /**
   * Records to a new file in the folder until the recorder is closed. Call it before `start`, or between tasks. It
   * gives nothing if recording is off or the disk is full, and throws a `Refusal` for a folder that cannot be written.
   */
  record(folder: string, name?: string): Promise<Recorder | undefined> {
    return startRecording(this, folder, name);
  }

  names(): { objects: string[]; places: string[] } {
    return { objects: Object.keys(this.things.objects), places: Object.keys(this.things.places) };
  }

  /** Names the thing in a drawn box, saves it under `out` and says so. Not while the arm is driven. Throws a `Refusal`. */
  name(drawing: Drawing, out: string): Promise<string> {
    return nameThing(this, this.pixels, drawing, out);
  }

  /** Whoever runs a task passes its progress through here. */
  report(progress: Progress): void {
    this.simulator?.scorer.observe(progress);
    logProgress(this.log, progress);
    // The reflex's own events are news whether or not a task runs.
    if (progress.type !== "trigger" && progress.type !== "fault") this.tell(progress);
  }

  /** Needs `start`. Throws a `Refusal`, before any motion, for a task that no witness can judge. */
  async runTask(task: Task, listener: ProgressListener = () => {}): Promise<TaskResult> {
    const report: ProgressListener = (progress) => {
      this.report(progress);
      listener(progress);
    };
    const { clock } = this.cell;
    this.tell({ type: "task", at: clock.now(), instruction: task.instruction, subgoals: task.subgoals });
    const result = await new Supervisor({ ...this.parts, report }, task).run();
    const { outcome, pointer, cause } = result;
    this.tell({ type: "result", at: clock.now(), outcome, pointer, cause });
    return result;
  }

  /** Brakes the arm and lets go of everything. */
  async close(): Promise<void> {
    this.parts.skill.halt();
    this.parts.verifier?.halt();
    await this.cell.close().finally(() => this.server?.close());
    this.#endSignals();
    this.senses.close();
    await Promise.all([this.pixels.close(), this.vision.close(), this.head?.close()]);
  }
}
