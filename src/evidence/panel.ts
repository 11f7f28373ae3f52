import type { Claim, Speaker } from "../core/claims.js";
import type { Effect } from "../core/effects.js";
import { messageOf } from "../core/errors.js";
import type { Testimony } from "../core/evidence.js";
import type { Blob, Pixels } from "../core/pixels.js";
import type { Track } from "../core/progress.js";
import type { Body } from "../core/reflex.js";
import type { Recogniser } from "../core/things.js";
import type { Shot, View } from "../perception/view.js";
import type { Catalogue } from "./catalogue.js";
import type { Glance, Sight } from "./glance.js";
import {
  type AddedWitness,
  type AnyStrip,
  calibratedStrip,
  cannotTell,
  type EvidenceSettings,
  type Look,
  type MeantThing,
  type Witness,
} from "./look.js";
import { stillStands } from "./lookalikes.js";
import { type Meanings, recogniserWith } from "./meaning.js";
import { seeingWitnesses } from "./seeing.js";
import { type Cut, checkStrip, cutStrip } from "./strips.js";
import { gripWitness } from "./witnesses/grip.js";
import { weightWitness } from "./witnesses/weight.js";

export interface PanelParts {
  readonly pixels: Pixels;
  readonly recogniser: Recogniser;
  readonly catalogue: Catalogue;
  readonly tableHeightMetres: number;
  readonly settings: EvidenceSettings;
  readonly added?: readonly AddedWitness[] | undefined;
}

/** Work that failed or ran out of time. That cannot be had again from the senses, so a replay is told of it. */
export interface Lapses {
  readonly cameras: readonly { readonly camera: string; readonly reason: string }[];
  readonly witnesses: readonly string[];
}

export interface Hearing {
  /** The body at the end of the look. */
  feel(): Body;
  /** Rejects if the work takes too long. */
  inTime<T>(work: Promise<T>): Promise<T>;
  /** Told what each search of a calibrated camera's picture has found. */
  found?(thing: MeantThing, view: View, blobs: readonly Blob[]): void;
}

/** The same parts, to which these names are known too. */
export function partsWith(parts: PanelParts, meanings: Meanings | undefined): PanelParts {
  if (meanings === undefined) return parts;
  const recogniser = recogniserWith(parts.recogniser, parts.pixels, meanings);
  return { ...parts, recogniser, catalogue: parts.catalogue.with(meanings) };
}

const isView = (shot: Shot): shot is View => "pose" in shot;

type Anyone = Witness | AddedWitness;

const speakerOf = (witness: Anyone): Speaker =>
  "grant" in witness ? { witness: witness.name, grant: witness.grant } : { witness: witness.name };

/** Asks each witness about a glance. It keeps nothing from one to the next. */
export class Panel {
  constructor(private readonly parts: PanelParts) {}

