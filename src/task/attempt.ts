import type { Rung } from "../core/progress.js";
import type { Trigger } from "../core/reflex.js";
import type { Obstacle } from "../core/skills.js";
import { Deed } from "./deed.js";
import { type Act, type Hand, said } from "./hand.js";
import type { Judge, Question } from "./judge.js";
import type { Pace, SupervisorParts } from "./run.js";
import { tellRung } from "./rungs.js";
import { isDeed } from "./steps.js";
import { Stillness } from "./stillness.js";

/** Why the skill's turn is over, short of the task being done. */
export interface Setback {
  readonly code:
    | "noProgress"
    | "budgetSpent"
    | "wrongObject"
    | "ownTriesSpent"
    | "failedVerdict"
    | "skillFailed"
    | "stuck"
    | "seemsDone"
    | "contradicted"
    | Obstacle["code"];
  readonly why: string;
}

/** Looks come quickly while an act is fresh, and then only now and again. */
const FRESH_SECONDS = 3;
const FRESH_INTERVAL_SECONDS = 0.08;
const SLOW_INTERVAL_SECONDS = 0.5;
/** For this long a placement goes before whatever the fingers close on next, so that it is not rolled back unseen. */
const PLACEMENT_FIRST_SECONDS = 2;
const PRODS: readonly Trigger[] = ["closed", "slip", "release", "noProgress"];

/** One turn of the skill, judged while the arm moves. It never moves the arm itself. */
export class Attempt {
  readonly #triggers = new Set<Trigger>();
  readonly #stillness: Stillness;
  readonly #deed: Deed;
  readonly #lookedAt = new WeakMap<Act, number>();
  readonly #told = new WeakMap<Act, Rung>();
  /** The policy knows only the whole task, so it chooses the order of things itself. */
  readonly #whole: boolean;
  #announced = -1;
  #grasp = -1;
  #graspsBefore = 0;
  #wrongSince: number | undefined;

  constructor(
    private readonly parts: SupervisorParts,
    private readonly pace: Pace,
    private readonly hand: Hand,
    private readonly judge: Judge,
    private readonly instruction: string,
    /** Whether the pointer's subgoal is the agent's to try. */
    private readonly relieved: () => boolean = () => false,
  ) {
    this.#stillness = new Stillness(parts);
    this.#deed = new Deed(parts, pace, hand, judge);
    // Changing the prompt is an intervention too.
    this.#whole = parts.skill.prompting === "task" || parts.settings.recovery.intervene === "never";
  }

  /** Undefined once every subgoal is earned. */
  async run(): Promise<Setback | undefined> {
    const unsubscribe = this.parts.reflex.onEvent((event) => {
      if (event.type === "trigger") this.#triggers.add(event.trigger);
      if (event.type === "trigger" && PRODS.includes(event.trigger)) this.parts.verifier?.prod();
      this.#stillness.hear(event);
    });
    try {
      while (!this.judge.done) {
        const undone = this.#undone();
        if (undone) return undone;
        this.pace.check();
        this.#prompt();
        await this.pace.tick();
        await this.#lookAtPlacement();
        await this.#lookAtGrasp();
        await this.#deed.look();
        const alarm = await this.#hearVerifier();
        const setback = this.judge.done ? undefined : (this.#setback() ?? alarm);
        if (setback) return setback;
      }
      return undefined;
    } finally {
      unsubscribe();
      this.judge.consultant.halt();
    }
  }

  /** The things that the policy may rightly take before the pointer's. */
  get #others(): number {
    return this.#whole ? this.judge.laterGrasps : 0;
  }

