import { createRequire } from "node:module";
import type { OpenAI } from "openai";
import type { NoAnswer } from "../../core/chat.js";
import { messageOf } from "../../core/errors.js";
import { printable } from "../../core/words.js";
import type { ChatSettings } from "./settings.js";

/** The reply is parsed on the thread that carries the reflex. */
const MAX_REPLY_BYTES = 1 << 20;
const MAX_WHY_LENGTH = 300;

/** Why one request brought no completion. */
export interface Failure {
  readonly noAnswer: NoAnswer;
  readonly why: string;
  readonly status?: number | undefined;
  /** Whether the same request may fare better later. */
  readonly passing: boolean;
  readonly retryAfterSeconds?: number | undefined;
}

class Oversize extends Error {}

function retryAfterOf(headers: Headers | undefined): number | undefined {
  const after = headers?.get("retry-after") ?? "";
  const readings = [
    Number.parseFloat(headers?.get("retry-after-ms") ?? "") / 1000,
    /^[\d.]+$/.test(after) ? Number(after) : (Date.parse(after) - Date.now()) / 1000,
  ];
  const seconds = readings.find(Number.isFinite);
  return seconds === undefined ? undefined : Math.max(seconds, 0);
}

const rootOf = (error: unknown): unknown => (error instanceof Error && error.cause ? rootOf(error.cause) : error);

/** One OpenAI-compatible server, and one request at a time to it, with no retry. */
export class Endpoint {
  readonly #sdk: typeof import("openai");
  readonly #client: OpenAI;
  readonly #apiKey: string | undefined;

  constructor({ url, apiKey }: Pick<ChatSettings, "url" | "apiKey">) {
    // Loading takes a tenth of a second, so it happens here, before anything moves, and only for those who use it.
    this.#sdk = createRequire(import.meta.url)("openai");
    this.#apiKey = apiKey;
    // These replace the package's, some of which come from OPENAI_* variables that were meant for another server.
    const headers = new Headers({ "content-type": "application/json", accept: "application/json" });
    if (apiKey !== undefined) headers.set("authorization", `Bearer ${apiKey}`);
    this.#client = new this.#sdk.OpenAI({
      baseURL: url,
      apiKey: "unused",
      logLevel: "off",
      // Its wait between tries has no limit and cannot be aborted.
      maxRetries: 0,
      fetch: async (address, init) => readWhole(await fetch(address, { ...init, headers, redirect: "manual" })),
    });
  }

  /** Never rejects. The completion is whatever the server sent. */
  async complete(body: object, signal: AbortSignal): Promise<{ readonly completion: unknown } | Failure> {
    try {
      const params = body as OpenAI.ChatCompletionCreateParamsNonStreaming;
      return { completion: await this.#client.chat.completions.create(params, { signal }) };
    } catch (error) {
      return this.#failureOf(error);
    }
  }

  /** Without the key, which some servers quote when they turn it down. */
  redact(text: string): string {
    return this.#apiKey === undefined ? text : text.replaceAll(this.#apiKey, "[key]");
  }

  /** A server's words, fit for a log. */
  quote(text: string): string {
    return printable(this.redact(text).slice(0, MAX_WHY_LENGTH));
  }

  #failureOf(error: unknown): Failure {
    const root = rootOf(error);
    if (root instanceof Oversize) return { noAnswer: "invalid", why: root.message, passing: false };
    if (error instanceof this.#sdk.APIError && error.status !== undefined) {
      const { status, headers, code, message } = error;
      const passing = (status >= 500 || [408, 409, 429].includes(status)) && code !== "insufficient_quota";
      const why = `the server answered ${this.quote(message)}`;
      return { noAnswer: "rejected", why, status, passing, retryAfterSeconds: retryAfterOf(headers) };
    }
    if (root instanceof SyntaxError) return { noAnswer: "invalid", why: "the server sent no JSON", passing: false };
    const cause = (root as NodeJS.ErrnoException | undefined)?.code ?? this.quote(messageOf(root));
    return { noAnswer: "unreachable", why: `the server cannot be reached (${cause})`, passing: true };
  }
}

/** The same response with its body in memory, so that a size limit and the request's deadline cover all of it. */
async function readWhole({ body, status, headers }: Response): Promise<Response> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_REPLY_BYTES) throw new Oversize(`the reply is longer than ${MAX_REPLY_BYTES} bytes`);
    chunks.push(chunk);
  }
  const whole = Buffer.concat(chunks);
  if (status < 300) return new Response(whole, { headers: { "content-type": "application/json" } });
  // The package reads a message only from `error`. Gemini wraps that in a list, and FastAPI calls it `detail`.
  return new Response(JSON.stringify({ error: errorIn(whole.toString()) }), { status, headers });
}

function errorIn(text: string): unknown {
  try {
    return [JSON.parse(text)].flat()[0].error ?? { message: text };
  } catch {
    return { message: text || "with no message" };
  }
}
