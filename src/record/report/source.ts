import * as v from "valibot";
import { Refusal } from "../../core/errors.js";
import { readHeader } from "../opening.js";
import { type Gap, Recording } from "../recording.js";
import { type Checked, clip, ENTRY, HEADER } from "./shapes.js";

export interface Hole {
  readonly type: "gap";
  readonly kind: Gap["kind"] | "unreadable" | "tooLong";
  readonly at: number;
  readonly until?: number | undefined;
  readonly message: string;
}

/** Its times are seconds from the recording's start, and `serial` is its place among the recording's items. */
export type Told = (Checked | Hole) & { readonly serial: number };
export type ToldOf<T extends Told["type"]> = Extract<Told, { type: T }>;

export interface Source {
  readonly file: string;
  readonly header: v.InferOutput<typeof HEADER>;
}

const TYPES = new Set<unknown>(ENTRY.options.map(({ entries }) => entries.type.literal));
/** A year. An entry that claims a later time is damaged. */
const MAX_SECONDS = 3.2e7;

/** Throws a `Refusal`. */
export async function openSource(file: string): Promise<Source> {
  const { success, output, issues } = v.safeParse(HEADER, await readHeader(file));
  if (success) return { file, header: output };
  const where = v.getDotPath(issues[0]) ?? "its start";
  throw new Refusal("unreadableFile", `The header of ${file} is damaged at ${where}. Use another copy of the file.`);
}

/** The entries that a person reads, checked. One that fails the check is a hole. */
export async function* toldIn({ file, header }: Source): AsyncGenerator<Told> {
  let [serial, latest] = [-1, 0];
  // An order that began the run was given just before its recording.
  const since = (time: number | undefined): number | undefined =>
    typeof time === "number" && time - header.origin < MAX_SECONDS ? Math.max(0, time - header.origin) : undefined;
  for await (const item of (await Recording.open(file)).items()) {
    serial += 1;
    if (item.type === "gap") {
      const kind = item.kind === "dropped" || item.kind === "cutShort" ? item.kind : "damaged";
      const message = typeof item.message === "string" ? clip(item.message, 600) : "a gap";
      yield { type: "gap", serial, kind, at: since(item.at) ?? latest, until: since(item.until), message };
    } else if (TYPES.has(item.type)) {
      const { success, output, issues } = v.safeParse(ENTRY, item, { abortEarly: true });
      const at = since(item.at);
      if (success && at !== undefined) {
        latest = at;
        yield { ...output, at, serial };
      } else {
        const field = clip((issues && v.getDotPath(issues[0])) ?? "at", 80);
        const message = `an entry of the type ${item.type} cannot be read: its field ${field} is damaged`;
        yield { type: "gap", serial, kind: "unreadable", at: at ?? latest, message };
      }
    }
  }
}
