import { messageOf } from "../../../core/errors.js";
import type { RosNode } from "../node.js";

/** Why the arm must not move. */
export interface Hazard {
  readonly code: "emergencyStop" | "robotStopped";
  readonly detail: string;
}

export interface SignalSpec {
  /** The config key that names it. */
  readonly key: string;
  readonly topic: string;
  readonly type: string;
  /** What it latches when it cannot be heard. */
  readonly lost: Hazard["code"];
  /** For a topic that repeats: the longest silence. */
  readonly heartbeatSeconds?: number | undefined;
  /** For a fast topic whose states last: only the newest message is read, at each `watch`. */
  readonly fast?: boolean;
  /** Throws for a malformed message. */
  read(bytes: Buffer): number;
  judge(value: number): Hazard | undefined;
}

/** Enough that a short press is not overwritten by its release. */
const DEPTH = 16;

/** One topic that says whether the arm may move. Not knowing counts as no. */
export class Signal {
  /** Undefined unless a publisher that is still there has said it. */
  value: number | undefined;
  /** The kinds of publisher that have a subscription. */
  readonly #kinds = new Set<string>();
  #publishers: readonly string[] = [];
  #unusable: string | undefined;
  #malformed = false;
  #unread: Buffer | undefined;
  #heardSinceSurvey = false;
  #silentSeconds = 0;

  constructor(
    private readonly node: Pick<RosNode, "graph" | "subscribeRaw">,
    readonly spec: SignalSpec,
    private readonly onMessage: () => void,
  ) {}

  /**
   * Follows the graph. It subscribes as each publisher offers, since no one choice does: a latched subscription hears
   * no volatile publisher, a volatile one misses the state at the start, and best effort may lose a press.
   */
  survey(): void {
    const { topic, type, fast = false } = this.spec;
    const listed = this.node.graph.publishers(topic);
    const usable = listed.filter((publisher) => publisher.type === type);
    const before = this.#publishers.length;
    this.#publishers = [...new Set(usable.map(({ node }) => node))];
    if (before > 1 && this.#publishers.length < before && this.spec.heartbeatSeconds === undefined) {
      // The last word may be that of the one that has left. A new subscription has a latched one repeat its own.
      this.value = undefined;
      this.#kinds.clear();
    }
    this.#unusable = usable.length === 0 && listed[0] ? `is a ${listed[0].type}, and must be a ${type}.` : undefined;
    if (usable.length === 0 && !this.#heardSinceSurvey) this.value = undefined;
    this.#heardSinceSurvey = false;
    for (const { reliable, latched } of usable) {
      const quality = fast ? { depth: 1, reliable: false } : { depth: DEPTH, reliable, latched };
      const kind = JSON.stringify(quality);
      try {
        if (!this.#kinds.has(kind)) this.node.subscribeRaw(type, topic, quality, (bytes) => this.#hear(bytes));
        this.#kinds.add(kind);
      } catch (error) {
        this.#unusable = `cannot be read. ${messageOf(error)}`;
      }
    }
  }

  /** @param seconds since the last call. */
  watch(seconds: number): void {
    this.#silentSeconds += seconds;
    if (this.#unread) this.#read(this.#unread);
    this.#unread = undefined;
  }

  /** Why its state is not known now, if it is not. */
  lack(): string | undefined {
    const why = this.#why();
    return why && this.#named(why);
  }

  /** The word of one publisher may hide another's. That is no reason to stop, but none to start either. */
  ambiguity(): string | undefined {
    const names = this.#publishers;
    return names.length > 1 ? this.#named(`has several publishers (${names.join(", ")}). Keep one.`) : undefined;
  }

  /** What a publisher that is still heard reports. */
  told(): Hazard | undefined {
    return this.#why() ? undefined : this.#lastTold();
  }

  hazard(): Hazard | undefined {
    const told = this.#lastTold();
    if (told) return told;
    const lack = this.lack();
    return lack === undefined ? undefined : { code: this.spec.lost, detail: `so Pawl must assume, since ${lack}` };
  }

  #lastTold(): Hazard | undefined {
    const told = this.value === undefined ? undefined : this.spec.judge(this.value);
    return told && { code: told.code, detail: this.#named(told.detail) };
  }

  #why(): string | undefined {
    const { heartbeatSeconds = Number.POSITIVE_INFINITY, fast } = this.spec;
    if (this.#unusable) return this.#unusable;
    if (this.#publishers.length === 0) return "has no publisher. Start its node.";
    if (this.#malformed) return "sends malformed messages.";
    if (this.value === undefined)
      return `has sent nothing. ${fast ? "Is its controller active?" : "Publish it latched, or repeat it."}`;
    return this.#silentSeconds > heartbeatSeconds ? `has been silent for over ${heartbeatSeconds} s.` : undefined;
  }

  #named(text: string): string {
    return `${this.spec.topic} (${this.spec.key}) ${text}`;
  }

  #hear(bytes: Buffer): void {
    this.#silentSeconds = 0;
    this.#heardSinceSurvey = true;
    if (this.spec.fast) {
      this.#unread = bytes;
    } else {
      const stood = this.#lastTold();
      this.#read(bytes);
      // A release may come from a second publisher, which is gone again by the next survey.
      if (stood && !this.#lastTold()) this.survey();
      this.onMessage();
    }
  }

  #read(bytes: Buffer): void {
    try {
      this.value = this.spec.read(bytes);
      this.#malformed = false;
    } catch {
      this.#malformed = true;
    }
  }
}
