import { setTimeout as wallSleep } from "node:timers/promises";
import type { Chat, ChatCall, ChatReply, ChatRequest, ChatRole, Tokens, Turnstile } from "../../core/chat.js";
import type { Clock } from "../../core/clock.js";
import { messageOf } from "../../core/errors.js";
import { Endpoint } from "./endpoint.js";
import { readReply, tokensOf } from "./reply.js";
import { bodyOf, type Dialect, plainer } from "./request.js";
import type { ChatSettings } from "./settings.js";
import { Slots } from "./slots.js";

const FIRST_PAUSE_SECONDS = 0.5;
const MAX_TOLD_LENGTH = 2000;
/** How llama.cpp, vLLM, Ollama, DeepSeek and OpenAI say that a model takes no pictures. */
const CANNOT_SEE =
  /image(?: input|_url)?s? (?:is|are) (?:not|only) supported|not a multimodal|support (?:multimodal|vision|image)|variant .image_url|required for image input/i;

type Outcome<T> = { readonly reply: ChatReply<T>; readonly tokens?: Tokens };

const GIVEN_UP: Outcome<never> = { reply: { noAnswer: "aborted", why: "the call was given up" } };

const picturesIn = ({ messages }: ChatRequest<unknown>): number =>
  messages.flatMap(({ parts }) => parts).filter((part) => typeof part !== "string").length;

/** One role's model on any OpenAI-compatible server. */
export class ChatClient implements Chat {
  readonly label: string;
  readonly #endpoint: Endpoint;
  readonly #settings: ChatSettings;
  readonly #slots: Slots;
  #sees: boolean;
  /** The last that the server took. */
  #dialect: Dialect;
  /** By `performance.now`. A `Retry-After` binds later calls too. */
  #quietUntilMs = 0;

  constructor(
    readonly role: ChatRole,
    settings: ChatSettings,
    readonly clock: Pick<Clock, "now" | "job">,
    readonly tell: (call: ChatCall) => void = () => {},
    /** Shared with other cells. The wait for it is outside the deadline, so that a crowd makes no model seem late. */
    private readonly turnstile?: Turnstile,
  ) {
    const { model, sees, format, tokenField, temperature, concurrency } = settings;
    this.label = model ?? "the server's model";
    this.#endpoint = new Endpoint(settings);
    this.#settings = settings;
    this.#slots = new Slots(concurrency);
    this.#sees = sees;
    this.#dialect = { format, tokenField, temperature };
  }

  get sees(): boolean {
    return this.#sees;
  }

  async ask<T>(request: ChatRequest<T>, signal?: AbortSignal): Promise<ChatReply<T>> {
    const askedAt = this.clock.now();
    const { reply, tokens } = await this.clock.job("chat", this.#inTurn(request, signal));
    const at = this.clock.now();
    this.tell({
      type: "chat",
      at,
      role: this.role,
      model: this.label,
      name: request.name,
      seconds: at - askedAt,
      pictures: picturesIn(request),
      ...(tokens ?? { promptTokens: 0, completionTokens: 0 }),
      text: reply.text?.slice(0, MAX_TOLD_LENGTH),
      ...(reply.noAnswer && { noAnswer: reply.noAnswer, why: reply.why }),
    });
    return reply;
  }

  #inTurn<T>(request: ChatRequest<T>, caller: AbortSignal | undefined): Promise<Outcome<T>> {
    const call = () => this.#inTime(request, caller);
    return this.turnstile?.run(caller ?? new AbortController().signal, call).catch(() => GIVEN_UP) ?? call();
  }

  /** One deadline covers the wait for a slot, every try, the pauses between them and the reply's last byte. */
  async #inTime<T>(request: ChatRequest<T>, caller: AbortSignal | undefined): Promise<Outcome<T>> {
    const { deadlineSeconds } = this.#settings;
    const ending = new AbortController();
    const end = (): void => ending.abort();
    const timer = setTimeout(end, deadlineSeconds * 1000);
    const dueMs = performance.now() + deadlineSeconds * 1000;
    if (caller?.aborted) end();
    caller?.addEventListener("abort", end);
    try {
      return await this.#slots.run(ending.signal, () => this.#tries(request, ending.signal, dueMs));
    } catch (error) {
      if (caller?.aborted) return GIVEN_UP;
      if (ending.signal.aborted) return { reply: { noAnswer: "late", why: `no reply within ${deadlineSeconds} s` } };
      return { reply: { noAnswer: "invalid", why: this.#endpoint.quote(messageOf(error)) } };
    } finally {
      clearTimeout(timer);
      caller?.removeEventListener("abort", end);
    }
  }

  async #tries<T>(request: ChatRequest<T>, signal: AbortSignal, dueMs: number): Promise<Outcome<T>> {
    let dialect = this.#dialect;
    let why = "the server is busy";
    for (let retries = 0; ; ) {
      const quietMs = this.#quietUntilMs - performance.now();
      if (this.#quietUntilMs >= dueMs)
        return { reply: { noAnswer: "rejected", why: `${why}, and asks for ${Math.ceil(quietMs / 1000)} s of quiet` } };
      if (quietMs > 0) await wallSleep(quietMs, undefined, { signal });

      const result = await this.#endpoint.complete(bodyOf(request, this.#settings, dialect), signal);
      signal.throwIfAborted();
      if ("completion" in result) {
        this.#dialect = dialect;
        const read = readReply(result.completion, request);
        const reply = read.text === undefined ? read : { ...read, text: this.#endpoint.redact(read.text) };
        const safe = reply.noAnswer ? { ...reply, why: this.#endpoint.quote(reply.why) } : reply;
        return { reply: safe, tokens: tokensOf(result.completion) };
      }

      const { noAnswer, status, passing, retryAfterSeconds } = result;
      why = result.why;
      const failed = { reply: { noAnswer, why } };
      if (picturesIn(request) > 0 && CANNOT_SEE.test(why)) {
        this.#sees = false;
        return failed;
      }
      const next = status === 400 || status === 422 ? plainer(dialect, why) : undefined;
      if (next) {
        dialect = next;
        continue;
      }
      if (!passing) return failed;
      const pauseMs = retryAfterSeconds === undefined ? FIRST_PAUSE_SECONDS * 1000 * 2 ** retries : 0;
      if (retryAfterSeconds !== undefined) this.#quietUntilMs = performance.now() + retryAfterSeconds * 1000;
      if (retries++ >= this.#settings.retries || performance.now() + pauseMs >= dueMs) return failed;
      await wallSleep(pauseMs, undefined, { signal });
    }
  }
}
