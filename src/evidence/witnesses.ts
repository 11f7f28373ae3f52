import type { Speaker } from "../core/claims.js";
import { sleep, withDeadline } from "../core/clock.js";
import type { Effect, Subgoal } from "../core/effects.js";
import type { Evidence, LookRequest, LostWitness, Testimony } from "../core/evidence.js";
import { distance } from "../core/geometry.js";
import type { Grounding, Located, Search } from "../core/grounding.js";
import { Listeners } from "../core/listeners.js";
import type { Recogniser } from "../core/things.js";
import type { CameraFeed } from "../perception/camera-feed.js";
import { adviceOn } from "./advice.js";
import { Baselines } from "./baselines.js";
import { bystandersIn } from "./bystanders.js";
import { isDispute } from "./dispute.js";
import { type Glance, glanceThrough, type Sight, sightOf } from "./glance.js";
import { isSlide, slidThing } from "./look.js";
import { lostWitnesses } from "./lost.js";
import { type Lapses, Panel, type PanelParts, partsWith } from "./panel.js";
import { Settler, type SettlerParts } from "./settler.js";
import { type Cut, cutStrip, spans } from "./strips.js";
import { justWithdrew, SLIDE_SECONDS } from "./withdrawal.js";

export type EvidenceParts = SettlerParts;

/** The two moments at which a look senses. They have the same `id`. */
export type LookEvent =
  | { readonly id: number; readonly glance: Glance; readonly strips: readonly Cut[] }
  | { readonly id: number; readonly testimony: Testimony; readonly lapses: Lapses };

type Earlier = Pick<Sight, "atGrasp" | "atStart" | "bystanders">;

/** A little under the age at which the gate stops hearing a claim. */
const DEADLINE_SECONDS = 1.5;
const POLL_SECONDS = 0.01;

/** Takes a look with the live senses, and puts it before the panel. */
export class Witnesses implements Evidence {
  readonly #parts: EvidenceParts;
  readonly #panel: Panel;
  readonly #listeners = new Listeners<LookEvent>();
  readonly #baselines = new Baselines();
  readonly #settler: Settler;
  #doubted = false;
  #looks = 0;
  #lookedAt = Number.NEGATIVE_INFINITY;

  constructor(parts: EvidenceParts) {
    this.#parts = parts;
    this.#panel = new Panel(parts);
    this.#settler = new Settler(parts);
  }

  /** Returns the function that unsubscribes. */
  onLook(listener: (event: LookEvent) => void): () => void {
    return this.#listeners.add(listener);
  }

  witnessesFor(effect: Effect): { able: Speaker[]; advice: string } {
    const { senses } = this.#parts;
    const meanings = this.#settler.meaningsFor(effect);
    return {
      able: this.#panel.able(effect, senses.feeds.map(sightOf), senses.body(), meanings),
      advice: this.#settler.lacks(effect) ?? adviceOn(effect, partsWith(this.#parts, meanings), this.lost()),
    };
  }

  settle(subgoals: readonly Subgoal[], index: number): Promise<string | undefined> {
    return this.#settler.settle(subgoals, index);
  }

  forget(): void {
    this.#settler.forget();
    this.#doubted = false;
  }

  bind(thing: Located): Promise<string> {
    return this.#settler.bind(thing);
  }

  /** See `Settler.follow`. */
  follow(search: Search, signal?: AbortSignal): Promise<Grounding> | undefined {
    return this.#settler.follow(search, signal);
  }

