import { messageOf, Refusal } from "../../../core/errors.js";
import type { ArmOutput } from "../../parts.js";
import type { Command } from "../../reflex/buffers.js";
import type { RosHost } from "../hardware.js";
import type { Publisher } from "../node.js";
import { stated } from "../stated.js";
import { wallSeconds } from "../wall-clock.js";
import type { Controller } from "./controller.js";
import { LeadWatch } from "./lead-watch.js";
import { Parameters } from "./parameters.js";
import { type ArmSettings, nodeOf, OUTPUTS, periodOf } from "./settings.js";
import { StallWatch } from "./stall-watch.js";
import { Standstill } from "./standstill.js";

/** Room for the longest trajectory. */
const MESSAGE_BYTES = 65_536;
/** Reliable matches every subscriber. Each command replaces the one before, so only the newest is worth resending. */
const QUALITY = { depth: 1, reliable: true };
/** A node's services show themselves within this of its subscriptions. */
const SERVICE_SECONDS = 1.5;
/** Samples jitter, so a command may go this share of a period early. */
const EARLY_SHARE = 0.25;

/** Publishes the reflex's commands. Nothing else in Pawl holds a publisher to the arm. */
export class CommandWriter implements ArmOutput {
  readonly #settings: ArmSettings;
  readonly #arm: Publisher;
  readonly #bytes = Buffer.alloc(MESSAGE_BYTES);
  readonly #period: number;
  readonly #standstill: Standstill;
  readonly #stalls: StallWatch;
  readonly #lead: LeadWatch;
  readonly #parameters: Parameters | undefined;
  #sampledAt = Number.NaN;
  #dueAt = Number.NEGATIVE_INFINITY;
  #driving = false;
  #unsent = false;
  #closed = false;
  #mode: "unset" | "setting" | "set";

  constructor(
    private readonly host: RosHost,
    private readonly controller: Controller,
  ) {
    const { arm } = host.settings.ros;
    this.#settings = arm;
    this.#period = periodOf(arm);
    this.#mode = controller.prepare ? "unset" : "set";
    this.#standstill = new Standstill(host);
    this.#stalls = new StallWatch(host);
    this.#lead = new LeadWatch(host);
    this.#arm = host.node.advertise(OUTPUTS[arm.output].type, stated(arm.topic, "ros.arm.topic"), QUALITY);
    const node = OUTPUTS[arm.output].trusting ? nodeOf(arm) : stated(nodeOf(arm), "ros.arm.node");
    this.#parameters = node === undefined ? undefined : new Parameters(host.node, node, () => this.#closed);
  }

