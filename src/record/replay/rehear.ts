import type { Claim } from "../../core/claims.js";
import type { Camera, Frame } from "../../core/frames.js";
import type { Body } from "../../core/reflex.js";
import type { Glance } from "../../evidence/glance.js";
import type { Panel } from "../../evidence/panel.js";
import { viewFrom } from "../../perception/view.js";
import type { Entry, StoredView } from "../format.js";
import type { Shelf } from "../shelf.js";

type EntryOf<T extends Entry["type"]> = Extract<Entry, { type: T }>;

/** Stands for a frame whose pixels were not kept. Its time and place still decide which frames a look reads. */
const NO_PIXELS = { width: 0, height: 0, encoding: "mono8", stride: 0, data: new Uint8Array() } as const;

function frameOf(
  shelf: Shelf,
  camera: string,
  { observedAt, intrinsics, pose, depthMetresPerUnit: metresPerUnit }: StoredView,
): Frame {
  const { image = NO_PIXELS, depth: data } = shelf.find(camera, observedAt) ?? {};
  const depth = data && metresPerUnit !== undefined ? { data, metresPerUnit } : undefined;
  const whole = depth !== undefined || metresPerUnit === undefined;
  return { ...(whole ? image : NO_PIXELS), camera, observedAt, intrinsics, pose, depth };
}

/** A recorded look, with the cameras where the replay's settings put them. */
export function glanceOf(look: EntryOf<"look">, body: Body, cameras: readonly Camera[], shelf: Shelf): Glance {
  return {
    at: look.at,
    request: look.request,
    meanings: look.meanings,
    body,
    cameras: look.cameras.map((stored) => {
      const camera = cameras.find(({ name }) => name === stored.camera);
      if (camera === undefined) throw new Error(`a look names the unknown camera "${stored.camera}"`);
      const views = stored.views.map((view) => {
        const shot = { frame: frameOf(shelf, camera.name, view), tool: view.tool };
        return (stored.calibrated && viewFrom(camera, shot)) || shot;
      });
      return { ...stored, camera, views };
    }),
  };
}

/**
 * The claims made afresh, or the name of a camera whose frames are missing. What the senses cannot give again is
 * taken from the recording: the claims of added witnesses, and work that failed or ran out of time.
 */
export async function rehear(
  panel: Panel,
  glance: Glance,
  body: Body,
  { claims, lapses }: EntryOf<"testimony">,
): Promise<Claim[] | string> {
  const strips = panel
    .strips(glance)
    .map((strip, i) => lapses.cameras.find(({ camera }) => camera === glance.cameras[i]?.camera.name)?.reason ?? strip);
  for (const strip of strips) {
    if (typeof strip !== "string" && strip.views.some(({ frame }) => frame.data === NO_PIXELS.data))
      return strip.camera.name;
  }
  const { testimony } = await panel.hear(glance, strips, { feel: () => body, inTime: (work) => work });
  const asRecorded = (claim: Claim): Claim =>
    (lapses.witnesses.includes(claim.witness) && claims.find(({ witness }) => witness === claim.witness)) || claim;
  return [...testimony.claims.map(asRecorded), ...claims.filter(({ grant }) => grant !== undefined)];
}
