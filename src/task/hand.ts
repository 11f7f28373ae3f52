import type { Verdict } from "../core/claims.js";
import type { Testimony } from "../core/evidence.js";
import type { Body, Trigger } from "../core/reflex.js";

/** From one move of the fingers to the next. Each is judged afresh. */
export interface Phase {
  readonly kind: "start" | "closed" | "slipped" | "opened";
  readonly since: Body;
  /** The fingers may have brought the named thing here, so it may lie at its target. */
  readonly carried: boolean;
  verdict: Verdict;
  testimony: Testimony | undefined;
}

/** Longer than fingers take to close, so that the baseline has no contact force in it. */
const BASELINE_SECONDS = 0.5;

/** What the fingers have done, as the triggers tell it. */
export class Hand {
  phase: Phase;
  /** The arm when the fingers last closed: where anything in them came from. */
  graspedAt: Body | undefined;
  emptyHanded: Body | undefined;
  grasps = 0;
  #lastOpen: Body | undefined;

  constructor(body: Body) {
    this.phase = { kind: "start", since: body, carried: false, verdict: "unknown", testimony: undefined };
  }

  sample(body: Body): void {
    if (body.grip !== "open" || body.observedAt < (this.#lastOpen?.observedAt ?? -Infinity) + BASELINE_SECONDS) return;
    this.emptyHanded = this.#lastOpen ?? body;
    this.#lastOpen = body;
  }

  feel(trigger: Trigger, since: Body): void {
    const { kind, carried, verdict } = this.phase;
    const begin = (next: Phase["kind"], mayCarry: boolean): void => {
      this.phase = { kind: next, since, carried: mayCarry, verdict: "unknown", testimony: undefined };
    };
    // A slip's own verdict is `failed`, yet the thing may have fallen into its place.
    const brought = carried && (kind === "slipped" || verdict !== "failed");
    if (trigger === "closed") {
      // Fingers that close further after a slip are still on the same grasp.
      if (kind === "start" || kind === "opened") {
        this.graspedAt = since;
        this.grasps += 1;
      }
      begin("closed", since.grip !== "empty");
    } else if (trigger === "slip") {
      begin("slipped", brought);
    } else if (trigger === "release") {
      begin("opened", brought || (kind === "closed" && verdict === "achieved"));
    }
  }

  /** Only a failed verdict in which the fingers felt nothing shows that opening them drops nothing. */
  mayHold(body: Body): boolean {
    const { verdict, testimony } = this.phase;
    const feltEmpty = testimony?.claims.some(({ witness, stance }) => witness === "grip" && stance === "refutes");
    return body.gripperCommand === "closed" && !(verdict === "failed" && feltEmpty && body.grip === "empty");
  }
}
