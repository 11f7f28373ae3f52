import * as v from "valibot";
import { suggest } from "../../../core/suggest.js";
import type { Inputs, Tool, ToolCall } from "../../../core/workflow.js";
import type { ToolParts } from "./parts.js";

/** A tool's failure, which a graph may catch. Scripts match on the code. */
export class ToolError extends Error {
  override readonly name = "ToolError";

  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** What can be said of a tool without a cell. */
export interface ToolSpec extends Pick<Tool, "moves" | "required" | "optional"> {
  /** What is wrong with the first bad one of these. Any may be left out, such as those that hold a `$ref`. */
  check(inputs: Inputs): string | undefined;
}

export interface Definition extends ToolSpec {
  /** Why this cell cannot serve it, with the next step. It takes inputs as `check` does. */
  lacks(parts: ToolParts, inputs: Inputs): string | undefined;
  run(parts: ToolParts, inputs: Inputs, call: ToolCall): Promise<Inputs>;
}

export type Definitions = Readonly<Record<string, Definition>>;

type Shape = Readonly<Record<string, v.GenericSchema>>;
type Parsed<S extends Shape> = { readonly [Name in keyof S]: v.InferOutput<S[Name]> };

interface Recipe<S extends Shape> {
  readonly moves?: true;
  /** Each message completes "NAME must be". */
  readonly inputs: S;
  lacks?(parts: ToolParts, inputs: Partial<Parsed<S>>): string | undefined;
  run(parts: ToolParts, inputs: Parsed<S>, call: ToolCall): Inputs | Promise<Inputs>;
}

export const badInput = (message: string): ToolError => new ToolError("badInput", message);

function shown(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value);
  if (Array.isArray(value)) return `a list of ${value.length}`;
  return typeof value === "object" && value !== null ? "this object" : String(value);
}

function complaint(name: string, issue: v.BaseIssue<unknown>): string {
  const path = [name, ...(issue.path ?? []).map(({ key }) => String(key))].join(".");
  if (issue.input === undefined) return `The input ${path} is missing.`;
  const found = typeof issue.input === "object" && !Array.isArray(issue.input) ? "" : `, not ${shown(issue.input)}`;
  return `The input ${path} must be ${issue.message}${found}.`;
}

/** Null stands for an input that is left out, as it does in a graph. */
function parse(shape: Shape, inputs: Inputs, names: readonly string[]): Inputs | string {
  const unknown = Object.keys(inputs).find((name) => !Object.hasOwn(shape, name));
  if (unknown !== undefined)
    return `There is no input ${shown(unknown)}. ${suggest(unknown, Object.keys(shape))}`.trim();
  const parsed: Record<string, unknown> = {};
  for (const name of names) {
    const result = v.safeParse(shape[name] as v.GenericSchema, inputs[name] ?? undefined, { abortEarly: true });
    if (!result.success) return complaint(name, result.issues[0]);
    parsed[name] = result.output;
  }
  return parsed;
}

/** A model may take half a minute, and cannot be interrupted. Its late answer is dropped. */
async function unlessAborted<T>(work: T | Promise<T>, signal: AbortSignal): Promise<T> {
  let abort = (): void => {};
  const aborted = new Promise<never>((_, reject) => {
    abort = () => reject(signal.reason);
  });
  signal.addEventListener("abort", abort);
  return Promise.race([work, aborted]).finally(() => signal.removeEventListener("abort", abort));
}

/** A tool that runs only on sound inputs, and only on a cell that can serve it. */
export function define<S extends Shape>({ moves, inputs: shape, lacks, run }: Recipe<S>): Definition {
  const names = Object.keys(shape);
  const optional = names.filter((name) => v.is(shape[name] as v.GenericSchema, undefined));
  const given = (inputs: Inputs) => parse(shape, inputs, Object.keys(inputs));
  return {
    moves: moves ?? false,
    required: names.filter((name) => !optional.includes(name)),
    optional,
    check(inputs) {
      const parsed = given(inputs);
      return typeof parsed === "string" ? parsed : undefined;
    },
    lacks(parts, inputs) {
      const parsed = given(inputs);
      return typeof parsed === "string" ? parsed : lacks?.(parts, parsed as Partial<Parsed<S>>);
    },
    async run(parts, inputs, call) {
      const parsed = parse(shape, inputs, names);
      if (typeof parsed === "string") throw badInput(parsed);
      const lack = lacks?.(parts, parsed as Parsed<S>);
      if (lack !== undefined) throw new ToolError("cellLacks", lack);
      call.signal.throwIfAborted();
      const work = run(parts, parsed as Parsed<S>, call);
      return moves ? work : unlessAborted(work, call.signal);
    },
  };
}
