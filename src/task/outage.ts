import { OUTAGES } from "../core/faults.js";
import { Ending, type Pace, type SupervisorParts } from "./run.js";

const PROBE_SECONDS = 1;
/** An arm that strays this far while it waits has a person at it. */
const MOVED_RADIANS = 0.05;

/**
 * Waits for a camera or the policy's server to come back, as often as the user has allowed for one task. Nothing is
 * latched meanwhile and nothing is ever cleared, so any real stop ends the wait as it would end the run.
 */
export class Outages {
  /** The arm was moved during a wait. */
  touched = false;
  #spent = 0;

  constructor(
    private readonly parts: SupervisorParts,
    private readonly pace: Pace,
  ) {}

  covers(error: unknown): error is Ending {
    const { reflex, settings } = this.parts;
    const outage = error instanceof Ending && OUTAGES.includes(error.code);
    return outage && reflex.stop() === undefined && this.#spent < (settings.recovery.autoResumes ?? 0);
  }

  /** With the arm at rest. Gives whether the task may go on. */
  async waitOut({ code }: Ending, prompt: string): Promise<boolean> {
    const { clock, report, settings } = this.parts;
    const { autoResumes, autoResumeSeconds = 0 } = settings.recovery;
    const note = (text: string): void => report({ type: "note", at: clock.now(), text });
    const what = code === "cameraLost" ? "the camera" : "the policy's server";
    this.#spent += 1;
    this.pace.freezeBudget();
    note(`Stand clear: the arm goes on by itself if ${what} is back within ${autoResumeSeconds} s.`);
    const objection = await this.#wait(prompt, clock.now() + autoResumeSeconds);
    if (objection) note(`The arm will not go on by itself, since ${objection}.`);
    else note(`The outage is over. This is automatic resume ${this.#spent} of ${autoResumes}.`);
    return objection === undefined;
  }

  /** The skill leaves `cameraLost` unlatched while the task may still go on by itself. */
  async giveUp(error: unknown): Promise<void> {
    const { reflex, skill } = this.parts;
    if (!(error instanceof Ending && error.code === "cameraLost") || reflex.stop()) return;
    reflex.raise(error.code, skill.outage ?? "");
    await this.pace.tick();
  }

  async #wait(prompt: string, deadline: number): Promise<string | undefined> {
    const { clock, skill } = this.parts;
    const from = this.pace.body().joints;
    let probing = false;
    let back = false;
    let probeAt = clock.now();
    for (;;) {
      await this.pace.tick();
      const moved = this.pace.body().joints.some((joint, i) => Math.abs(joint - (from[i] ?? joint)) > MOVED_RADIANS);
      this.touched ||= moved;
      if (moved) return "it has been moved";
      if (back) return undefined;
      if (clock.now() > deadline) return "the outage has lasted too long";
      if (probing || clock.now() < probeAt) continue;
      probing = true;
      // This moves nothing, and passes only with fresh pictures and an answer.
      void skill.warmUp(prompt).then(() => {
        back = skill.failure === undefined;
        probing = false;
        probeAt = clock.now() + PROBE_SECONDS;
      });
    }
  }
}
