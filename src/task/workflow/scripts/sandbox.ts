import { spawnSync } from "node:child_process";
import { format } from "node:util";
import { deserialize, serialize } from "node:v8";
import * as vm from "node:vm";
import { Random } from "../../../core/random.js";
import type { Inputs } from "../../../core/workflow.js";
import { scriptPath } from "./paths.js";
import type { Answer, Ask, Program, Reply, Request } from "./protocol.js";

const MAX_TURN_MEGABYTES = 64;
const MAX_WAITING = 64;
const MAX_LOG_LINES = 20;
const MAX_TEXT_LENGTH = 1000;
/** Pixels and points arrive in this realm's types, and `instanceof` must know them. */
const SHARED = { Uint8Array, Uint16Array, Int32Array, Float32Array, Float64Array, structuredClone };
/** What would let a script tell the wall's time, or wake between turns. */
const WITHHELD = ["Date", "Atomics", "SharedArrayBuffer", "WebAssembly", "FinalizationRegistry", "WeakRef", "Intl"];

type Run = (context: object, inputs: Inputs) => unknown;

/** One visit of one script, with globals of its own. This keeps out accidents, not attacks. */
export class Sandbox {
  readonly #context: vm.Context;
  readonly #waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  #module: vm.SourceTextModule | undefined;
  #reply: Reply = { asks: [], logs: [] };
  #bytes = 0;
  #nextId = 0;
  #now = 0;

  constructor(private readonly program: Program) {
    const log = (...parts: unknown[]): void => {
      if (this.#reply.logs.length < MAX_LOG_LINES) this.#reply.logs.push(format(...parts).slice(0, MAX_TEXT_LENGTH));
    };
    this.#context = vm.createContext({ ...SHARED, console: { log, debug: log, info: log, warn: log, error: log } });
    vm.runInContext(WITHHELD.map((name) => `delete globalThis.${name};`).join(""), this.#context);
  }

  /** Compiles the script and its imports, and runs none of it. Gives whether it can be started. */
  async link(): Promise<boolean> {
    const modules = new Map<string, vm.SourceTextModule>();
    const moduleAt = (path: string): vm.SourceTextModule => {
      const module = modules.get(path) ?? this.#compile(path);
      modules.set(path, module);
      return module;
    };
    try {
      const module = moduleAt(this.program.entry);
      await module.link((specifier, { identifier }) => moduleAt(scriptPath(specifier, identifier)));
      if (!("run" in module.namespace))
        throw new Error(`${this.program.entry} must have "export async function run(ctx, inputs)".`);
      this.#module = module;
    } catch (error) {
      this.fail(error);
    }
    return this.#module !== undefined;
  }

  start({ now, node, visit, previous, inputs }: Extract<Request, { type: "start" }>): void {
    const module = this.#module as vm.SourceTextModule;
    const random = new Random(visit, node);
    vm.runInContext("Math", this.#context).random = () => random.next();
    this.#now = now;
    const context = {
      node,
      visit,
      previous,
      now: () => this.#now,
      sleep: (seconds: unknown) => {
        if (typeof seconds !== "number" || !(seconds >= 0 && seconds <= 86_400))
          throw new RangeError(`ctx.sleep takes 0 to 86400 seconds, not ${seconds}.`);
        return this.#ask({ id: this.#nextId++, seconds });
      },
      tool: (tool: unknown, given: unknown = {}) => {
        if (typeof tool !== "string" || typeof given !== "object" || given === null || Array.isArray(given))
          throw new TypeError('Call a tool as ctx.tool("its.name", { input: value }).');
        return this.#ask({ id: this.#nextId++, tool, inputs: this.#copy(given as Inputs) });
      },
      publish: (value: unknown) => {
        this.#reply.published = { value: this.#copy(value) };
      },
    };
    const work = async (): Promise<void> => {
      await module.evaluate();
      const value = await (module.namespace as { run: Run }).run(context, inputs);
      this.#reply.returned = { value: this.#copy(value) };
    };
    work().catch((error) => this.fail(error));
  }

  answer(answer: Answer, now: number): void {
    const waiter = this.#waiting.get(answer.id);
    this.#waiting.delete(answer.id);
    this.#now = now;
    if ("value" in answer) waiter?.resolve(answer.value);
    else {
      const ScriptsError: ErrorConstructor = vm.runInContext("Error", this.#context);
      waiter?.reject(Object.assign(new ScriptsError(answer.failure.message), { code: answer.failure.code }));
    }
  }

  fail(error: unknown): void {
    const { code, message, stack } = Object(error);
    const frames = String(stack).matchAll(/[( ]([^\s()]+):(\d+):\d+\)?$/gm);
    const frame = [...frames].find(([, file = ""]) => Object.hasOwn(this.program.sources, file));
    const text = (typeof message === "string" ? message : format(error)).slice(0, MAX_TEXT_LENGTH);
    this.#reply.failure ??= {
      code: typeof code === "string" && /^[a-z]\w{0,40}$/.test(code) ? code : "nodeFailed",
      message: frame ? `${frame[1]}, line ${frame[2]}: ${text}` : text,
    };
  }

  /** All that it has done since the last one. */
  reply(): Reply {
    const reply = this.#reply;
    this.#reply = { asks: [], logs: [] };
    this.#bytes = 0;
    return reply;
  }

  #compile(path: string): vm.SourceTextModule {
    const source = this.program.sources[path];
    if (source === undefined) {
      this.#reply.missing ??= path;
      throw new Error(`${path} was not loaded.`);
    }
    try {
      return new vm.SourceTextModule(source, { identifier: path, context: this.#context });
    } catch (error) {
      // A module's syntax error does not say where it is. Node's own check does.
      const { stderr } = spawnSync(process.execPath, ["--check", "--input-type=module"], { input: source });
      throw new Error(`${path}, line ${/:(\d+)$/m.exec(String(stderr))?.[1] ?? "unknown"}: ${Object(error).message}.`);
    }
  }

  #ask(ask: Ask): Promise<unknown> {
    if (this.#waiting.size >= MAX_WAITING)
      throw new RangeError(`Only ${MAX_WAITING} calls may wait at once. Use await.`);
    this.#reply.asks.push(ask);
    return new Promise((resolve, reject) => this.#waiting.set(ask.id, { resolve, reject }));
  }

  /** Taken at once, so that what is not data is refused on the line that gave it. */
  #copy<T>(value: T): T {
    const bytes = serialize(value);
    this.#bytes += bytes.length;
    if (this.#bytes > MAX_TURN_MEGABYTES * 2 ** 20)
      throw new RangeError(`A script may hand over ${MAX_TURN_MEGABYTES} MB between two awaits.`);
    return deserialize(bytes);
  }
}
