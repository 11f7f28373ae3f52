// `--shadow`: the task is judged while something else drives the arm.
import type { Clock } from "../core/clock.js";
import type { Reflex } from "../core/reflex.js";
import type { Skill } from "../core/skills.js";
import { Fingers } from "../record/audit/fingers.js";
import type { Config } from "./config/schema.js";

const POLL_SECONDS = 0.01;
const ROW_SECONDS = 0.02;
/** Nothing here moves, so a short gap is no danger. */
const SILENCE_SECONDS = 1;
/** A goal that a new epoch or a hold has dropped is given again after this. */
const REPEAT_SECONDS = 0.1;

/** A shadow may run beside the Pawl that drives, so it takes neither that one's node name nor its journal. */
export function shadowed(config: Config): Config {
  const { ros, journal, recovery } = config;
  return {
    ...config,
    ros: { ...ros, nodeName: `${ros.nodeName}_shadow` },
    journal: { ...journal, file: undefined },
    recovery: { ...recovery, intervene: "never", autoResumes: 0 },
  };
}

/** Stands where the policy would. It tells the reflex what the measured fingers imply, so that the triggers fire. */
export class ShadowSkill implements Skill {
  readonly label = "none: a shadow, which sends nothing to the arm or the gripper";
  readonly prompting = "task";
  readonly startJoints = undefined;
  readonly failure = undefined;
  #epoch = 0;
  #cancel: (() => void) | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly reflex: Reflex,
    private readonly settings: Pick<Config, "gripper">,
  ) {}

  get state(): Skill["state"] {
    return this.#cancel ? "running" : "idle";
  }

  async warmUp(): Promise<void> {}

  run(_prompt: string, epoch: number): void {
    this.#epoch = epoch;
    if (this.#cancel === undefined) this.#follow(new Fingers(this.settings.gripper), Number.NEGATIVE_INFINITY);
  }

  halt(): void {
    this.#cancel?.();
    this.#cancel = undefined;
  }

  #follow(fingers: Fingers, toldAt: number): void {
    const told = this.reflex.stop() === undefined && this.#tell(fingers, toldAt);
    const at = told ? this.clock.now() : toldAt;
    this.#cancel = this.clock.after(POLL_SECONDS, () => this.#follow(fingers, at));
  }

  #tell(fingers: Fingers, toldAt: number): boolean {
    const { reflex } = this;
    const now = this.clock.now();
    const body = reflex.body();
    if (body === undefined) return false;
    // An idle reflex minds no silence, and a gap could hide a drop.
    if (now - body.observedAt > SILENCE_SECONDS || body.openingMetres === undefined) {
      reflex.raise("jointsStale", `the ${body.openingMetres === undefined ? "fingers" : "joints"} have fallen silent`);
      return false;
    }
    fingers.feel(body.openingMetres);
    const { goalMetres } = fingers;
    const heard = (goalMetres === 0) === (body.gripperCommand === "closed");
    if (goalMetres === undefined || heard || now - toldAt < REPEAT_SECONDS) return false;
    const rows = [{ values: body.joints, openingMetres: goalMetres }];
    reflex.renewLease();
    reflex.follow({
      epoch: this.#epoch,
      observedAt: now,
      startAt: now,
      stepSeconds: ROW_SECONDS,
      space: "joint",
      rows,
    });
    return true;
  }
}
