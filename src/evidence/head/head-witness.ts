import { GRANTS, type Grant } from "../../core/claims.js";
import { type Clock, withDeadline } from "../../core/clock.js";
import type { EffectKind } from "../../core/effects.js";
import type { Frame, PlainFrame } from "../../core/frames.js";
import { distance } from "../../core/geometry.js";
import type { Head, HeadView } from "../../core/head.js";
import type { News } from "../../core/news.js";
import type { Pixels } from "../../core/pixels.js";
import type { PixelBox } from "../../core/vision.js";
import type { Senses } from "../../perception/senses.js";
import { type AddedWitness, blindness, cannotTell, type EvidenceSettings, type Finding, type Look } from "../look.js";
import { showsSomething } from "../verifier/showing.js";
import { actionBox } from "./action-box.js";
import { Befores, isAct, isDeedLook, mayBeDeed } from "./befores.js";
import { stanceOf } from "./stance.js";

export const HEAD_NAME = "head";

export interface HeadParts {
  readonly head: Head;
  readonly clock: Clock;
  readonly senses: Senses;
  readonly pixels: Pixels;
  readonly evidence: EvidenceSettings;
  readonly settings: { readonly confirms: readonly EffectKind[]; readonly deadlineSeconds: number };
}

/** For each of the head's cameras. */
type Before = Promise<{ readonly frame: PlainFrame | undefined; readonly box: PixelBox | undefined }[]>;

/** Puts each look to a trained head, which has had the earlier pictures and the names since they were known. */
export class HeadWitness {
  readonly #befores = new Befores<Before>();
  #reading = false;

  constructor(private readonly parts: HeadParts) {}

  /** One for each grant, since that differs by effect. Only one is ever able. */
  get witnesses(): AddedWitness[] {
    return GRANTS.map((grant) => ({
      name: HEAD_NAME,
      grant,
      able: ({ effect }) => this.#grant(effect.kind) === grant,
      testify: (look) => this.#testify(look),
    }));
  }

  hear(news: News): void {
    if (news.type === "task") {
      const effects = news.subgoals.map(({ effect }) => effect).filter(({ kind }) => this.#grant(kind));
      this.parts.head.prepare([], effects);
    } else if (news.type === "trigger" && isAct(news.trigger)) {
      this.#befores.acted(news.at, this.#take(true));
    } else if (news.type === "subgoal" && mayBeDeed(news.subgoal.effect) && this.#grant(news.subgoal.effect.kind)) {
      this.#befores.began(news.subgoal.effect, this.#take(false));
    }
  }

  #grant(kind: EffectKind): Grant | undefined {
    const { confirmAbove, refuteBelow } = this.parts.head.effects[kind] ?? {};
    if (confirmAbove !== undefined && this.parts.settings.confirms.includes(kind)) return "confirms";
    return refuteBelow === undefined ? undefined : "vetoes";
  }

  async #take(aroundHand: boolean): Before {
    const { head, senses, clock } = this.parts;
    const hand = aroundHand ? senses.body()?.tool.position : undefined;
    const taken = await Promise.all(
      head.cameras.map(async ({ name, mount }) => {
        const feed = senses.feed(name);
        const newest = feed?.outage(clock.now()) === undefined ? feed?.frames.at(-1) : undefined;
        const frame = newest && (await this.#plain(newest).catch(() => undefined));
        const view = feed && frame && mount === "scene" ? senses.view(feed, frame) : undefined;
        return { mount, frame, box: view && hand && actionBox({ ...view, frame: frame as PlainFrame }, hand) };
      }),
    );
    head.prepare(
      taken.flatMap(({ mount, frame, box }) => (frame ? [{ mount, before: frame, after: frame, box }] : [])),
      [],
    );
    return taken;
  }

  async #plain(received: Frame): Promise<PlainFrame | undefined> {
    const { pixels, evidence } = this.parts;
    const frame = await pixels.decode({ ...received, depth: undefined });
    return showsSomething(await pixels.quality(frame), evidence) ? frame : undefined;
  }

  async #testify(look: Look): Promise<Finding> {
    const { head, clock, settings } = this.parts;
    const deed = isDeedLook(look);
    const all = [...look.strips, ...look.bareStrips];
    const afters = head.cameras.flatMap(({ name }) => all.find(({ camera }) => camera.name === name)?.after ?? []);
    if (afters.length < head.cameras.length) return cannotTell(look, blindness(look));
    const before = await (deed ? this.#befores.ofDeed(look.effect) : this.#befores.ofAct(look.since.observedAt));
    // Questions that pile up behind a late one would all be late.
    if (this.#reading) return cannotTell(look, "it is still at an earlier look");
    const views = head.cameras.map(({ mount }, i): HeadView => {
      const after = afters[i]?.frame as PlainFrame;
      const { frame = after, box } = before?.[i] ?? {};
      return frame.width === after.width && frame.height === after.height
        ? { mount, before: frame, after, box }
        : { mount, before: after, after };
    });
    this.#reading = true;
    const work = head.read(views, look.effect).finally(() => {
      this.#reading = false;
    });
    const late = (): Error => new Error(`no answer in head.deadlineSeconds, ${settings.deadlineSeconds} s`);
    const found = stanceOf(await withDeadline(clock, settings.deadlineSeconds, work, late), look.effect.kind, head);
    const observedAt = Math.min(...afters.map(({ frame }) => frame.observedAt));
    const travel = Math.min(...afters.map(({ tool }) => distance(tool.position, look.since.tool.position)));
    // A miss looks like a grasp until the hand has moved, and a thing is not left anywhere until the hand has gone.
    const { liftMetres, withdrawMetres } = this.parts.evidence;
    const early = !deed && !look.earned && travel < (look.effect.kind === "held" ? liftMetres : withdrawMetres);
    if (found.stance === "supports" && early)
      return cannotTell(look, `${found.reason}, but the hand has not moved enough`);
    return { ...found, observedAt };
  }
}
