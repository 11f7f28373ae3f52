import type { Claim, Speaker } from "../core/claims.js";
import { type Clock, sleep, withDeadline } from "../core/clock.js";
import type { Effect } from "../core/effects.js";
import { messageOf } from "../core/errors.js";
import type { Evidence, LookRequest, Testimony } from "../core/evidence.js";
import { distance } from "../core/geometry.js";
import type { Blob, Pixels } from "../core/pixels.js";
import type { Recogniser } from "../core/things.js";
import type { CameraFeed } from "../perception/camera-feed.js";
import type { Senses } from "../perception/senses.js";
import type { Catalogue } from "./catalogue.js";
import { cannotTell, type EvidenceSettings, type Look, type Subject, type Witness } from "./look.js";
import { Strips } from "./strips.js";
import { Geometry } from "./witnesses/geometry.js";
import { gripWitness } from "./witnesses/grip.js";
import { identify } from "./witnesses/identity.js";
import { Tracks } from "./witnesses/tracks.js";
import { weightWitness } from "./witnesses/weight.js";

export interface EvidenceParts {
  readonly clock: Clock;
  readonly senses: Senses;
  readonly pixels: Pixels;
  readonly recogniser: Recogniser;
  readonly catalogue: Catalogue;
  readonly tableHeightMetres: number;
  readonly settings: EvidenceSettings;
}

/** A little under the age at which the gate stops hearing a claim. */
const DEADLINE_SECONDS = 1.5;
const POLL_SECONDS = 0.01;

/** Takes a look and asks each witness about it. */
export class Witnesses implements Evidence {
  readonly #parts: EvidenceParts;
  readonly #strips: Strips;
  readonly #seeing: readonly Witness[];
  readonly #feeling: readonly Witness[];

