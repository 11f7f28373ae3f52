import type { Cell } from "../core/cell.js";
import { samePicture } from "../core/encodings.js";
import type { Frame } from "../core/frames.js";
import type { News, NewsSource } from "../core/news.js";
import type { Post } from "./link.js";
import { PictureTray } from "./picture-tray.js";
import type { Latency, PolicyCall, Sample } from "./protocol.js";

const REPORT_MS = 100;
const MAX_STEPS = 4096;

export type Watched = Pick<Cell, "clock" | "cameras" | "onFrame"> & {
  readonly reflex: Pick<Cell["reflex"], "tap" | "body">;
};

/** All of the console that runs on the reflex's thread: it notes what happens, and posts it on. */
export class Lookout {
  readonly tray: PictureTray;
  readonly #cell: Watched;
  readonly #post: Post;
  readonly #ends: readonly (() => void)[];
  readonly #timer = setInterval(() => this.report(), REPORT_MS);
  readonly #steps = new Float64Array(2 * MAX_STEPS);
  /** By camera: the newest frame that was no repeat. */
  readonly #frames = new Map<string, Frame>();
  #filled = 0;
  #steppedAt = Number.NaN;
  #signals: Sample[] = [];
  #latencies: Latency[] = [];
  #policy: PolicyCall | undefined;
  #policyErrors = 0;
  #verdicts = 0;

  constructor(cell: Watched, news: NewsSource, post: Post) {
    this.tray = new PictureTray(post);
    this.#cell = cell;
    this.#post = post;
    this.#ends = [
      cell.reflex.tap({ turn: (now, sampled, wallSeconds) => sampled && this.#step(now, wallSeconds) }),
      cell.onFrame((frame) => this.#see(frame)),
      news.onNews((item) => this.#hear(item)),
    ];
  }

  report(): void {
    const { clock, reflex, cameras } = this.#cell;
    const at = clock.now();
    const age = (sensed: { readonly observedAt: number } | undefined) => sensed && Math.max(0, at - sensed.observedAt);
    const ages = {
      joints: age(reflex.body()),
      cameras: cameras.map(({ name }) => ({ name, seconds: age(this.#frames.get(name)) })),
    };
    const steps = this.#steps.slice(0, this.#filled);
    const gathered = { signals: this.#signals, latencies: this.#latencies, policy: this.#policy };
    this.#post({ type: "report", report: { at, ages, steps, policyErrors: this.#policyErrors, ...gathered } });
    this.#filled = 0;
    this.#signals = [];
    this.#latencies = [];
    this.#policy = undefined;
    this.#policyErrors = 0;
  }

  close(): void {
    clearInterval(this.#timer);
    for (const end of this.#ends) end();
    this.tray.watch(false);
  }

  #step(now: number, wallSeconds: number): void {
    // Only a simulator that outruns the wall's clock fills it.
    if (this.#filled === this.#steps.length) this.report();
    this.#steps[this.#filled++] = wallSeconds;
    this.#steps[this.#filled++] = now - this.#steppedAt;
    this.#steppedAt = now;
  }

  #see(frame: Frame): void {
    const { camera, observedAt } = frame;
    const last = this.#frames.get(camera);
    const noiseFree = this.#cell.cameras.find(({ name }) => name === camera)?.noiseFree;
    // A frozen driver stamps its old picture anew. A live one's noise ends the comparison within a few bytes.
    if (last !== undefined && !noiseFree && samePicture(last, frame)) return;
    this.#frames.set(camera, frame);
    this.tray.put({ role: "live", camera, at: observedAt }, frame);
  }

  #ask({ id, at, prompt, state, pictures }: Omit<Extract<News, { type: "policyRequest" }>, "type">): void {
    this.#policy = { id, at, prompt, state, keys: pictures.map(({ key }) => key) };
    for (const { key, camera, image } of pictures) this.tray.put({ role: "policy", id, key, camera, at }, image);
  }

  #hear(news: News): void {
    switch (news.type) {
      case "signals": {
        const { at, openingMetres, forceNewtons, speedMetresPerS, alteredMetres } = news;
        this.#signals.push({ at, openingMetres, forceNewtons, speedMetresPerS, alteredMetres });
        break;
      }
      case "policyRequest":
        this.#ask(news);
        break;
      case "agentRequest": {
        const { id, at, subgoal: prompt, attempt, pictures } = news;
        // A correction is about the pictures that are on show.
        if (attempt === 1) this.#ask({ id, at, prompt, state: {}, pictures });
        break;
      }
      case "policyReply":
        if (news.error === undefined) this.#latencies.push({ at: news.at, seconds: news.seconds });
        else this.#policyErrors++;
        break;
      case "verdict": {
        const id = ++this.#verdicts;
        const { type, at, lookedAt, subgoal, claims, ruling } = news;
        const pictures = news.pictures.map(({ after, tracks }) => ({ camera: after.camera, tracks }));
        this.#post({ type: "news", news: { type, id, at, lookedAt, subgoal, claims, ruling, pictures } });
        for (const pair of news.pictures) {
          for (const role of ["before", "after"] as const)
            this.tray.put({ role, id, camera: pair[role].camera, at: pair[role].observedAt }, pair[role]);
        }
        break;
      }
      case "graph":
      case "node":
        this.#post({ type: "workflow", news });
        break;
      case "task":
        if (!news.routine) this.#post({ type: "news", news });
        break;
      case "subgoal":
      case "trigger":
      case "recovery":
      case "note":
      case "fault":
      case "result":
      case "order":
        this.#post({ type: "news", news });
    }
  }
}
