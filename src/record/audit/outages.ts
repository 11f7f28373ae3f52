import type { Body } from "../../core/reflex.js";
import type { CameraFeed } from "../../perception/camera-feed.js";
import type { OutputSettings } from "../../robot/reflex/settings.js";
import type { Gaps } from "./gaps.js";

/** A signal that is missing for less time is only slow to start. */
const GRACE_SECONDS = 0.5;

/** Notices where a camera, the gripper's state or the force is out while the joints go on. */
export class Outages {
  readonly #seenAt = new Map<string, number>();

  constructor(
    private readonly gaps: Gaps,
    private readonly feeds: readonly CameraFeed[],
    private readonly signals: OutputSettings["signals"],
  ) {}

  /** Whether the signal was ever there. */
  seen(source: "gripper" | "force"): boolean {
    return this.#seenAt.has(source);
  }

  check({ observedAt: now, openingMetres, forceNewtons }: Body): void {
    const { opening, effort, wrench } = this.signals;
    // A gap in the joints is one in everything, and is told once.
    const resumedAt = this.gaps.endOf("joints");
    for (const feed of this.feeds) {
      const from = Math.max(feed.frames.at(-1)?.observedAt ?? 0, resumedAt);
      const outage = now - from > feed.maxAgeSeconds ? feed.outage(now) : undefined;
      if (outage) this.gaps.add(`camera ${feed.camera.name}`, from, now, outage.replace(/ for [\d.]+ s$/, ""));
    }
    const watch = (source: string, value: unknown, message: string): void => {
      if (value !== undefined) this.#seenAt.set(source, now);
      const from = Math.max(this.#seenAt.get(source) ?? 0, resumedAt);
      if (now - from > GRACE_SECONDS) this.gaps.add(source, from, now, message);
    };
    if (opening) watch("gripper", openingMetres, "the fingers' position is missing");
    if (effort || wrench !== "none") watch("force", forceNewtons, "the wrench or the effort is missing");
  }
}