  constructor(parts: EvidenceParts) {
    const { senses, pixels, recogniser, settings, tableHeightMetres } = parts;
    this.#parts = parts;
    this.#strips = new Strips(senses, pixels, settings);
    const tracks = new Tracks(pixels, settings);
    const geometry = new Geometry(settings, tableHeightMetres);
    const calibrated = () => senses.feeds.filter((feed) => feed.calibrated);
    const seesGrasp = ({ effect, thing }: Subject, mount?: string): boolean =>
      effect.kind === "held" &&
      recogniser.knows(thing.name) &&
      calibrated().some(({ camera }) => (mount ?? camera.mount) === camera.mount);
    const seesPlacement = ({ effect, thing, target }: Subject): boolean =>
      (effect.kind === "in" || effect.kind === "on") &&
      recogniser.knows(thing.name) &&
      target !== undefined &&
      ("place" in target || recogniser.knows(target.thing.name)) &&
      (calibrated().length > 1 || calibrated().some(({ frames }) => frames.some(({ depth }) => depth !== undefined)));
    this.#seeing = [
      { name: "sceneTracks", able: (subject) => seesGrasp(subject, "scene"), testify: (look) => tracks.inScene(look) },
      { name: "wristTracks", able: (subject) => seesGrasp(subject, "wrist"), testify: (look) => tracks.inWrist(look) },
      {
        name: "identity",
        able: (subject) => seesGrasp(subject),
        testify: (look) => identify(look, settings, tableHeightMetres),
      },
      { name: "geometry", able: seesPlacement, testify: (look) => geometry.judge(look) },
    ];
    this.#feeling = [gripWitness, weightWitness(settings, () => senses.body()?.forceNewtons !== undefined)];
  }

  witnessesFor(effect: Effect): { able: Speaker[]; advice: string } {
    const { catalogue, recogniser } = this.#parts;
    const subject = catalogue.subjectOf(effect);
    const able = [...this.#feeling, ...this.#seeing]
      .filter((witness) => witness.able(subject))
      .map(({ name }) => ({ witness: name }));
    const targetKnown = subject.target && ("place" in subject.target || recogniser.knows(subject.target.thing.name));
    const stranger = recogniser.knows(effect.subject) ? (targetKnown ? undefined : effect.target) : effect.subject;
    const cameras = effect.kind === "held" ? "a calibrated camera" : "a calibrated camera with depth, or two without";
    return {
      able,
      advice: stranger ? catalogue.adviceFor(stranger) : `It takes ${cameras}: see cameras in the cell file.`,
    };
  }

  radiusOf(name: string): number {
    return this.#parts.catalogue.thing(name).sizeMetres / 2;
  }

  ripe(request: LookRequest): boolean {
    const { senses, clock, settings } = this.#parts;
    const lift = request.effect.kind === "held";
    const live = senses.feeds.filter((feed) => feed.outage(clock.now()) === undefined && feed.calibrated);
    const ready = live.map((feed) => {
      const views = this.#strips.views(feed, request);
      const before = views[0];
      const after = views.at(-1);
      if (before === undefined || after === undefined || !this.#strips.spans(lift, before, after)) return false;
      return lift || distance(after.tool.position, request.since.tool.position) >= settings.withdrawMetres;
    });
    return ready.length > 0 && !ready.includes(false);
  }

  async look(request: LookRequest): Promise<Testimony> {
    const look = await this.#take(request);
    const ask = (witnesses: readonly Witness[]): Promise<Claim[]> =>
      Promise.all(witnesses.filter((witness) => witness.able(look)).map((witness) => this.#ask(witness, look)));
    const seen = await ask(this.#seeing);
    // The body goes last, so that a drop since the pictures were taken still vetoes.
    const felt = await ask(this.#feeling);
    const times = look.strips.map(({ after }) => after.frame.observedAt);
    return {
      lookedAt: times.length > 0 ? Math.max(...times) : look.body().observedAt,
      claims: [...felt, ...seen],
      pictures: look.strips.map(({ before, after }) => ({ before: before.frame, after: after.frame, tracks: [] })),
      blind: look.blind.map(({ reason }) => reason),
    };
  }

  async #take(request: LookRequest): Promise<Look> {
    const { clock, senses, recogniser, catalogue } = this.#parts;
    const behind = (feed: CameraFeed): boolean =>
      feed.outage(clock.now()) === undefined && (feed.frames.at(-1)?.observedAt ?? 0) < request.notBefore;
    while (senses.feeds.some(behind)) await sleep(clock, POLL_SECONDS);
    const cuts = await Promise.all(
      senses.feeds.map(async (feed) => {
        const cutting = this.#inTime(this.#strips.cut(feed, request, clock.now()));
        const cut = await cutting.catch((error) => `camera "${feed.camera.name}" cannot be read: ${messageOf(error)}`);
        return { camera: feed.camera, cut };
      }),
    );
    const searched = new Map<string, Promise<readonly Blob[]>>();
    return {
      ...request,
      ...catalogue.subjectOf(request.effect),
      strips: cuts.flatMap(({ cut }) => (typeof cut === "string" ? [] : [cut])),
      blind: cuts.flatMap(({ camera, cut }) => (typeof cut === "string" ? [{ camera, reason: cut }] : [])),
      body: () => senses.body() ?? request.since,
      find: ({ name }, { frame }) => {
        const key = JSON.stringify([name, frame.camera, frame.observedAt]);
        const search = searched.get(key) ?? recogniser.find(name, frame);
        searched.set(key, search);
        return search;
      },
    };
  }

  async #ask(witness: Witness, look: Look): Promise<Claim> {
    const finding = await this.#inTime(witness.testify(look)).catch((error) => cannotTell(look, messageOf(error)));
    return { witness: witness.name, ...finding };
  }

  #inTime<T>(work: Promise<T>): Promise<T> {
    return withDeadline(
      this.#parts.clock,
      DEADLINE_SECONDS,
      work,
      () => new Error(`no answer in ${DEADLINE_SECONDS} s`),
    );
  }
}
