import { add, type Pose } from "../core/geometry.js";
import type { Trigger } from "../core/reflex.js";
import type { MoveOrder } from "../core/skills.js";
import type { Act, Hand } from "./hand.js";
import type { Judge, Question } from "./judge.js";
import type { Pace, SupervisorParts } from "./run.js";
import { askPerson, tellRung } from "./rungs.js";

/** Put down from just above, so that the thing is not pressed into the table. */
const SET_DOWN_METRES = 0.002;

const raised = ({ position, rotation }: Pose, metres: number): Pose => ({
  position: add(position, [0, 0, metres]),
  rotation,
});

/** How Pawl moves the arm and the fingers itself. `Recovery` decides when. */
export class OwnMoves {
  #backedOff: Act | undefined;

  constructor(
    private readonly parts: SupervisorParts,
    private readonly pace: Pace,
    private readonly hand: Hand,
    private readonly judge: Judge,
  ) {}

  /** Returns whether the arm arrived. A policy with no start pose starts from where it is. */
  async toStart(joints = this.parts.skill.startJoints): Promise<boolean> {
    return joints === undefined || this.pace.during(this.parts.mover.toJoints(joints, this.#order("contact")));
  }

  #order(...stopOn: Trigger[]): MoveOrder {
    return { epoch: this.judge.epoch, signal: this.pace.cutShort, stopOn };
  }

  /** Fingers that never come to rest are left to the verdicts, which then cannot tell. */
  async settle(): Promise<void> {
    const { clock, settings } = this.parts;
    const deadline = clock.now() + settings.recovery.patienceSeconds;
    const moving = (): boolean => this.pace.body().grip === "moving" && clock.now() < deadline;
    while (!this.pace.body().atRest || moving()) await this.pace.tick();
  }

  /** A grasp shows in a small lift. A placement shows from above it, or with the arm out of the way. */
  viewpoints({ act }: Question): (() => Promise<boolean>)[] {
    const { clearMetres } = this.parts.settings.recovery;
    const body = this.pace.body();
    if (act === this.judge.deed()?.act) {
      return this.hand.mayHold(body) ? [] : [() => this.backOff(), () => this.toStart()];
    }
    if (act === this.hand.phase) {
      // Runs that are cut short one after another must not take the hand ever higher.
      const high = body.tool.position[2] - act.since.tool.position[2] > 2 * clearMetres;
      const by = (metres: number): Promise<boolean> =>
        high ? this.#move(raised(body.tool, -metres), "contact") : this.#move(raised(body.tool, metres));
      return [0.5, 1].map((share) => () => by(share * clearMetres));
    }
    // The hand is not sent across the table for an old let-go, nor with something in its fingers.
    if (act !== this.hand.letGos.at(-1) || (this.hand.mayHold(body) && body.grip !== "empty")) return [];
    return [() => this.#move(raised(act.since.tool, 2 * clearMetres), "contact"), () => this.toStart()];
  }

  /** Lets go of any handle and rises, once in a try. The hand may be under something, so contact stops it. */
  async backOff(): Promise<boolean> {
    const act = this.judge.deed()?.act;
    if (this.pace.body().gripperCommand === "closed") await this.open();
    if (act === this.#backedOff) return true;
    this.#backedOff = act;
    return this.#move(raised(this.pace.body().tool, this.parts.settings.recovery.clearMetres), "contact");
  }

  /** The fingers open only where they closed. */
  async putBack(why: string): Promise<void> {
    const from = this.hand.graspedAt;
    if (from === undefined) this.#cannotPutBack("the fingers may hold something whose place is not known");
    const { recovery, workspace } = this.parts.settings;
    if (from.position[2] > workspace.tableHeightMetres + recovery.putBackMetres) {
      this.#cannotPutBack("the fingers may hold something, and they closed too high to let go of it there");
    }
    tellRung(this.parts, this.judge, "putBack", why);
    const { tool } = this.pace.body();
    const height = Math.max(tool.position[2], from.position[2] + recovery.clearMetres / 2);
    const { phase } = this.hand;
    const onTo = async (pose: Pose): Promise<boolean> =>
      this.hand.phase === phase && (await this.#move(pose, "contact", "slip")) && this.hand.phase === phase;
    await this.#move(raised(tool, height - tool.position[2]), "slip");
    if ((await onTo(raised(from, height - from.position[2]))) && (await onTo(raised(from, SET_DOWN_METRES)))) {
      return this.open();
    }

    // Something is in the way, or the thing fell out on the way and may now lie under the hand.
    await this.liftClear();
    await this.settle();
    const hold = this.hand.phase === phase ? undefined : this.judge.hold();
    if (hold) await this.judge.lookUntilSure(hold);
    if (this.hand.mayHold(this.pace.body())) {
      this.#cannotPutBack("what the fingers hold cannot be put back where it was");
    }
  }

  /** What was never refuted may be the right thing. Anything else has to be taken out. */
  #cannotPutBack(why: string): never {
    const { kind, verdict } = this.hand.phase;
    const undecided = kind !== "start" && verdict === "unknown" && !this.judge.deed();
    askPerson(this.parts, this.judge, "cannotPutBack", why, undecided ? this.judge.grasp : "fingers");
  }

  async liftClear(): Promise<void> {
    const { tool } = this.pace.body();
    const low = (this.hand.graspedAt ?? tool).position[2];
    const rise = low + this.parts.settings.recovery.clearMetres - tool.position[2];
    if (rise > 0.01) await this.#move(raised(tool, rise));
  }

  async open(): Promise<void> {
    this.hand.puttingBack = true;
    const opened = await this.pace.during(this.parts.mover.open(this.#order()));
    this.hand.puttingBack = false;
    if (!opened) askPerson(this.parts, this.judge, "gripperStuck", "the fingers do not open", "cell");
  }

  /** Makes the reflex the owner of a grip from before a restart. Closing again keeps whatever is in it. */
  async takeOverGrip(): Promise<void> {
    this.hand.takingOver = true;
    const closed = await this.pace.during(this.parts.mover.close(this.#order()));
    if (!closed) askPerson(this.parts, this.judge, "gripperStuck", "the fingers do not come to rest", "cell");
    await this.settle();
  }

  /** A plain lift is not stopped by contact, which the weight of a heavy thing also fires. */
  #move(pose: Pose, ...stopOn: Trigger[]): Promise<boolean> {
    return this.pace.during(this.parts.mover.toPose(pose, this.#order(...stopOn)));
  }
}
