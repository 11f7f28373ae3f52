import type { Pose } from "../core/geometry.js";
import type { Body } from "../core/reflex.js";
import { SAME_GRIP_METRES } from "./former-grip.js";
import { gapOf, type Hand, unjudged } from "./hand.js";
import type { Judge } from "./judge.js";
import type { Recovery } from "./recovery.js";
import type { Pace, SupervisorParts } from "./run.js";
import { askPerson } from "./rungs.js";
import { stillNeeded } from "./steps.js";

/** Where a task was, in terms that outlive the process. It says where to look, and is itself no evidence. */
export interface Bookmark {
  readonly pointer: number;
  /** The arm had reached the start pose. */
  readonly begun: boolean;
  /** The earned placements and deeds, each with the tool's pose when it let go or was confirmed. */
  readonly placements: readonly { readonly subgoal: number; readonly tool: Pose }[];
  readonly retries: readonly { readonly subgoal: number; readonly spent: number }[];
  readonly fingersClosed: boolean;
  /** Where they stopped when they closed. */
  readonly gripMetres: number | undefined;
  /** Where the tool was then. */
  readonly graspedAt: Pose | undefined;
  /** Where they let go of something that is not judged yet. */
  readonly letGoAt: Pose | undefined;
}

/** Where a graph was does not outlive the process. */
export const FROM_THE_START: Bookmark = {
  pointer: 0,
  begun: false,
  placements: [],
  retries: [],
  fingersClosed: false,
  gripMetres: undefined,
  graspedAt: undefined,
  letGoAt: undefined,
};

/** Regains after a restart, by new looks, what a bookmark says was earned. */
export class Recheck {
  #bookmark: Bookmark;
  /** A person has asked for another try, so the arm may move out of the cameras' way. */
  mayMove = false;

  constructor(
    private readonly parts: SupervisorParts,
    private readonly pace: Pace,
    private readonly hand: Hand,
    private readonly judge: Judge,
    private readonly recovery: Recovery,
    bookmark: Bookmark,
  ) {
    this.#bookmark = bookmark;
    hand.graspedAt = bookmark.graspedAt;
    for (const { subgoal, spent } of bookmark.retries) recovery.retries.set(subgoal, spent);
  }

  /** What is left to be regained, for a second restart. */
  get bookmark(): Bookmark {
    return this.#bookmark;
  }

  /** The next placement is not so any more. It is done again, and so is all that followed it. */
  giveUp(): void {
    const { pointer } = this.judge;
    const placements = this.#bookmark.placements.filter(({ subgoal }) => subgoal < pointer);
    this.#bookmark = { ...this.#bookmark, pointer, placements, letGoAt: undefined };
  }

  /** In the task's order, and never past the bookmark's pointer. Asks a person about one that cannot be seen. */
  async placements(): Promise<void> {
    const { judge, recovery } = this;
    for (let next = this.#next(); next; next = this.#next()) {
      const { subgoal: index, tool } = next;
      if (this.#movedAgain(index)) {
        askPerson(
          this.parts,
          judge,
          "movedSince",
          "it was done before the restart, but the thing has been moved since",
          index,
        );
      }
      if (this.mayMove && !this.#gripped()) {
        await recovery.moves.liftClear();
        await recovery.moves.toStart();
      }
      this.mayMove = false;
      const act = unjudged(this.#bodyAt(tool));
      await judge.lookUntilSure({ index, act, earned: true });
      if (act.verdict === "unknown") {
        askPerson(this.parts, judge, "cannotSee", "it was done before the restart, and cannot be seen now", index);
      }
      if (judge.pointer <= index) this.giveUp();
    }
  }

  /** Takes over what the fingers were doing, which may move the arm. Gives whether they were closed. */
  async fingers(): Promise<boolean> {
    const { judge, hand, recovery } = this;
    const { pointer, fingersClosed, letGoAt } = this.#bookmark;
    if (!this.#gripped()) {
      const tool = fingersClosed ? this.pace.body().tool : letGoAt;
      if (tool && hand.letGos.length === 0) hand.letGo(this.#bodyAt(tool));
      return false;
    }
    const { reflex, evidence, settings } = this.parts;
    reflex.carry(evidence.radiusOf(judge.subgoal(judge.grasp).effect.subject));
    if (hand.phase.kind === "start") await recovery.moves.takeOverGrip();
    const hold = judge.hold();
    if (hold === undefined || judge.pointer >= pointer || settings.recovery.intervene !== "recover") return true;
    await recovery.decide(hold);
    if (hold.act.verdict === "unknown") {
      askPerson(this.parts, judge, "cannotSee", "it was done before the restart, and cannot be seen now", hold.index);
    }
    return true;
  }

  #next(): Bookmark["placements"][number] | undefined {
    const { pointer, placements } = this.#bookmark;
    const due = this.judge.pointer + (this.judge.deed() ? 0 : 1);
    return placements.find(({ subgoal }) => subgoal === due && subgoal < pointer);
  }

  #movedAgain(index: number): boolean {
    return !stillNeeded(this.judge.subgoals, index, this.#bookmark.pointer - 1);
  }

  #gripped(): boolean {
    const { fingersClosed, gripMetres = 0 } = this.#bookmark;
    const body = this.pace.body();
    // A thing can be nearly as wide as the fingers open.
    const asBefore = (body.openingMetres ?? 0) < gripMetres + SAME_GRIP_METRES;
    return fingersClosed && (asBefore || gapOf(body, this.parts.settings.gripper) !== "wide");
  }

  /** The old place under today's time, so that only new pictures count. */
  #bodyAt(tool: Pose): Body {
    return { ...this.pace.body(), tool };
  }
}
