// The states of a managed ROS 2 node, under the names and numbers of lifecycle_msgs. rclnodejs has them too, but its
// transitions cannot wait for an arm to brake, and one that is not allowed ends the process.
import { Listeners } from "../../core/listeners.js";

export const STATE_IDS = {
  unknown: 0,
  unconfigured: 1,
  inactive: 2,
  active: 3,
  finalized: 4,
  configuring: 10,
  cleaningup: 11,
  shuttingdown: 12,
  activating: 13,
  deactivating: 14,
} as const;
export type LifecycleState = keyof typeof STATE_IDS;

type Request = "configure" | "cleanup" | "activate" | "deactivate" | "shutdown";

export interface Transition {
  readonly id: number;
  readonly label: Request | "transition_success" | "transition_failure";
  readonly from: LifecycleState;
  readonly to: LifecycleState;
}

export const TRANSITIONS: readonly Transition[] = (
  [
    [1, "configure", "unconfigured", "configuring"],
    [10, "transition_success", "configuring", "inactive"],
    [11, "transition_failure", "configuring", "unconfigured"],
    [2, "cleanup", "inactive", "cleaningup"],
    [20, "transition_success", "cleaningup", "unconfigured"],
    [3, "activate", "inactive", "activating"],
    [30, "transition_success", "activating", "active"],
    [4, "deactivate", "active", "deactivating"],
    // An arm that may not have stopped is no reason to take tasks again.
    [40, "transition_success", "deactivating", "inactive"],
    [41, "transition_failure", "deactivating", "inactive"],
    [5, "shutdown", "unconfigured", "shuttingdown"],
    [6, "shutdown", "inactive", "shuttingdown"],
    [7, "shutdown", "active", "shuttingdown"],
    [50, "transition_success", "shuttingdown", "finalized"],
    [51, "transition_failure", "shuttingdown", "finalized"],
  ] as const
).map(([id, label, from, to]) => ({ id, label, from, to }));

/** What each transition waits for. One that rejects has failed, and whoever began that work tells of it. */
export type Work = Readonly<Record<"configure" | "deactivate" | "shutdown", () => Promise<unknown>>>;

export class Lifecycle {
  readonly #work: Partial<Record<Transition["label"], () => Promise<unknown>>>;
  readonly #listeners = new Listeners<Transition>();
  #state: LifecycleState = "unconfigured";
  #bringingUp = false;

  constructor(work: Work) {
    this.#work = work;
  }

  get state(): LifecycleState {
    return this.#state;
  }

  /** Whether the arm may be set moving. While the node brings itself up, the operator's own rules decide. */
  get admits(): boolean {
    return this.#state === "active" || this.#bringingUp;
  }

  /** Those that a client may ask for now. */
  get available(): Transition[] {
    return TRANSITIONS.filter(({ from, label }) => from === this.#state && !label.startsWith("transition_"));
  }

  onTransition(listener: (transition: Transition) => void): () => void {
    return this.#listeners.add(listener);
  }

  async bringUp(): Promise<void> {
    this.#bringingUp = true;
    if (await this.change("configure")) await this.change("activate");
    this.#bringingUp = false;
  }

  /** By label or by number. The state changes, and the work begins, before this returns. */
  async change(wanted: string | number): Promise<boolean> {
    const transition = this.available.find(({ id, label }) => wanted === id || wanted === label);
    if (transition === undefined) return false;
    this.#take(transition);
    const [work] = await Promise.allSettled([this.#work[transition.label]?.()]);
    const outcome = work.status === "fulfilled" ? "transition_success" : "transition_failure";
    const ending = TRANSITIONS.find(({ from, label }) => from === transition.to && label === outcome);
    if (ending) this.#take(ending);
    return work.status === "fulfilled";
  }

  #take(transition: Transition): void {
    this.#state = transition.to;
    this.#listeners.tell(transition);
  }
}
