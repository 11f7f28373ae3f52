import type { Rung } from "../core/progress.js";
import type { Trigger } from "../core/reflex.js";
import type { Hand, Phase } from "./hand.js";
import type { Judge } from "./judge.js";
import type { Pace, SupervisorParts } from "./run.js";

/** Why the skill's turn is over, short of the task being done. */
export interface Setback {
  readonly code: "noProgress" | "budgetSpent" | "wrongObject" | "ownTriesSpent" | "failedVerdict" | "skillFailed";
  readonly why: string;
}

const LOOK_INTERVAL_SECONDS = 0.08;
/** How often a carried thing is looked at when the fingers cannot feel it. */
const WATCH_INTERVAL_SECONDS = 0.7;

/** One turn of the skill, judged while the arm moves. It never moves the arm itself. */
export class Attempt {
  readonly #triggers = new Set<Trigger>();
  #announced = -1;
  #grasp = -1;
  #graspsBefore = 0;
  #budgetEnd = 0;
  #lookedAt = Number.NEGATIVE_INFINITY;
  #told: { readonly phase: Phase; readonly rung: Rung } | undefined;

  constructor(
    private readonly parts: SupervisorParts,
    private readonly pace: Pace,
    private readonly hand: Hand,
    private readonly judge: Judge,
    private readonly instruction: string,
  ) {}

  /** Undefined once every subgoal is earned. */
  async run(): Promise<Setback | undefined> {
    const unsubscribe = this.parts.reflex.onEvent((event) => {
      if (event.type === "trigger") this.#triggers.add(event.trigger);
    });
    try {
      while (!this.judge.done) {
        this.#prompt();
        await this.#lookIfWorthIt();
        if (this.judge.done) break;
        if (this.judge.pointer !== this.#announced) this.#prompt();
        await this.pace.tick();
        const setback = this.#setback();
        if (setback) return setback;
      }
      return undefined;
    } finally {
      unsubscribe();
    }
  }

  #prompt(): void {
    const { skill, reflex, evidence, settings, report, clock } = this.parts;
    const { pointer: index, grasp, epoch } = this.judge;
    const subgoal = this.judge.subgoal(index);
    if (index !== this.#announced) {
      this.#announced = index;
      report({ type: "subgoal", at: clock.now(), index, subgoal });
      reflex.carry(evidence.radiusOf(subgoal.effect.subject));
      this.#budgetEnd = clock.now() + settings.recovery.attemptSeconds;
      this.#triggers.clear();
      this.#rearm();
    }
    if (grasp !== this.#grasp) {
      this.#grasp = grasp;
      this.#graspsBefore = this.hand.grasps;
    }
    // Changing the prompt is an intervention too.
    const whole = skill.prompting === "task" || settings.recovery.intervene === "never";
    if (skill.state !== "failed") skill.run(whole ? this.instruction : subgoal.text, epoch);
  }

  #rearm(): void {
    this.parts.reflex.watch(this.#budgetEnd - this.parts.clock.now());
    this.#triggers.delete("noProgress");
  }

  async #lookIfWorthIt(): Promise<void> {
    const { judge, hand } = this;
    const { clock, evidence } = this.parts;
    const { phase } = hand;
    const index = judge.question();
    const waited = clock.now() - this.#lookedAt;
    if (index === undefined || phase.verdict === "failed" || waited < LOOK_INTERVAL_SECONDS) return;

    if (phase.verdict === "unknown") {
      const ripe = phase.kind === "slipped" ? this.pace.body().grip !== "moving" : evidence.ripe(judge.request(index));
      if (!ripe) return;
      this.#lookedAt = clock.now();
      await judge.answer(index);
      if (phase.verdict === "unknown" && index === judge.pointer)
        this.#tell(phase, "lookAgain", "the verdict is unknown");
      if (judge.pointer > index && phase.kind === "opened") await judge.reviewPlacements(index);
    } else if (phase.kind === "closed") {
      const jolted = this.#triggers.delete("contact") || this.#triggers.delete("torqueSpike");
      const numb = this.pace.body().grip !== "holding" && waited > WATCH_INTERVAL_SECONDS;
      if (!jolted && !numb) return;
      this.#lookedAt = clock.now();
      if ((await judge.look(index, false))?.verdict === "failed") phase.verdict = "failed";
    }
  }

  #setback(): Setback | undefined {
    const { skill, settings, clock } = this.parts;
    const { intervene, ownTries, wrongObjectSeconds, attemptSeconds } = settings.recovery;
    const { phase, grasps } = this.hand;
    if (skill.state === "failed") return { code: "skillFailed", why: "the policy failed" };
    // An arm that waits for a camera or a server is not a policy that has stalled.
    if (skill.state === "waiting") this.#rearm();
    if (this.#triggers.has("budgetSpent")) {
      return { code: "budgetSpent", why: `the policy has had ${attemptSeconds} s` };
    }
    if (intervene === "never") return undefined;
    if (this.#triggers.has("noProgress")) return { code: "noProgress", why: "the policy makes no progress" };

    const failed = phase.verdict === "failed";
    if (failed && intervene === "stop") return { code: "failedVerdict", why: "a verdict failed" };
    const wrong = phase.testimony?.claims.find(({ witness, stance }) => witness === "identity" && stance === "refutes");
    if (failed && wrong && this.pace.body().grip === "holding" && clock.now() > wrong.observedAt + wrongObjectSeconds) {
      return { code: "wrongObject", why: "the fingers hold something else" };
    }
    const tries = grasps - this.#graspsBefore;
    if (tries > ownTries && (failed || (phase.kind === "opened" && this.judge.question() === undefined))) {
      return { code: "ownTriesSpent", why: `the policy has closed its fingers ${tries} times in vain` };
    }
    if (failed) this.#tell(phase, "policyRetries", "the verdict is failed");
    return undefined;
  }

  #tell(phase: Phase, rung: Rung, why: string): void {
    if (this.#told?.phase === phase && this.#told.rung === rung) return;
    this.#told = { phase, rung };
    const { clock, report } = this.parts;
    report({ type: "recovery", at: clock.now(), rung, subgoal: this.judge.subgoal(this.judge.pointer), why });
  }
}
