import { Refusal } from "../../../core/errors.js";
import type { Part, PartHost } from "../../parts.js";
import type { RosNode } from "../node.js";
import { FrankaRecovery } from "./franka-recovery.js";
import type { SafetySettings } from "./settings.js";
import { type Hazard, Signal, type SignalSpec } from "./signal.js";
import { buttonTopics, frankaTopic, urTopics } from "./topics.js";

const WATCHES_PER_SURVEY = 25;
/** After a stall of Pawl's own, the timer runs before the messages that waited. That is no silence of theirs. */
const LONGEST_WATCH_SECONDS = 0.05;

export interface SafetyHost extends Pick<PartHost, "clock" | "raise"> {
  readonly node: Pick<RosNode, "graph" | "subscribeRaw" | "action">;
  readonly reflex: { stop(): object | undefined };
  /** Hears of each change in whether the robot's driver says that it obeys no commands. */
  halted(isSo: boolean): void;
}

/** Keeps a stop latched for as long as the emergency stop or the robot's driver says so, moving or idle. */
export class Safety implements Part {
  readonly #host: SafetyHost;
  readonly #signals: readonly Signal[];
  /** Those that are the driver's own. */
  readonly #states: readonly Signal[];
  readonly #franka: FrankaRecovery | undefined;
  /** What each signal's standing hazard was raised as. */
  readonly #raised = new Map<Signal, Hazard["code"] | undefined>();
  /** A stop has been raised that the reflex may not have read. */
  #queued = false;
  #armed = false;
  #halted = false;
  #watches = 0;
  #watchedAt: number | undefined;

  constructor(host: SafetyHost, settings: SafetySettings) {
    const listen = (spec: SignalSpec): Signal => new Signal(host.node, spec, () => this.enforce());
    const { driver, recoveryAction } = settings;
    this.#host = host;
    if (driver === "franka")
      this.#franka = new FrankaRecovery(host.node, listen(frankaTopic(settings)), recoveryAction);
    this.#states = this.#franka ? [this.#franka.state] : driver === "ur" ? urTopics(settings).map(listen) : [];
    this.#signals = [...buttonTopics(settings).map(listen), ...this.#states];
    // A name that ROS does not take is refused here, and not at every tick.
    this.#survey();
  }

  /** A stop that stands is not among them: the cell starts, with that stop latched. */
  missing(): string[] {
    const unknown = this.#signals.flatMap((signal) => signal.lack() ?? signal.ambiguity() ?? []);
    return [...unknown, ...(this.#franka?.missing() ?? [])];
  }

  /** A line for each stop that a topic reports now. */
  standing(): string[] {
    return this.#signals.flatMap((signal) => signal.told()?.detail ?? []);
  }

  /**
   * Once the cell has started. Until then, a latched topic may still be repeating its history. Throws a `Refusal` if
   * discovery has shown a second publisher meanwhile, whose release may have hidden the first one's press.
   */
  arm(): void {
    this.#survey();
    const doubts = this.#signals.flatMap((signal) => signal.ambiguity() ?? []);
    if (doubts.length > 0) throw new Refusal("signalMissing", doubts.join(" "));
    this.#armed = true;
  }

  /** Just before a turn of the reflex. */
  watch(): void {
    const now = this.#host.clock.now();
    const seconds = Math.min(now - (this.#watchedAt ?? now), LONGEST_WATCH_SECONDS);
    this.#watchedAt = now;
    if (this.#watches++ % WATCHES_PER_SURVEY === 0) this.#survey();
    for (const signal of this.#signals) signal.watch(seconds);
    this.enforce();
    this.#queued = false;
  }

  /** Raises each hazard as it begins, and again if the latch has been lifted from under it. */
  enforce(): void {
    if (!this.#armed) return;
    for (const signal of this.#signals) {
      const hazard = signal.hazard();
      const unlatched = !this.#queued && this.#host.reflex.stop() === undefined;
      if (hazard && (unlatched || hazard.code !== this.#raised.get(signal))) {
        this.#host.raise(hazard.code, hazard.detail);
        this.#queued = true;
      }
      this.#raised.set(signal, hazard?.code);
    }
    const halted = this.#states.some((signal) => signal.told() !== undefined);
    if (halted !== this.#halted) this.#host.halted(halted);
    this.#halted = halted;
  }

  async recover(): Promise<void> {
    const franka = this.#franka;
    this.#survey();
    if (franka?.needed) {
      this.#refuseHazards(this.#signals.filter((signal) => signal !== franka.state));
      await franka.recover();
    }
    this.#refuseHazards(this.#signals);
  }

  #survey(): void {
    for (const signal of this.#signals) signal.survey();
  }

  #refuseHazards(signals: readonly Signal[]): void {
    const lines = signals.flatMap((signal) => signal.lack() ?? signal.hazard()?.detail ?? signal.ambiguity() ?? []);
    if (lines.length > 0)
      throw new Refusal("stopped", `The stop stays latched while its cause stands: ${lines.join(" ")}`);
  }
}
