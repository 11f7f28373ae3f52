import type { Finding, Grant, Stance, WitnessName } from "../core/claims.js";
import type { Effect } from "../core/effects.js";
import type { LookRequest } from "../core/evidence.js";
import type { Camera, PlacedCamera, PlainFrame } from "../core/frames.js";
import type { Box } from "../core/geometry.js";
import type { Blob } from "../core/pixels.js";
import type { Track } from "../core/progress.js";
import type { Body } from "../core/reflex.js";
import type { Drawer, DrawnPlace, Thing } from "../core/things.js";
import type { Relation, RelationSettings } from "../perception/relations.js";
import type { Shot, View } from "../perception/view.js";
import type { Meaning } from "./meaning.js";

export interface EvidenceSettings extends RelationSettings {
  readonly maxFrameAgeSeconds: number;
  readonly minBrightness: number;
  readonly minTexturedShare: number;
  readonly liftMetres: number;
  readonly minTrackedPoints: number;
  readonly confirmShare: number;
  readonly refuteShare: number;
  readonly minWeightNewtons: number;
  readonly withdrawMetres: number;
  readonly restSeconds: number;
  readonly restMetres: number;
  readonly strayMetres: number;
  readonly marginMetres: number;
  readonly nearMetres: number;
  readonly openShare: number;
  readonly closedMetres: number;
}

/** One healthy camera's views in a look, oldest first. */
export interface AnyStrip<V extends Shot = Shot<PlainFrame>> {
  readonly camera: Camera;
  readonly views: readonly V[];
  readonly before: V;
  readonly after: V;
}

/** That of a calibrated camera. */
export interface Strip extends AnyStrip<View> {
  readonly camera: PlacedCamera;
}

const hasViews = (strip: AnyStrip): strip is AnyStrip<View> => "pose" in strip.after;

/** Undefined for a camera with no calibration. One that tf places is given the pose of its newest frame. */
export function calibratedStrip(strip: AnyStrip): Strip | undefined {
  const pose = strip.camera.pose ?? strip.after.frame.pose;
  return pose && hasViews(strip) ? { ...strip, camera: { ...strip.camera, pose } } : undefined;
}

export interface MeantThing extends Thing {
  /** For a thing that was found by a search, and is not known from the cell file. */
  readonly meaning?: Meaning | undefined;
}

/** A fixed place, or a thing that has to be seen. */
export type Target = { readonly place: Box } | { readonly thing: MeantThing };

/** What the cell file says of an effect's names. */
export interface Subject {
  readonly effect: Effect;
  readonly thing: MeantThing;
  readonly target: Target | undefined;
  /** In place of `target`, for a spot such as "next to the plate". */
  readonly beside?: { readonly relation: Relation; readonly anchors: readonly Target[] } | undefined;
  /** In place of `target`, for a place that was drawn on a picture. */
  readonly drawn?: DrawnPlace | undefined;
  /** What is opened or closed; or in place of `target`, what the thing goes in. */
  readonly drawer?: Drawer | undefined;
}

/** Whether the hand slides something, and lets go of nothing: a drawer, or a push. */
export const isSlide = ({ effect: { kind }, graspedAt }: Pick<LookRequest, "effect" | "graspedAt">): boolean =>
  kind === "open" || kind === "closed" || (kind === "at" && graspedAt === undefined);

/** What is seen to move in a slide. */
export const slidThing = ({ drawer, thing }: Subject): Thing => drawer?.handle ?? thing;

/** All that a witness may know. */
export interface Look extends Subject, LookRequest {
  readonly strips: readonly Strip[];
  /** Those of the cameras that are not calibrated. */
  readonly bareStrips: readonly AnyStrip[];
  /** For each camera with no strip, why. */
  readonly blind: readonly { readonly camera: Camera; readonly reason: string }[];
  /** See `Sight`. */
  readonly doubted?: boolean;
  /** The body at the look, which is later than the frames. */
  body(): Body;
  /** Shared between the witnesses, so that each picture is searched once. */
  findAlike(thing: Thing, view: Shot): Promise<readonly Blob[]>;
  /** The same, less the thing's lookalikes that are still where they stood. */
  find(thing: MeantThing, view: Shot): Promise<readonly Blob[]>;
  /** Has these drawn on the verdict's pictures. */
  show(strip: AnyStrip, tracks: readonly Track[]): void;
}

export type { Finding };

export interface Witness {
  readonly name: WitnessName;
  /** Whether this cell gives it anything to go on for the effect. */
  able(subject: Subject & Pick<LookRequest, "graspedAt">): boolean;
  testify(look: Look): Promise<Finding>;
}

/** One that a user brings. */
export interface AddedWitness extends Omit<Witness, "name"> {
  readonly name: string;
  readonly grant: Grant;
}

export const found = (stance: Stance, observedAt: number, reason: string): Finding => ({ stance, observedAt, reason });
export const cannotTell = (look: Look, reason: string): Finding => found("cannotTell", look.body().observedAt, reason);
export const millimetres = (metres: number): string => `${Math.round(metres * 1000)} mm`;

/** Why there is no strip from these cameras. */
export function blindness(look: Look, mount?: Camera["mount"]): string {
  const reasons = look.blind.filter(({ camera }) => mount === undefined || camera.mount === mount);
  return reasons.map(({ reason }) => reason).join("; ") || "no camera sees it";
}

/** One finding from several cameras of one mount; cameras that disagree cannot tell. */
export async function acrossCameras(
  look: Look,
  mount: Camera["mount"],
  judge: (strip: Strip) => Promise<Finding>,
  others: readonly Promise<Finding>[] = [],
): Promise<Finding> {
  const own = look.strips.filter(({ camera }) => camera.mount === mount).map(judge);
  const findings = await Promise.all([...own, ...others]);
  const supports = findings.find(({ stance }) => stance === "supports");
  const refutes = findings.find(({ stance }) => stance === "refutes");
  if (supports && refutes) return cannotTell(look, `the cameras disagree: ${supports.reason}, but ${refutes.reason}`);
  return supports ?? refutes ?? findings[0] ?? cannotTell(look, blindness(look, mount));
}
