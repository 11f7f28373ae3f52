import type { Chat, ChatReply, NoAnswer } from "../../core/chat.js";
import type { Speaker } from "../../core/claims.js";
import { type Clock, withDeadline } from "../../core/clock.js";
import { type Effect, formatEffect, type Subgoal } from "../../core/effects.js";
import { messageOf } from "../../core/errors.js";
import { Listeners } from "../../core/listeners.js";
import type { Assessment, Verifier } from "../../core/verifier.js";
import { printable } from "../../core/words.js";
import type { CameraFeed } from "../../perception/camera-feed.js";
import { Patience } from "./patience.js";
import { type Opinion, requestFor } from "./prompt.js";
import type { VerifierSettings } from "./settings.js";
import { Showing, type ShowingParts } from "./showing.js";
import { type Pair, SlidingWindow } from "./window.js";

export interface VerifierParts extends Pick<ShowingParts, "pixels" | "health"> {
  readonly clock: Clock;
  readonly chat: Chat;
  /** The main camera's first. */
  readonly feeds: readonly CameraFeed[];
  /** One step of the policy. */
  readonly stepSeconds: number;
  readonly settings: VerifierSettings;
}

/** One subgoal under one epoch, from `watch` to the next change. */
interface Watch {
  readonly key: string;
  readonly subgoal: Subgoal;
  readonly window: SlidingWindow;
  readonly ending: AbortController;
  steps: number;
  dueStep: number;
  /** A prod lapses at this time, if there are still no pictures or the server is being left alone. */
  proddedUntil: number;
  busy: boolean;
  stuckAnswers: number;
  assessment?: Assessment | undefined;
}

const PROD_SECONDS = 3;
const PIXELS_SECONDS = 5;
const MAX_REASON_LENGTH = 200;

/** Asks a VLM about a sliding window of pictures, one question at a time. */
export class VlmVerifier implements Verifier {
  readonly #patience = new Patience();
  readonly #notes = new Listeners<string>();
  #watch: Watch | undefined;
  #cancelStep = (): void => {};
  /** It outlasts a `halt`, so that asking again about the same try brings no new budget. */
  #crops = { key: "", left: 0 };

  constructor(private readonly parts: VerifierParts) {}

  speakerFor({ kind }: Effect): Speaker | undefined {
    const { chat, settings } = this.parts;
    return chat.sees && settings.effects.includes(kind) ? this.#speaker(kind) : undefined;
  }

