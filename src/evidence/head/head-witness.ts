import { GRANTS, type Grant, type Stance } from "../../core/claims.js";
import { type Clock, withDeadline } from "../../core/clock.js";
import type { Effect, EffectKind } from "../../core/effects.js";
import type { Camera, PlainFrame, PlainImage } from "../../core/frames.js";
import { distance } from "../../core/geometry.js";
import type { Head } from "../../core/head.js";
import type { News } from "../../core/news.js";
import type { Pixels } from "../../core/pixels.js";
import type { PixelBox } from "../../core/vision.js";
import type { Senses } from "../../perception/senses.js";
import type { Shot, View } from "../../perception/view.js";
import { type AddedWitness, blindness, cannotTell, type EvidenceSettings, type Finding, type Look } from "../look.js";
import { showsSomething } from "../verifier/showing.js";
import { actionBox } from "./action-box.js";
import { Befores, isAct, isDeedLook, mayBeDeed } from "./befores.js";
import { stanceOf } from "./stance.js";
import { cropsOf, stillOf } from "./stills.js";

export const HEAD_NAME = "head";

export interface HeadParts {
  readonly head: Head;
  readonly clock: Clock;
  readonly senses: Senses;
  readonly pixels: Pixels;
  readonly evidence: EvidenceSettings;
  readonly settings: { readonly confirms: readonly EffectKind[]; readonly deadlineSeconds: number };
}

/** One camera's, as `cropsOf` lists them. */
interface Before {
  readonly stills: readonly PlainImage[] | undefined;
  readonly box: PixelBox | undefined;
}

const NOTHING: Before = { stills: undefined, box: undefined };

/** Puts each look to a trained head, which has had the earlier pictures and the names since they were known. */
export class HeadWitness {
  readonly #befores = new Befores<Promise<Before[]>>();
  /** What the task closes. */
  #shut: readonly string[] = [];
  #reading = false;

  constructor(private readonly parts: HeadParts) {}

  /** One for each grant, since that differs by effect. Only one is ever able. */
  get witnesses(): AddedWitness[] {
    return GRANTS.map((grant) => ({
      name: HEAD_NAME,
      grant,
      able: ({ effect }) => this.#grant(effect) === grant,
      testify: (look) => this.#testify(look),
    }));
  }

  hear(news: News): void {
    if (news.type === "task") {
      const effects = news.subgoals.map(({ effect }) => effect).filter((effect) => this.#grant(effect));
      this.parts.head.prepare([], effects);
      this.#shut = news.subgoals.flatMap(({ effect }) => (effect.kind === "closed" ? [effect.subject] : []));
    } else if (news.type === "trigger" && isAct(news.trigger)) {
      this.#befores.acted(news.at, this.#take(true));
    } else if (news.type === "subgoal" && mayBeDeed(news.subgoal.effect) && this.#grant(news.subgoal.effect)) {
      this.#befores.began(news.subgoal.effect, this.#take(false));
    }
  }

  #grant(effect: Effect): Grant | undefined {
    const { kind } = effect;
    if (!this.parts.head.mayKnow(effect)) return undefined;
    const { confirmAbove, refuteBelow } = this.parts.head.effects[kind] ?? {};
    if (confirmAbove !== undefined && this.parts.settings.confirms.includes(kind)) return "confirms";
    return refuteBelow === undefined ? undefined : "vetoes";
  }

  /** A camera that is out, black or blocked gives nothing, and its later picture then stands in. */
  async #take(aroundHand: boolean): Promise<Before[]> {
    const { head, senses, clock, pixels, evidence } = this.parts;
    const hand = aroundHand ? senses.body()?.tool.position : undefined;
    const take = async ({ name, mount }: Head["cameras"][number]): Promise<Before> => {
      const feed = senses.feed(name);
      const newest = feed?.outage(clock.now()) === undefined ? feed?.frames.at(-1) : undefined;
      if (!feed || !newest) return NOTHING;
      const frame = await pixels.decode({ ...newest, depth: undefined });
      if (!showsSomething(await pixels.quality(frame), evidence)) return NOTHING;
      const view = hand && senses.view(feed, frame);
      const box = view && hand && actionBox({ ...view, frame }, hand);
      return { stills: await this.#stills(frame, mount, box), box };
    };
    const taken = await Promise.all(head.cameras.map((camera) => take(camera).catch(() => NOTHING)));
    head.prepare(
      taken.flatMap(({ stills = [] }) => stills),
      [],
    );
    return taken;
  }