  able(effect: Effect, sights: readonly Sight[], body: Body | undefined, meanings?: Meanings): Speaker[] {
    const parts = partsWith(this.parts, meanings);
    const subject = parts.catalogue.subjectOf(effect);
    return [...this.#feeling(body), ...seeingWitnesses(parts, sights)]
      .filter((witness) => witness.able(subject))
      .map(speakerOf);
  }

  /** By camera, the views that a hearing would read, or why there are none. */
  strips({ cameras, request, at }: Glance): Cut[] {
    return cameras.map((camera) => cutStrip(camera, request.effect, at, this.parts.settings));
  }

  /** Never rejects: a witness that fails cannot tell. `strips` is what the method of that name gave. */
  async hear(
    glance: Glance,
    strips: readonly Cut[],
    { feel, inTime, found }: Hearing,
  ): Promise<{ testimony: Testimony; lapses: Lapses }> {
    const parts = partsWith(this.parts, glance.meanings);
    const { pixels, settings } = parts;
    const lapses = { cameras: [] as Lapses["cameras"][number][], witnesses: [] as string[] };
    const check = (strip: AnyStrip<Shot>): Promise<AnyStrip | string> =>
      inTime(checkStrip(strip, pixels, settings)).catch((error) => {
        const reason = `camera "${strip.camera.name}" cannot be read: ${messageOf(error)}`;
        lapses.cameras.push({ camera: strip.camera.name, reason });
        return reason;
      });
    const ask = async (witness: Anyone, look: Look): Promise<Claim[]> => {
      const testify = async (): Promise<Claim[]> =>
        witness.able(look) ? [{ ...(await witness.testify(look)), ...speakerOf(witness) }] : [];
      return inTime(testify()).catch((error) => {
        lapses.witnesses.push(witness.name);
        return [{ ...cannotTell(look, messageOf(error)), ...speakerOf(witness) }];
      });
    };

    const tracks = new Map<string, Track[]>();
    const cuts = await Promise.all(strips.map((strip) => (typeof strip === "string" ? strip : check(strip))));
    const look = this.#lookOf(parts, glance, cuts, tracks, found);
    const seen = await Promise.all(seeingWitnesses(parts, glance.cameras).map((witness) => ask(witness, look)));
    // The body goes last, so that a drop since the pictures were taken still vetoes.
    const body = feel();
    const felt = await Promise.all(this.#feeling(body).map((witness) => ask(witness, { ...look, body: () => body })));
    const read = cuts.filter((cut) => typeof cut !== "string");
    const times = read.map(({ after }) => after.frame.observedAt);
    const testimony = {
      lookedAt: times.length > 0 ? Math.max(...times) : body.observedAt,
      claims: [...felt, ...seen].flat(),
      pictures: read.map(({ camera, before, after }) => ({
        before: before.frame,
        after: after.frame,
        tracks: tracks.get(camera.name) ?? [],
      })),
      blind: look.blind.map(({ reason }) => reason),
    };
    return { testimony, lapses };
  }

  #lookOf(
    { recogniser, catalogue }: PanelParts,
    { request, body, cameras }: Glance,
    cuts: readonly (AnyStrip | string)[],
    tracks: Map<string, Track[]>,
    found: Hearing["found"],
  ): Look {
    const searched = new Map<string, Promise<readonly Blob[]>>();
    const read = cuts.filter((cut) => typeof cut !== "string");
    const findAlike: Look["findAlike"] = (thing, shot) => {
      const key = JSON.stringify([thing.name, shot.frame.camera, shot.frame.observedAt]);
      const tell = (blobs: readonly Blob[]): readonly Blob[] => {
        if (isView(shot)) found?.(thing, shot, blobs);
        return blobs;
      };
      const search = searched.get(key) ?? recogniser.find(thing.name, shot.frame).then(tell);
      searched.set(key, search);
      return search;
    };
    return {
      ...request,
      ...catalogue.subjectOf(request.effect),
      strips: read.flatMap((strip) => calibratedStrip(strip) ?? []),
      bareStrips: read.filter((strip) => calibratedStrip(strip) === undefined),
      blind: cameras.flatMap(({ camera }, i) => (typeof cuts[i] === "string" ? [{ camera, reason: cuts[i] }] : [])),
      doubted: cameras.some(({ doubted }) => doubted),
      body: () => body,
      findAlike,
      find: (thing, shot) => {
        const { lookalikes } = thing.meaning ?? {};
        if (lookalikes === undefined || !isView(shot)) return findAlike(thing, shot);
        const moved = (blob: Blob): boolean => !lookalikes.some((stand) => stillStands(shot, blob, stand));
        return findAlike(thing, shot).then((blobs) => blobs.filter(moved));
      },
      show: ({ camera }, shown) => tracks.set(camera.name, [...(tracks.get(camera.name) ?? []), ...shown]),
    };
  }

  #feeling(body: Body | undefined): Witness[] {
    return [gripWitness, weightWitness(this.parts.settings, () => body?.forceNewtons !== undefined)];
  }
}