  /** A policy that is told to pick something up may begin by opening its fingers, so they must be empty first. */
  #undone(): Setback | undefined {
    const { intervene } = this.parts.settings.recovery;
    const why = "an earlier placement was undone";
    if (!this.judge.undone) return undefined;
    this.judge.undone = false;
    if (intervene === "stop") return { code: "failedVerdict", why };
    if (intervene === "recover" && this.judge.blocked) return { code: "contradicted", why: this.judge.blocked };
    const told = !this.#whole || this.relieved();
    return told && this.hand.mayHold(this.pace.body()) ? { code: "wrongObject", why } : undefined;
  }

  #prompt(): void {
    const { skill, reflex, evidence, settings, report, clock } = this.parts;
    const { pointer: index, grasp, epoch } = this.judge;
    const subgoal = this.judge.subgoal(index);
    const next = this.judge.subgoals[index + 1]?.effect;
    skill.assign?.({ ...subgoal, next, relieved: this.relieved() });
    if (index !== this.#announced) {
      this.#announced = index;
      report({ type: "subgoal", at: clock.now(), index, subgoal });
      // A policy that has the whole task was given its names at the start.
      if (!this.#whole) void evidence.settle?.(this.judge.subgoals, index);
      reflex.carry(evidence.radiusOf(subgoal.effect.subject));
      // A question stands for a whole task, however long.
      const whole = subgoal.effect.kind === "until" ? settings.task.maxSeconds : 0;
      const trySeconds = skill.deliberate?.trySeconds ?? settings.recovery.attemptSeconds;
      reflex.watch(Math.max(whole, trySeconds * (1 + this.#others)));
      this.#triggers.clear();
    }
    if (grasp !== this.#grasp) {
      this.#grasp = grasp;
      this.#graspsBefore = this.hand.grasps;
    }
    if (skill.state !== "failed") skill.run(this.#whole ? this.instruction : subgoal.text, epoch);
  }

  #ageOf(act: Act): number {
    return this.parts.clock.now() - act.since.observedAt;
  }

  #rested(act: Act, eager: boolean): boolean {
    const interval = eager && this.#ageOf(act) < FRESH_SECONDS ? FRESH_INTERVAL_SECONDS : SLOW_INTERVAL_SECONDS;
    return this.parts.clock.now() >= (this.#lookedAt.get(act) ?? Number.NEGATIVE_INFINITY) + interval;
  }

  async #look(question: Question): Promise<void> {
    const { index, act } = question;
    this.#lookedAt.set(act, this.parts.clock.now());
    await this.judge.answer(question);
    if (act.verdict === "unknown" && act.testimony && index === this.judge.pointer) {
      this.#tell(act, "lookAgain", "the verdict is unknown");
    }
  }

  async #lookAtPlacement(): Promise<void> {
    const question = this.judge.placement();
    if (question === undefined || !this.#rested(question.act, true)) return;
    // After a slip the grasp is judged first, so that the policy is told at once.
    if (this.hand.phase.kind === "slipped" && this.hand.phase.testimony === undefined) return;
    if (!this.parts.evidence.ripe(this.judge.request(question))) return;
    await this.#look(question);
    // A policy that has the whole task may yet open it, and a new plan would not change its prompt.
    const closed = question.act.testimony?.claims.some(({ targetClosed }) => targetClosed);
    if (closed && !this.#whole) this.judge.shutOut = question.index;
  }

  async #lookAtGrasp(): Promise<void> {
    const question = this.judge.hold();
    if (question === undefined) return;
    const { phase } = this.hand;
    const { grip } = this.pace.body();
    const earned = this.judge.pointer > question.index;
    let worthIt: boolean;
    if (phase.kind !== "closed") {
      worthIt = phase.verdict !== "failed" && grip !== "moving" && this.#rested(phase, true);
    } else if (earned && (phase.verdict === "achieved" || phase.seenCarried)) {
      const jolted = this.#triggers.delete("contact") || this.#triggers.delete("torqueSpike");
      worthIt = jolted || (grip !== "holding" && this.#rested(phase, false));
    } else {
      const placing = this.judge.placement();
      const deferred = earned && placing !== undefined && this.#ageOf(placing.act) < PLACEMENT_FIRST_SECONDS;
      // One look can be wrong, so a failed grasp is looked at for as long as the fingers may hold something.
      const open = phase.verdict !== "failed" || grip !== "empty";
      worthIt =
        open && !deferred && this.#rested(phase, true) && this.parts.evidence.ripe(this.judge.request(question));
    }
    if (worthIt) await this.#look(question);
  }

  /** Its answer joins the next look. One that may confirm calls for that look at once. */
  async #hearVerifier(): Promise<Setback | undefined> {
    const { judge, hand } = this;
    if (judge.done) return undefined;
    const { pointer: index, epoch } = judge;
    const subgoal = judge.subgoal(index);
    // Pictures from before the fingers last moved are of a grasp or a placement that is over.
    const notBefore = (judge.deed()?.act ?? hand.phase).since.observedAt;
    const answer = judge.consultant.poll(subgoal, index, epoch, notBefore)?.answer;
    if (answer === "complete" && judge.consultant.confirms(subgoal.effect)) {
      const question = judge.deed() ?? (index === judge.grasp ? judge.hold() : judge.placement());
      if (question) await judge.answer(question);
      return undefined;
    }
    if (this.parts.settings.recovery.intervene === "never") return undefined;
    // An arm that Pawl holds for a camera or a server is not stuck.
    const { state, deliberate } = this.parts.skill;
    if (answer === "recover" && state !== "waiting" && !deliberate)
      return { code: "stuck", why: "the verifier says that the arm is stuck" };
    const done = answer === "complete" && this.#deed.needsPerson;
    return done ? { code: "seemsDone", why: "the verifier takes it to be done" } : undefined;
  }

  #setback(): Setback | undefined {
    const { skill, settings } = this.parts;
    const { intervene, ownTries } = settings.recovery;
    const { phase, grasps } = this.hand;
    const stillSeconds = this.#stillness.poll();
    if (skill.state === "failed") return { code: "skillFailed", why: "the policy failed" };
    // It may be about a subgoal that has just been earned.
    if (skill.obstacle && this.judge.pointer === this.#announced)
      return { code: skill.obstacle.code, why: skill.obstacle.message };
    if (this.#triggers.has("budgetSpent"))
      return { code: "budgetSpent", why: "the policy's time for this try is spent" };
    if (intervene === "never") return undefined;
    if (stillSeconds >= this.#pauseAllowed()) return { code: "noProgress", why: "the policy makes no progress" };
    // The grip on a handle is no try at the grasp that the pointer has just reached.
    if (this.judge.deed() || isDeed(this.judge.subgoals, this.#grasp)) return undefined;
    if (this.judge.blocked) return { code: "contradicted", why: this.judge.blocked };

    const other = said(phase, "identity", "refutes") && this.pace.body().grip === "holding";
    const failed = phase.verdict === "failed" && !(other && this.#others > 0);
    if (failed && intervene === "stop") return { code: "failedVerdict", why: "a verdict failed" };
    if (this.#wrongFor(failed && other) >= settings.recovery.wrongObjectSeconds) {
      return { code: "wrongObject", why: "the fingers hold something else" };
    }
    const tries = grasps - this.#graspsBefore - this.#others;
    if (tries > ownTries && (failed || (phase.kind === "opened" && this.judge.placement() === undefined))) {
      return { code: "ownTriesSpent", why: `the policy has closed its fingers ${tries} times in vain` };
    }
    if (failed) this.#tell(phase, "policyRetries", "the verdict is failed");
    return undefined;
  }

  /** Policies hesitate. A short stillness ends the turn only if there is a verdict to act on, or one to be had. */
  #pauseAllowed(): number {
    const { triggers, recovery } = this.parts.settings;
    if (this.judge.deed()) return this.#deed.finished ? triggers.noProgressSeconds : recovery.pauseSeconds;
    const { phase } = this.hand;
    const doubted =
      phase.testimony !== undefined &&
      phase.verdict !== "achieved" &&
      !(phase.seenCarried && this.judge.pointer > this.judge.grasp);
    const finished = phase.kind === "opened" && this.judge.placement() !== undefined;
    return doubted || finished || this.pace.body().grip === "empty"
      ? triggers.noProgressSeconds
      : recovery.pauseSeconds;
  }

  /** For how long the looks have all shown a wrong object. */
  #wrongFor(wrong: boolean): number {
    const lookedAt = this.hand.phase.testimony?.lookedAt;
    this.#wrongSince = wrong ? (this.#wrongSince ?? lookedAt) : undefined;
    return this.#wrongSince === undefined || lookedAt === undefined ? -1 : lookedAt - this.#wrongSince;
  }

  #tell(act: Act, rung: Rung, why: string): void {
    if (this.#told.get(act) === rung || this.#told.get(act) === "policyRetries") return;
    this.#told.set(act, rung);
    tellRung(this.parts, this.judge, rung, why);
  }
}
