import type { Body } from "../../../core/reflex.js";
import type { Command } from "../../reflex/buffers.js";
import type { RosHost } from "../hardware.js";
import { largestGap } from "./controller.js";
import { driveOf } from "./settings.js";
import { toolGap } from "./tool-gap.js";

const GLANCE_SECONDS = 0.1;
/** Long enough for a press on purpose. */
const PINNED_SECONDS = 2;
/** As shares of the lead. The guard aims at 95% of it. */
const PINNED_SHARE = 0.85;
const STIRRED_SHARE = 0.05;

/** A setpoint waits for the arm, so it never trails by its tolerance. This notices an arm that does not come. */
export class LeadWatch {
  readonly #lead: number;
  readonly #cartesian: boolean;
  #glancedAt = Number.NEGATIVE_INFINITY;
  #pinned: { readonly at: number; readonly body: Body } | undefined;

  constructor(private readonly host: RosHost) {
    const drive = driveOf(host.settings.ros.arm);
    this.#lead = drive.kind === "setpoint" ? drive.maxLead : Infinity;
    this.#cartesian = drive.kind === "setpoint" && drive.space === "cartesian";
  }

  sent(command: Command): void {
    const { at } = command;
    if (this.#lead === Infinity || at - this.#glancedAt < GLANCE_SECONDS) return;
    const unbroken = at - this.#glancedAt < PINNED_SECONDS / 2;
    this.#glancedAt = at;
    const { reflex, settings } = this.host;
    const body = reflex.body();
    const lead = body ? this.#gap(body, command.positions, command.tool) : 0;
    if (!body || reflex.stop() || lead < PINNED_SHARE * this.#lead) {
      this.#pinned = undefined;
      return;
    }
    const pinned = unbroken ? this.#pinned : undefined;
    if (!pinned || this.#gap(body, pinned.body.joints, pinned.body.tool) > STIRRED_SHARE * this.#lead) {
      this.#pinned = { at, body };
    } else if (at - pinned.at >= PINNED_SECONDS) {
      this.#pinned = undefined;
      const figure = `${lead.toFixed(3)} ${this.#cartesian ? "m" : "rad"}`;
      this.host.raise(
        "notFollowing",
        `for ${PINNED_SECONDS} s it has stood ${figure} from what ${settings.ros.arm.topic} is sent`,
      );
    }
  }

  #gap(body: Body, joints: ArrayLike<number>, tool: Body["tool"]): number {
    return this.#cartesian ? toolGap(body.tool, tool) : largestGap(body.joints, joints);
  }
}
