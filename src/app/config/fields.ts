import type { Quaternion, Vec3 } from "../../core/geometry.js";

interface Described<T> {
  readonly doc: string;
  /** Without one, the key is required unless it is wrapped in `optional`. */
  readonly default?: T;
}

interface Ranged {
  readonly min: number;
  readonly max: number;
}

/** One key with one value. */
export class Leaf<T> {
  constructor(
    readonly spec: Described<T> & {
      /** Completes "must be …". */
      readonly expects: string;
      readonly accepts: (value: unknown) => boolean;
      readonly optional?: boolean;
      /** Whether this value is a path, which is relative to the file that states it. */
      readonly isPath?: (value: string) => boolean;
      readonly sensitive?: boolean;
    },
  ) {}
}

/** Entries of one shape: under names that the user chooses, or in a list. */
export class Collection<S extends Section, Form extends "table" | "list"> {
  constructor(
    readonly form: Form,
    readonly doc: string,
    readonly entry: S,
  ) {}
}

export interface Section {
  readonly [key: string]: Leaf<unknown> | Collection<Section, "table" | "list"> | Section;
}

/** The values that a section reads to. */
export type Values<S> =
  S extends Leaf<infer T>
    ? T
    : S extends Collection<infer E, "table">
      ? Readonly<Record<string, Values<E>>>
      : S extends Collection<infer E, "list">
        ? readonly Values<E>[]
        : { readonly [K in keyof S]: Values<S[K]> };

const MAX_TEXT_LENGTH = 2000;
const MAX_LIST_LENGTH = 64;

const within = (value: unknown, { min, max }: Ranged): boolean =>
  typeof value === "number" && value >= min && value <= max;
const isText = (value: unknown): boolean =>
  typeof value === "string" && value.trim() !== "" && value.length <= MAX_TEXT_LENGTH;
const isListOf = (value: unknown, accepts: (item: unknown) => boolean): value is unknown[] =>
  Array.isArray(value) && value.length <= MAX_LIST_LENGTH && value.every(accepts);

export function number(spec: Described<number> & Ranged): Leaf<number> {
  return new Leaf({ ...spec, expects: `a number from ${spec.min} to ${spec.max}`, accepts: (v) => within(v, spec) });
}

export function integer(spec: Described<number> & Ranged): Leaf<number> {
  const accepts = (v: unknown): boolean => Number.isInteger(v) && within(v, spec);
  return new Leaf({ ...spec, expects: `a whole number from ${spec.min} to ${spec.max}`, accepts });
}

export function boolean(spec: Described<boolean>): Leaf<boolean> {
  return new Leaf({ ...spec, expects: "true or false", accepts: (v) => typeof v === "boolean" });
}

/** A `sensitive` value never appears in a message. */
export function text(spec: Described<string> & Pick<Leaf<string>["spec"], "sensitive" | "isPath">): Leaf<string> {
  return new Leaf({ ...spec, expects: "text", accepts: isText });
}

/** Relative to the file that states it, and absolute once read. */
export function path(spec: Described<string>): Leaf<string> {
  return new Leaf({ ...spec, expects: "a file's path", accepts: isText, isPath: () => true });
}

export function paths(spec: Described<readonly string[]> & { readonly most: number }): Leaf<readonly string[]> {
  const accepts = (v: unknown): boolean => isListOf(v, isText) && v.length <= spec.most;
  return new Leaf({ ...spec, expects: `a list of up to ${spec.most} files' paths`, accepts, isPath: () => true });
}

export function choice<const C extends string>(spec: Described<NoInfer<C>> & { readonly of: readonly C[] }): Leaf<C> {
  const accepts = (v: unknown): boolean => spec.of.some((option) => option === v);
  return new Leaf<C>({ ...spec, expects: `one of ${spec.of.join(", ")}`, accepts });
}

export function numbers(spec: Described<readonly number[]> & Ranged): Leaf<readonly number[]> {
  const accepts = (v: unknown): boolean => isListOf(v, (item) => within(item, spec));
  return new Leaf({ ...spec, expects: `a list of numbers from ${spec.min} to ${spec.max}`, accepts });
}

export function texts(spec: Described<readonly string[]>): Leaf<readonly string[]> {
  return new Leaf({ ...spec, expects: "a list of text, such as [one, two]", accepts: (v) => isListOf(v, isText) });
}

export function vector(spec: Described<Vec3> & Ranged): Leaf<Vec3> {
  const accepts = (v: unknown): boolean => isListOf(v, (item) => within(item, spec)) && v.length === 3;
  return new Leaf({ ...spec, expects: `[x, y, z], each from ${spec.min} to ${spec.max}`, accepts });
}

/** Named fields, because wxyz and xyzw are both common and look alike. */
export function quaternion(spec: Described<Quaternion>): Leaf<Quaternion> {
  const accepts = (v: unknown): boolean =>
    isMap(v) &&
    Object.keys(v).sort().join("") === "wxyz" &&
    Object.values(v).every((part) => typeof part === "number") &&
    Math.abs(Math.hypot(...(Object.values(v) as number[])) - 1) < 0.002;
  return new Leaf({ ...spec, expects: "a unit quaternion, {w, x, y, z}", accepts });
}

export function optional<T>(leaf: Leaf<T>): Leaf<T | undefined> {
  return new Leaf<T | undefined>({ ...leaf.spec, optional: true });
}

/** Optional text that is never logged or recorded. */
export const secret = (doc: string, expects: string, accepts: (value: string) => boolean): Leaf<string | undefined> =>
  optional(new Leaf<string>({ doc, expects, accepts: (v) => typeof v === "string" && accepts(v), sensitive: true }));

export const table = <S extends Section>(doc: string, entry: S): Collection<S, "table"> =>
  new Collection("table", doc, entry);

export const list = <S extends Section>(doc: string, entry: S): Collection<S, "list"> =>
  new Collection("list", doc, entry);

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}
