import type { Claim, Verdict } from "../../core/claims.js";
import { type Effect, formatEffect, isPlacement, type Subgoal } from "../../core/effects.js";
import type { Pose } from "../../core/geometry.js";
import type { PixelBox } from "../../core/vision.js";
import { actionBox } from "../../evidence/head/action-box.js";
import { Befores, isAct, isDeedLook, mayBeDeed } from "../../evidence/head/befores.js";
import { type View, viewFrom } from "../../perception/view.js";
import type { Entry } from "../../record/format.js";
import type { Item, Recording } from "../../record/recording.js";
import type { StoredLook } from "./look.js";
import { Recent, type Seen, type Snapshot } from "./recent.js";

/** A time at which it is worth asking whether a subgoal's effect is true. */
export interface Moment {
  readonly kind: StoredLook["moment"];
  readonly subgoal: Subgoal;
  readonly deed: boolean;
  readonly before: Snapshot;
  readonly after: Snapshot;
  /** By scene camera. */
  readonly boxes: ReadonlyMap<string, PixelBox>;
  /** What led up to `after`, oldest first. */
  readonly lead: readonly Snapshot[];
  readonly claims: readonly Claim[];
  readonly verdict: Verdict | undefined;
}

type LookEntry = Extract<Entry, { type: "look" }>;

/** Looks at one act that come sooner, and end the same way, show nothing new. */
const APART_SECONDS = 2;
const MAX_PER_ACT = 2;
/** Just before the fingers move, a step looks most as if it were done. */
const NEARLY_SECONDS = 0.6;

/** Follows a recording, and picks its moments. */
class Picker {
  readonly #recent: Recent;
  readonly #befores = new Befores<Snapshot>();
  readonly #taken = new Map<string, { at: number; count: number }>();
  /** The latest of each calibrated scene camera. Previews come with no calibration. */
  readonly #views = new Map<string, View>();
  #subgoals: readonly Subgoal[] = [];
  #current: { readonly subgoal: Subgoal; readonly deed: boolean; sampledAt: number } | undefined;
  #look: LookEntry | undefined;
  #judged: readonly Claim[] | undefined;

  /** @param leadSeconds how long before a moment each of its `lead` is. */
  constructor(
    private readonly recording: Recording,
    private readonly leadSeconds: readonly number[],
  ) {
    this.#recent = new Recent(recording.header.cameras);
  }