  async start(): Promise<void> {
    if (!OUTPUTS[this.#settings.output].trusting) return this.#check();
    const node = this.#parameters?.node;
    if (this.#parameters && (await this.#checkIfAnswered(this.#parameters))) return;
    this.host.warn(
      `The controller behind ${this.#settings.topic} answers no parameters${node ? ` as ${node}` : ""}, so its ` +
        "settings are unchecked. Set ros.arm.node to its node.",
    );
  }

  /** The controller may have been restarted, in another mode or with other settings. */
  async recover(): Promise<void> {
    if (OUTPUTS[this.#settings.output].trusting) return;
    await this.#check();
    await this.#prepare();
  }

  missing(): string[] {
    if (this.#arm.subscriptionCount > 0) return [];
    const { topic, output } = this.#settings;
    return [
      `${topic} (ros.arm.topic) has no subscriber. Is its controller active, and does it take a ${OUTPUTS[output].type}?`,
    ];
  }

  /** A stop binds only this process, so nothing else may command the arm. */
  refuseRivals(): void {
    if (!this.#hasRival()) return;
    const { topic, output } = this.#settings;
    throw new Refusal(
      "armTaken",
      `${topic} (ros.arm.topic) has another publisher, such as a second Pawl. End it; a killed node stays listed ` +
        `for about 20 s.${output === "crisp" ? "" : " If it is known to be idle, set ros.arm.allowOtherPublishers."}`,
    );
  }

  robotHalted(halted: boolean): void {
    this.#standstill.robotHalted = halted;
  }

  send(command: Command): void {
    const { clock, reflex } = this.host;
    const now = clock.now();
    if (this.#mode === "unset") this.#prepareOnceAlone();
    const admitted = this.#stalls.admits(command, now, this.#driving);
    // A tick sends nothing of its own accord, so only a step shows that the reflex has let go.
    const sampled = !Object.is(reflex.sample.observedAt, this.#sampledAt);
    this.#sampledAt = reflex.sample.observedAt;
    if (sampled || command.send) this.#driving = command.send;
    if (!admitted) this.#unsent = false;

    if (command.send && admitted) {
      this.controller.take(command);
      this.#standstill.sent(command);
      this.#lead.sent(command);
      this.#unsent = true;
    } else if (sampled && !command.send) {
      this.#stand(now);
    }
    // Braking that a tick began does not wait for its turn.
    const urgent = command.send && !sampled;
    if (this.#unsent && (urgent || now >= this.#dueAt - EARLY_SHARE * this.#period)) this.#publish(now);
  }

  close(): void {
    const now = this.host.clock.now();
    // A stop may have come since the last sample.
    if (!this.#driving && !Number.isNaN(this.#sampledAt)) this.#stand(now);
    if (this.#unsent) this.#publish(now);
    this.#closed = true;
  }

  #stand(now: number): void {
    const rest = this.#standstill.idle(now);
    if (rest === undefined) return;
    this.controller.stand(rest, now);
    this.#unsent = true;
  }

  async #check(): Promise<void> {
    if (this.#parameters === undefined) return;
    this.#parameters.allow(this.host.settings.ros.startTimeoutSeconds);
    await this.controller.check(this.#parameters);
  }

  async #prepare(): Promise<void> {
    if (this.#parameters === undefined) return;
    this.#parameters.allow(this.host.settings.ros.startTimeoutSeconds);
    await this.controller.prepare?.(this.#parameters);
    this.#mode = "set";
  }

  /** Not in `start`, so that neither `pawl doctor` nor a second Pawl changes the mode under whoever is driving. */
  #prepareOnceAlone(): void {
    if (!this.host.node.discovered || this.#hasRival()) return;
    this.#mode = "setting";
    this.#prepare().catch((error) => this.#closed || this.host.raise("controllerFault", messageOf(error)));
  }

  #hasRival(): boolean {
    return !this.#settings.allowOtherPublishers && this.#arm.otherPublishers() > 0;
  }

  #publish(now: number): void {
    if (this.#mode !== "set") {
      this.#unsent = false;
      return;
    }
    const length = this.controller.write(this.#bytes);
    if (length > 0) this.#arm.publish(this.#bytes.subarray(0, length));
    this.#unsent = length > 0 && this.controller.behind === true;
    this.#dueAt =
      Math.min(Math.max(this.#dueAt, now - EARLY_SHARE * this.#period), now + EARLY_SHARE * this.#period) +
      this.#period;
  }

  /** Half of the time is left to the cell, which begins to wait for its signals only after this. */
  async #checkIfAnswered(parameters: Parameters): Promise<boolean> {
    parameters.allow(this.host.settings.ros.startTimeoutSeconds / 2);
    let unheardAt = wallSeconds();
    await parameters.until(() => {
      if (this.#arm.subscriptionCount === 0) unheardAt = wallSeconds();
      return parameters.available || wallSeconds() - unheardAt > SERVICE_SECONDS;
    });
    if (!parameters.available) return false;
    try {
      await this.controller.check(parameters);
      return true;
    } catch (error) {
      if (error instanceof Refusal && error.code === "controllerUnread") return false;
      throw error;
    }
  }
}
