import type { CellStatus } from "../../core/operator.js";
import type { Report, Start } from "../link.js";
import {
  type Ages,
  type Entry,
  type Hello,
  type Latency,
  type PolicyCall,
  PROTOCOL,
  type Pulse,
  type Sample,
  STALE_SECONDS,
  type VerdictNews,
} from "../protocol.js";
import { WorkflowShown } from "./workflow.js";

const KEPT = { news: 100, faults: 20, signals: 600, latencies: 600 } as const;
/** By the wall's clock, since a simulator's may be what has stopped. */
const STALLED_MS = 2000;

function keep<T>(list: T[], more: readonly T[], most: number): void {
  list.push(...more.slice(-most));
  list.splice(0, list.length - most);
}

/** What a client that joins now needs to know, and whether all is well. */
export class Present {
  status: CellStatus;
  ages: Ages = { cameras: [] };
  readonly workflow = new WorkflowShown();
  readonly #cameras: Hello["cameras"];
  readonly #news: Entry[] = [];
  readonly #faults: Hello["faults"][number][] = [];
  readonly #signals: Sample[] = [];
  readonly #latencies: Latency[] = [];
  #verdict: VerdictNews | undefined;
  #policy: PolicyCall | undefined;
  #beat = Math.floor(performance.now());
  #steppedAt = Number.NEGATIVE_INFINITY;

  constructor({ cameras, status }: Start) {
    this.#cameras = cameras;
    this.status = status;
  }

  /** A beat is this thread's time in milliseconds. */
  secondsSince(beat: number = this.#beat): number {
    return (performance.now() - beat) / 1000;
  }

  hear(news: Entry): void {
    if (news.type === "verdict") this.#verdict = news;
    if (news.type === "fault") keep(this.#faults, [news], KEPT.faults);
    keep(this.#news, [news.type === "verdict" ? { ...news, pictures: [] } : news], KEPT.news);
  }

  pulse({ at, ages, signals, latencies, policy, steps }: Report): Pulse {
    this.#beat = Math.floor(performance.now());
    if (steps.length > 0) this.#steppedAt = this.#beat;
    this.ages = ages;
    this.#policy = policy ?? this.#policy;
    keep(this.#signals, signals, KEPT.signals);
    keep(this.#latencies, latencies, KEPT.latencies);
    return { type: "pulse", beat: this.#beat, at, ages, signals, latencies, policy, path: this.workflow.grown() };
  }

  hello(): Hello {
    return {
      type: "hello",
      protocol: PROTOCOL,
      beat: this.#beat,
      cameras: this.#cameras,
      status: this.status,
      verdict: this.#verdict,
      policy: this.#policy,
      workflow: this.workflow.drawn(),
      faults: this.#faults,
      news: this.#news,
      signals: this.#signals,
      latencies: this.#latencies,
    };
  }

  /** Codes only, since /healthz needs no token. A latched stop is none of them: a restart would not mend it. */
  problems(): string[] {
    const now = performance.now();
    if (now - this.#beat > STALLED_MS) return ["loopStalled"];
    if (this.status.state === "starting") return ["starting"];
    return [
      ...(now - this.#steppedAt > STALLED_MS ? ["jointsSilent"] : []),
      ...(this.ages.cameras.some(({ seconds }) => seconds === undefined || seconds > STALE_SECONDS)
        ? ["cameraStale"]
        : []),
    ];
  }
}