  lost(): LostWitness[] {
    return lostWitnesses(this.#parts.senses.feeds);
  }

  radiusOf(name: string): number {
    const meaning = this.#settler.meaningOf(name);
    return this.#parts.catalogue.with(meaning ? [[name, meaning]] : []).thing(name).sizeMetres / 2;
  }

  ripe(request: LookRequest): boolean {
    const { senses, clock, settings, catalogue } = this.#parts;
    const { effect, since } = request;
    if (isSlide(request)) this.#baselines.framesAtStart(senses.feeds, request);
    const live = senses.feeds.filter((feed) => feed.outage(clock.now()) === undefined);
    const ready = (feed: CameraFeed): boolean => {
      const glance = glanceThrough(senses, feed, request);
      const strip = cutStrip(glance, effect, clock.now(), settings);
      if (typeof strip === "string" || !spans(effect, strip.before, strip.after, settings)) return false;
      if (isSlide(request)) {
        // A try is long, and each look's frames are recorded whole.
        const due = clock.now() >= this.#lookedAt + SLIDE_SECONDS;
        return due || justWithdrew(catalogue.subjectOf(effect), glance.views, settings);
      }
      const released = effect.target !== undefined;
      return !released || distance(strip.after.tool.position, since.tool.position) >= settings.withdrawMetres;
    };
    return live.length > 0 && live.every(ready);
  }

  async look(request: LookRequest): Promise<Testimony> {
    const { clock, senses } = this.#parts;
    const meanings = this.#settler.meaningsFor(request.effect);
    const earlier = await this.#earlier(request, partsWith(this.#parts, meanings));
    const behind = (feed: CameraFeed): boolean =>
      feed.outage(clock.now()) === undefined && (feed.frames.at(-1)?.observedAt ?? 0) < request.notBefore;
    while (senses.feeds.some(behind)) await sleep(clock, POLL_SECONDS);

    const id = ++this.#looks;
    this.#lookedAt = clock.now();
    const feel = () => senses.body() ?? request.since;
    const body = feel();
    const cameras = senses.feeds.map((feed) => ({
      ...glanceThrough(senses, feed, request),
      ...earlier.get(feed.camera.name),
      ...(this.#doubted && { doubted: true }),
    }));
    const glance = { at: clock.now(), request, body, cameras, meanings };
    const strips = this.#panel.strips(glance);
    this.#listeners.tell({ id, glance, strips });
    const { testimony: own, lapses } = await this.#panel.hear(glance, strips, {
      feel,
      inTime: (work) => this.#inTime(work),
      found: (thing, view, blobs) => {
        const feed = senses.feed(view.frame.camera);
        // A meaning has its own record of lookalikes.
        if (request.effect.kind !== "held" || thing.meaning || feed?.camera.mount !== "scene") return;
        const stands = bystandersIn(view, blobs, thing, this.#parts.tableHeightMetres);
        this.#baselines.noteBystanders(feed, request, thing.name, stands);
      },
    });
    this.#doubted ||= own.claims.some(isDispute);
    // Not in the panel, since a replay takes a granted claim from the recording.
    const testimony = request.heard ? { ...own, claims: [...own.claims, request.heard] } : own;
    this.#listeners.tell({ id, testimony, lapses });
    return testimony;
  }

  /** By camera, where the thing seemed to be before the hand acted. */
  async #earlier(request: LookRequest, { catalogue, recogniser }: PanelParts): Promise<Map<string, Earlier>> {
    const { senses } = this.#parts;
    const find: Recogniser["find"] = (name, frame) => this.#inTime(recogniser.find(name, frame));
    const subject = catalogue.subjectOf(request.effect);
    const { drawn, thing } = subject;
    const earlier = new Map<string, Earlier>();
    if (isSlide(request)) {
      for (const frame of this.#baselines.framesAtStart(senses.feeds, request))
        earlier.set(frame.camera, { atStart: await this.#baselines.spotsIn(frame, slidThing(subject).name, find) });
    } else if (drawn) {
      const frame = senses.feed(drawn.camera)?.atGraspBefore(request.since.observedAt);
      if (frame) earlier.set(frame.camera, { atGrasp: await this.#baselines.spotsIn(frame, thing.name, find) });
    } else if (request.graspedAt) {
      for (const feed of senses.feeds) {
        const bystanders = this.#baselines.bystanders(feed, request, thing.name);
        if (bystanders.length > 0) earlier.set(feed.camera.name, { bystanders });
      }
    }
    return earlier;
  }

  #inTime<T>(work: Promise<T>): Promise<T> {
    const late = (): Error => new Error(`no answer in ${DEADLINE_SECONDS} s`);
    return withDeadline(this.#parts.clock, DEADLINE_SECONDS, work, late);
  }
}
