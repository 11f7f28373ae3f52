import { distance, lerp } from "../../core/geometry.js";
import { SILENCE_SECONDS } from "./series.js";
import { type Source, type ToldOf, toldIn } from "./source.js";

export interface Motion {
  readonly thresholdMetres: number;
  /** How much of the two paths was compared. */
  readonly comparedSeconds: number;
  /** When the two tools were first further apart than the threshold, by each run's own time. */
  readonly parting: { readonly a: number; readonly b: number; readonly metres: number } | null;
}

async function* samplesOf(source: Source): AsyncGenerator<ToldOf<"signals">, undefined> {
  for await (const told of toldIn(source)) if (told.type === "signals") yield told;
}

/** Walks both recordings together, as far as the parting. B's path is interpolated at A's times, less `shift`. */
export async function compareMotion(a: Source, b: Source, shift: number, thresholdMetres: number): Promise<Motion> {
  const others = samplesOf(b);
  let earlier = (await others.next()).value;
  let later = earlier;
  let comparedSeconds = 0;
  let comparedAt = Number.NEGATIVE_INFINITY;
  let parting: Motion["parting"] = null;
  for await (const { at, tool } of samplesOf(a)) {
    const then = at - shift;
    while (later && later.at < then) [earlier, later] = [later, (await others.next()).value];
    if (earlier === undefined || later === undefined) break;
    const apart = later.at - earlier.at;
    if (then < earlier.at || apart > SILENCE_SECONDS) continue;
    const other = lerp(earlier.tool.position, later.tool.position, apart > 0 ? (then - earlier.at) / apart : 0);
    const metres = distance(tool.position, other);
    if (at > comparedAt && at - comparedAt <= SILENCE_SECONDS) comparedSeconds += at - comparedAt;
    comparedAt = at;
    if (metres <= thresholdMetres) continue;
    parting = { a: +at.toFixed(3), b: +then.toFixed(3), metres: +metres.toFixed(6) };
    break;
  }
  await others.return(undefined);
  return { thresholdMetres, comparedSeconds: +comparedSeconds.toFixed(3), parting };
}
