import * as v from "valibot";
import { messageOf, Refusal } from "./errors.js";

const MAX_REASON_CHARACTERS = 200;

/** For a document that is no JSON or does not fit its schema. It names the key at fault, and ends with `step`. */
export function unusable(code: string, where: string, error: unknown, step: string): Refusal {
  const key = v.isValiError(error) && v.getDotPath(error.issues[0]);
  const why = `${key ? `${key}: ` : ""}${messageOf(error).slice(0, MAX_REASON_CHARACTERS)}`;
  return new Refusal(code, `${where} cannot be used (${why}). ${step}`);
}