  watch(subgoal: Subgoal, index: number, epoch: number): void {
    const key = `${epoch} ${index} ${formatEffect(subgoal.effect)}`;
    if (this.#watch?.key === key) return;
    this.halt();
    const { clock, feeds, settings, stepSeconds } = this.parts;
    if (this.#crops.key !== key) this.#crops = { key, left: settings.crops };
    this.#watch = {
      key,
      subgoal,
      window: new SlidingWindow(feeds, clock.now(), settings.pairs, settings.strideSteps * stepSeconds),
      ending: new AbortController(),
      steps: 0,
      dueStep: settings.everySteps,
      proddedUntil: Number.NEGATIVE_INFINITY,
      busy: false,
      stuckAnswers: 0,
    };
    this.#awaitStep(this.#watch);
  }

  prod(): void {
    const { clock, settings, stepSeconds } = this.parts;
    const until = clock.now() + settings.pairs * settings.strideSteps * stepSeconds + PROD_SECONDS;
    if (this.#watch && this.#patience.quietUntil < until) this.#watch.proddedUntil = until;
  }

  get asking(): boolean {
    const watch = this.#watch;
    return watch !== undefined && (watch.busy || this.parts.clock.now() < watch.proddedUntil);
  }

  take(): Assessment | undefined {
    const assessment = this.#watch?.assessment;
    if (this.#watch) this.#watch.assessment = undefined;
    return assessment && this.#isFresh(assessment.claim.observedAt) ? assessment : undefined;
  }

  halt(): void {
    this.#cancelStep();
    this.#watch?.ending.abort();
    this.#watch = undefined;
  }

  onNote(listener: (text: string) => void): () => void {
    return this.#notes.add(listener);
  }

  #speaker(kind: Effect["kind"]): Speaker {
    return { witness: "vlm", grant: this.parts.settings.confirms.includes(kind) ? "confirms" : "vetoes", slow: true };
  }

  #isFresh(observedAt: number): boolean {
    return this.parts.clock.now() - observedAt <= this.parts.settings.maxAgeSeconds;
  }

  #awaitStep(watch: Watch): void {
    this.#cancelStep = this.parts.clock.after(this.parts.stepSeconds, () => {
      this.#awaitStep(watch);
      this.#step(watch);
    });
  }

  #step(watch: Watch): void {
    const { clock, chat, settings } = this.parts;
    const now = clock.now();
    watch.steps += 1;
    const wanted = watch.steps >= watch.dueStep || now < watch.proddedUntil;
    const free = !watch.busy && chat.sees && now >= this.#patience.quietUntil;
    const window = wanted && free ? watch.window.read(now) : undefined;
    if (watch.steps % settings.strideSteps === 0) watch.window.slide(now);
    if (window === undefined) return;
    // On the stride's beat, so that the next window's pairs are a whole stride apart.
    const beat = settings.everySteps < settings.strideSteps ? 0 : watch.steps % settings.strideSteps;
    watch.dueStep = watch.steps - beat + settings.everySteps;
    watch.proddedUntil = Number.NEGATIVE_INFINITY;
    watch.busy = true;
    void this.#assess(watch, window)
      .catch((error) => {
        if (!watch.ending.signal.aborted) this.#fail("invalid", `its pictures cannot be made: ${messageOf(error)}`);
      })
      .finally(() => {
        watch.busy = false;
      });
  }

  async #assess(watch: Watch, window: readonly Pair[]): Promise<void> {
    const { clock, chat, feeds, settings } = this.parts;
    const { subgoal, ending } = watch;
    const inTime = <T>(work: Promise<T>) => withDeadline(clock, PIXELS_SECONDS, work, () => new Error("too slow"));
    const cameras = feeds.map(({ camera }) => camera);
    const showing = await inTime(Showing.of(window, { ...this.parts, cameras, sizePixels: settings.sizePixels }));
    if (showing === undefined || ending.signal.aborted) return;

    const crops = this.#crops;
    const mayCrop = crops.left > 0;
    let opinion = this.#hear(
      await chat.ask(requestFor(subgoal, showing.pictures, { mayCrop }), ending.signal),
      showing,
    );
    const closeUp = opinion?.answer === "unsure" && opinion.crop && (await inTime(showing.closeUp(opinion.crop)));
    if (closeUp && !ending.signal.aborted) {
      crops.left -= 1;
      const request = requestFor(subgoal, showing.pictures, { mayCrop: false, closeUp });
      opinion = this.#hear(await chat.ask(request, ending.signal), showing);
    }
    watch.stuckAnswers = opinion?.answer === "recover" ? watch.stuckAnswers + 1 : 0;
    // To abstain is to say nothing: even `continue` tells against an effect.
    if (opinion === undefined || opinion.answer === "unsure") return;

    const stuck = settings.stuckAnswers > 0 && watch.stuckAnswers >= settings.stuckAnswers;
    const answer = opinion.answer === "recover" && !stuck ? "continue" : opinion.answer;
    const stance = answer === "complete" ? "supports" : stuck && settings.vetoes ? "refutes" : "cannotTell";
    const seen = printable(opinion.seen.slice(0, MAX_REASON_LENGTH)).trim();
    const reason = `the model says "${opinion.answer}"${seen && `: ${seen}`}`;
    const { observedAt } = showing;
    watch.assessment = { answer, claim: { ...this.#speaker(subgoal.effect.kind), stance, observedAt, reason } };
  }

  #hear(reply: ChatReply<Opinion>, { observedAt }: Showing): Opinion | undefined {
    if (reply.noAnswer === "aborted") return undefined;
    if (reply.noAnswer !== undefined) return this.#fail(reply.noAnswer, reply.why);
    if (!this.#isFresh(observedAt)) return this.#fail("late", "its reply came after verifier.maxAgeSeconds");
    this.#patience.answered();
    return reply.value;
  }

  #fail(noAnswer: NoAnswer, why: string): undefined {
    const { clock, chat } = this.parts;
    const next = chat.sees ? "See models.verifier in the config." : "It takes no pictures, so it is asked no more.";
    if (this.#patience.failed(noAnswer, clock.now()) || !chat.sees)
      this.#notes.tell(`The verifier gave no answer: ${why.replace(/\.$/, "")}. ${next}`);
  }
}
