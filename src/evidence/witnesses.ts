import type { Speaker } from "../core/claims.js";
import { type Clock, sleep, withDeadline } from "../core/clock.js";
import type { Effect } from "../core/effects.js";
import type { Evidence, LookRequest, LostWitness, Testimony } from "../core/evidence.js";
import type { Frame } from "../core/frames.js";
import { distance } from "../core/geometry.js";
import { Listeners } from "../core/listeners.js";
import type { CameraFeed } from "../perception/camera-feed.js";
import type { Senses } from "../perception/senses.js";
import { type Glance, glanceThrough, type Spot, sightOf } from "./glance.js";
import { lostWitnesses } from "./lost.js";
import { type Lapses, Panel, type PanelParts } from "./panel.js";
import { type Cut, cutStrip, spans } from "./strips.js";

export interface EvidenceParts extends PanelParts {
  readonly clock: Clock;
  readonly senses: Senses;
}

/** The two moments at which a look senses. They have the same `id`. */
export type LookEvent =
  | { readonly id: number; readonly glance: Glance; readonly strips: readonly Cut[] }
  | { readonly id: number; readonly testimony: Testimony; readonly lapses: Lapses };

/** A little under the age at which the gate stops hearing a claim. */
const DEADLINE_SECONDS = 1.5;
const POLL_SECONDS = 0.01;

/** Takes a look with the live senses, and puts it before the panel. */
export class Witnesses implements Evidence {
  readonly #parts: EvidenceParts;
  readonly #panel: Panel;
  readonly #listeners = new Listeners<LookEvent>();
  #searched: { readonly frame: Frame; readonly name: string; readonly spots: readonly Spot[] } | undefined;
  #looks = 0;

  constructor(parts: EvidenceParts) {
    this.#parts = parts;
    this.#panel = new Panel(parts);
  }

  /** Returns the function that unsubscribes. */
  onLook(listener: (event: LookEvent) => void): () => void {
    return this.#listeners.add(listener);
  }

  witnessesFor(effect: Effect): { able: Speaker[]; advice: string } {
    const { catalogue, recogniser, senses } = this.#parts;
    const { target, drawn } = catalogue.subjectOf(effect);
    const targetKnown = drawn ?? (target && ("place" in target || recogniser.knows(target.thing.name)));
    const stranger = recogniser.knows(effect.subject) ? (targetKnown ? undefined : effect.target) : effect.subject;
    const cameras = effect.kind === "held" ? "a calibrated camera" : "a calibrated camera with depth, or two without";
    const lost = this.lost().find(({ witness }) => witness === (effect.kind === "held" ? "identity" : "geometry"));
    const lack = drawn
      ? `It is drawn on camera "${drawn.camera}", and the cell has no such scene camera.`
      : `It takes ${cameras}: see cameras in the cell file. ${lost?.why ?? ""}`.trim();
    return {
      able: this.#panel.able(effect, senses.feeds.map(sightOf), senses.body()),
      advice: stranger ? catalogue.adviceFor(stranger) : lack,
    };
  }

  lost(): LostWitness[] {
    return lostWitnesses(this.#parts.senses.feeds);
  }

  radiusOf(name: string): number {
    return this.#parts.catalogue.thing(name).sizeMetres / 2;
  }

  ripe(request: LookRequest): boolean {
    const { senses, clock, settings } = this.#parts;
    const { effect, since } = request;
    const live = senses.feeds.filter((feed) => feed.outage(clock.now()) === undefined);
    const ready = (feed: CameraFeed): boolean => {
      const strip = cutStrip(glanceThrough(senses, feed, request), effect, clock.now(), settings);
      if (typeof strip === "string" || !spans(effect, strip.before, strip.after, settings)) return false;
      return (
        effect.kind === "held" || distance(strip.after.tool.position, since.tool.position) >= settings.withdrawMetres
      );
    };
    return live.length > 0 && live.every(ready);
  }

  async look(request: LookRequest): Promise<Testimony> {
    const { clock, senses, catalogue } = this.#parts;
    const { drawn, thing } = catalogue.subjectOf(request.effect);
    const grasp = drawn && senses.feed(drawn.camera)?.atGraspBefore(request.since.observedAt);
    const atGrasp = grasp && (await this.#spotsIn(grasp, thing.name));
    const behind = (feed: CameraFeed): boolean =>
      feed.outage(clock.now()) === undefined && (feed.frames.at(-1)?.observedAt ?? 0) < request.notBefore;
    while (senses.feeds.some(behind)) await sleep(clock, POLL_SECONDS);

    const id = ++this.#looks;
    const feel = () => senses.body() ?? request.since;
    const body = feel();
    const cameras = senses.feeds.map((feed) => ({
      ...glanceThrough(senses, feed, request),
      ...(feed.camera.name === grasp?.camera && { atGrasp }),
    }));
    const glance = { at: clock.now(), request, body, cameras };
    const strips = this.#panel.strips(glance);
    this.#listeners.tell({ id, glance, strips });
    const { testimony: own, lapses } = await this.#panel.hear(glance, strips, {
      feel,
      inTime: (work) => this.#inTime(work),
    });
    // Not in the panel, since a replay takes a granted claim from the recording.
    const testimony = request.heard ? { ...own, claims: [...own.claims, request.heard] } : own;
    this.#listeners.tell({ id, testimony, lapses });
    return testimony;
  }

  /** A glance holds these in place of the frame, which is too old for a replay to have. Undefined if it is damaged. */
  async #spotsIn(frame: Frame, name: string): Promise<readonly Spot[] | undefined> {
    if (this.#searched?.frame === frame && this.#searched.name === name) return this.#searched.spots;
    try {
      const blobs = await this.#inTime(this.#parts.recogniser.find(name, frame));
      this.#searched = { frame, name, spots: blobs.map(({ centroid, areaPixels }) => ({ centroid, areaPixels })) };
      return this.#searched.spots;
    } catch {
      return undefined;
    }
  }

  #inTime<T>(work: Promise<T>): Promise<T> {
    const late = (): Error => new Error(`no answer in ${DEADLINE_SECONDS} s`);
    return withDeadline(this.#parts.clock, DEADLINE_SECONDS, work, late);
  }
}