  take(item: Item): Moment | undefined {
    switch (item.type) {
      case "preview":
        this.#recent.add(item);
        break;
      case "signals":
        this.#recent.add(item);
        return this.#duringDeed(item.at);
      case "task":
        this.#subgoals = item.subgoals;
        break;
      case "subgoal":
        this.#current = {
          subgoal: item.subgoal,
          deed: this.#isDeed(item.subgoal.effect, item.index),
          sampledAt: item.at,
        };
        if (mayBeDeed(item.subgoal.effect)) this.#befores.began(item.subgoal.effect, this.#recent.at(item.at));
        break;
      case "result":
        this.#current = undefined;
        break;
      case "trigger":
        if (!isAct(item.trigger)) break;
        this.#befores.acted(item.at, this.#recent.at(item.at));
        return this.#nearly(item.at, item.trigger);
      case "look":
        this.#look = item;
        break;
      case "request":
        if (item.request.call === "judge")
          this.#judged = item.look === this.#look?.id ? item.request.claims : undefined;
        break;
      case "ruling":
        // A workflow names no further subgoal until it has acted again.
        if (item.ruling.change === "advanced") this.#current = undefined;
        return this.#look && this.#judged && this.#looked(this.#look, this.#judged, item.ruling.verdict);
      case "verdict":
        if (!item.claims.some(({ witness }) => witness === "person")) break;
        return {
          ...this.#fromPreviews(
            "answer",
            item.subgoal,
            this.#isDeed(item.subgoal.effect, item.ruling.subgoal),
            item.at,
          ),
          claims: item.claims,
          verdict: item.ruling.verdict,
        };
    }
    return undefined;
  }

  #isDeed(effect: Effect, index: number): boolean {
    return mayBeDeed(effect) && !isPlacement(this.#subgoals, index);
  }

  #looked({ request, cameras }: LookEntry, claims: readonly Claim[], verdict: Verdict): Moment | undefined {
    const { effect, since } = request;
    const { header, shelf } = this.recording;
    const deed = isDeedLook(request);
    const subgoal = this.#subgoals.find((each) => formatEffect(each.effect) === formatEffect(effect));
    const pictures = new Map<string, Seen>();
    let at = Number.NEGATIVE_INFINITY;
    for (const camera of header.cameras) {
      const stored = cameras.find((each) => each.camera === camera.name)?.views.at(-1);
      const image = stored && shelf.find(camera.name, stored.observedAt)?.image;
      if (!stored || !image) continue;
      const { observedAt, intrinsics, pose, tool } = stored;
      const frame = { ...image, camera: camera.name, observedAt, intrinsics, pose, depth: undefined };
      const view = camera.mount === "scene" && viewFrom(camera, { frame, tool });
      if (view) this.#views.set(camera.name, view);
      pictures.set(camera.name, frame);
      at = Math.max(at, observedAt);
    }
    const key = `${formatEffect(effect)} ${since.observedAt} ${verdict}`;
    const { at: lastAt = Number.NEGATIVE_INFINITY, count = 0 } = this.#taken.get(key) ?? {};
    if (!subgoal || pictures.size === 0 || at < lastAt + APART_SECONDS || (!deed && count >= MAX_PER_ACT))
      return undefined;
    this.#taken.set(key, { at, count: count + 1 });
    if (this.#current && deed) this.#current.sampledAt = at + APART_SECONDS;
    const after = { ...this.#recent.at(at), pictures };
    const before = (deed ? this.#befores.ofDeed(effect) : this.#befores.ofAct(since.observedAt)) ?? after;
    const boxes = this.#boxes(deed ? undefined : since.tool);
    return { kind: "look", subgoal, deed, before, after, boxes, lead: this.#lead(at), claims, verdict };
  }

  /** Where no witness can judge a deed the gate never looks, and those are the deeds that need a head most. */
  #duringDeed(at: number): Moment | undefined {
    const current = this.#current;
    if (!current?.deed || at < current.sampledAt + APART_SECONDS) return undefined;
    current.sampledAt = at;
    return this.#fromPreviews("underway", current.subgoal, true, at);
  }

  #nearly(at: number, trigger: string): Moment | undefined {
    const { subgoal, deed } = this.#current ?? {};
    if (!subgoal || deed || trigger !== (subgoal.effect.kind === "held" ? "closed" : "release")) return undefined;
    const moment = this.#fromPreviews("underway", subgoal, false, at - NEARLY_SECONDS);
    return { ...moment, before: this.#recent.at(at - APART_SECONDS) };
  }

  #fromPreviews(kind: Moment["kind"], subgoal: Subgoal, deed: boolean, at: number): Moment {
    const after = this.#recent.at(at);
    const before = (deed ? this.#befores.ofDeed(subgoal.effect) : this.#befores.ofAct()) ?? after;
    return {
      kind,
      subgoal,
      deed,
      before,
      after,
      boxes: this.#boxes(kind === "answer" && !deed ? before.signals?.tool : undefined),
      lead: this.#lead(at),
      claims: [],
      verdict: undefined,
    };
  }

  #boxes(tool: Pose | undefined): Map<string, PixelBox> {
    const boxes = [...this.#views].flatMap(([camera, view]) => {
      const box = tool && actionBox(view, tool.position);
      return box ? [[camera, box] as const] : [];
    });
    return new Map(boxes);
  }

  #lead(at: number): Snapshot[] {
    return this.leadSeconds.map((seconds) => this.#recent.at(at - seconds));
  }
}

/** Up to the end, or to where the file is damaged. */
export async function* momentsOf(recording: Recording, leadSeconds: readonly number[]): AsyncGenerator<Moment> {
  const picker = new Picker(recording, leadSeconds);
  for await (const item of recording.items()) {
    const moment = picker.take(item);
    if (moment) yield moment;
  }
}
