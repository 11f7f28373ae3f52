import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { VERDICTS } from "../../core/claims.js";
import type { CellStatus } from "../../core/operator.js";
import type { Report } from "../link.js";
import type { Entry } from "../protocol.js";
import type { Present } from "./present.js";

const STATES = {
  starting: 0,
  idle: 0,
  checking: 0,
  planning: 0,
  running: 0,
  paused: 0,
  needs_person: 0,
  stopped: 0,
} satisfies Record<CellStatus["state"], 0>;

/** Every label takes its values from a fixed list or from the cell file's cameras. */
export class Metrics {
  readonly #registry = new Registry();
  readonly #step = this.#histogram(
    "step_duration_seconds",
    "Wall time of one reflex step.",
    [5e-6, 1e-5, 2e-5, 5e-5, 1e-4, 2e-4, 5e-4, 1e-3, 5e-3],
  );
  readonly #period = this.#histogram(
    "step_period_seconds",
    "The cell's time from one reflex step to the next.",
    [5e-4, 9e-4, 1.1e-3, 1.5e-3, 2.5e-3, 5e-3, 0.011, 0.025, 0.05, 0.1, 0.25],
  );
  readonly #latency = this.#histogram(
    "policy_latency_seconds",
    "From a request to the policy to its chunk.",
    [0.01, 0.025, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5, 3, 10],
  );
  readonly #loopAge = this.#gauge("loop_age_seconds", "Wall time since the reflex's thread last reported.");
  readonly #jointsAge = this.#gauge("joints_age_seconds", "Age of the newest joint sample.");
  readonly #frameAge = this.#gauge("frame_age_seconds", "Age of the newest frame that was no repeat.", "camera");
  readonly #state = this.#gauge("state", "1 for the cell's present state.", "state");
  readonly #clients = this.#gauge("console_clients", "Open WebSockets.");
  readonly #policyErrors = this.#counter("policy_errors_total", "Calls to the policy that failed.");
  readonly #verdicts = this.#counter("verdicts_total", "The gate's rulings.", "verdict");
  readonly #faults = this.#counter("faults_total", "Faults.", "code", "response");
  readonly #results = this.#counter("results_total", "Runs that have ended.", "outcome");
  readonly dropped = this.#counter("console_dropped_pictures_total", "Pictures that a slow client lost.");
  readonly denied = this.#counter("console_denied_total", "Requests that were turned away.", "code");

  constructor() {
    for (const verdict of VERDICTS) this.#verdicts.inc({ verdict }, 0);
  }

  get contentType(): string {
    return this.#registry.contentType;
  }

  report({ steps, latencies, policyErrors }: Report): void {
    steps.forEach((seconds, index) => {
      if (Number.isFinite(seconds)) (index % 2 === 0 ? this.#step : this.#period).observe(seconds);
    });
    for (const { seconds } of latencies) this.#latency.observe(seconds);
    this.#policyErrors.inc(policyErrors);
  }

  hear(news: Entry): void {
    if (news.type === "verdict") this.#verdicts.inc({ verdict: news.ruling.verdict });
    else if (news.type === "fault") this.#faults.inc({ code: news.fault.code, response: news.fault.response });
    else if (news.type === "result") this.#results.inc({ outcome: news.outcome });
  }

  text(present: Present, clients: number): Promise<string> {
    const { ages, status } = present;
    this.#loopAge.set(present.secondsSince());
    this.#jointsAge.set(ages.joints ?? Number.POSITIVE_INFINITY);
    for (const { name, seconds } of ages.cameras)
      this.#frameAge.set({ camera: name }, seconds ?? Number.POSITIVE_INFINITY);
    for (const [state, value] of Object.entries({ ...STATES, [status.state]: 1 })) this.#state.set({ state }, value);
    this.#clients.set(clients);
    return this.#registry.metrics();
  }

  #histogram(name: string, help: string, buckets: number[]): Histogram {
    return new Histogram({ name: `pawl_${name}`, help, buckets, registers: [this.#registry] });
  }

  #gauge(name: string, help: string, ...labelNames: string[]): Gauge {
    return new Gauge({ name: `pawl_${name}`, help, labelNames, registers: [this.#registry] });
  }

  #counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name: `pawl_${name}`, help, labelNames, registers: [this.#registry] });
  }
}