  #stills(picture: PlainImage, mount: Camera["mount"], box: PixelBox | undefined): Promise<PlainImage[]> {
    return Promise.all(cropsOf(mount, box).map((crop) => stillOf({ picture, crop }, this.parts.pixels)));
  }

  /** In the order of `partsOf`. */
  async #picturesOf(look: Look, afters: readonly Shot<PlainFrame>[]): Promise<PlainImage[]> {
    const deed = isDeedLook(look);
    const befores = await (deed ? this.#befores.ofDeed(look.effect) : this.#befores.ofAct(look.since.observedAt));
    const pairs = this.parts.head.cameras.map(async ({ mount }, index) => {
      const after = afters[index] as Shot<PlainFrame> | View;
      const {
        stills: before,
        box = !deed && "pose" in after ? actionBox(after, look.since.tool.position) : undefined,
      } = befores?.[index] ?? NOTHING;
      return (await this.#stills(after.frame, mount, box)).flatMap((still, crop) => [before?.[crop] ?? still, still]);
    });
    return (await Promise.all(pairs)).flat();
  }

  async #testify(look: Look): Promise<Finding> {
    const { head, clock, settings } = this.parts;
    const { effect, thing } = look;
    const { grip } = look.body();
    // The grip vetoes this at once, and the answer to a drop must not wait for a model.
    if (effect.kind === "held" && (grip === "open" || (grip === "empty" && !thing.thin)))
      return cannotTell(look, "it is not asked about empty fingers");
    const all = [...look.strips, ...look.bareStrips];
    const afters = head.cameras.flatMap(({ name }) => all.find(({ camera }) => camera.name === name)?.after ?? []);
    if (afters.length < head.cameras.length) return cannotTell(look, blindness(look));
    // Questions that pile up behind a late one would all be late.
    if (this.#reading) return cannotTell(look, "it is still at an earlier look");
    this.#reading = true;
    const work = this.#picturesOf(look, afters)
      .then((pictures) => head.read(pictures, effect))
      .finally(() => {
        this.#reading = false;
      });
    const late = (): Error => new Error(`no answer in head.deadlineSeconds, ${settings.deadlineSeconds} s`);
    const found = stanceOf(await withDeadline(clock, settings.deadlineSeconds, work, late), effect.kind, head);
    const doubt = this.#doubt(found.stance, look, afters);
    if (doubt) return cannotTell(look, `${found.reason}, but ${doubt}`);
    return { ...found, observedAt: Math.min(...afters.map(({ frame }) => frame.observedAt)) };
  }

  /** Why these pictures could not show what the head says. */
  #doubt(stance: Stance, look: Look, afters: readonly Shot[]): string | undefined {
    const { effect, earned, since } = look;
    const { liftMetres, withdrawMetres } = this.parts.evidence;
    if (stance === "refutes") {
      const enclosed = effect.kind === "in" && (look.drawer !== undefined || this.#shut.includes(effect.target ?? ""));
      return earned && enclosed ? "the thing may be shut in" : undefined;
    }
    // A miss looks like a grasp until the hand has risen, and a thing is not left anywhere until the hand has gone.
    const far = ({ tool }: Shot): boolean =>
      effect.kind === "held"
        ? Math.abs(tool.position[2] - since.tool.position[2]) >= liftMetres / 2
        : distance(tool.position, since.tool.position) >= withdrawMetres;
    const early = stance === "supports" && !earned && !isDeedLook(look) && !afters.every(far);
    return early ? "the hand has not moved enough" : undefined;
  }
}
