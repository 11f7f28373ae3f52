import { ORIGIN } from "../core/effects.js";
import type { Sight, Start } from "./glance.js";
import {
  type AddedWitness,
  type Finding,
  isSlide,
  type Look,
  type Subject,
  type Target,
  type Witness,
} from "./look.js";
import { ofTheMeant } from "./lookalikes.js";
import type { PanelParts } from "./panel.js";
import { judgeDrawn } from "./witnesses/drawn.js";
import { Geometry } from "./witnesses/geometry.js";
import { identify } from "./witnesses/identity.js";
import { Slid } from "./witnesses/slid.js";
import { SlideTracks } from "./witnesses/slide-tracks.js";
import { Tracks } from "./witnesses/tracks.js";

/** The witnesses that read pictures, and what each can do with these cameras. */
export function seeingWitnesses(parts: PanelParts, sights: readonly Sight[]): (Witness | AddedWitness)[] {
  const { pixels, recogniser, settings, tableHeightMetres: table, added = [] } = parts;
  const tracks = new Tracks(pixels, settings);
  const calibrated = sights.filter((sight) => sight.calibrated);
  const grasping = sights.filter((sight) => sight.calibrated || (sight.bare && sight.camera.betweenFingers));
  const seesGrasp = ({ effect, thing }: Subject, mount?: string): boolean =>
    effect.kind === "held" &&
    recogniser.knows(thing.name) &&
    grasping.some(({ camera }) => (mount ?? camera.mount) === camera.mount);

  /** Whether the cell file says, in metres, where what must be. */
  const measurable = ({ effect, thing, target, beside, drawer }: Subject): boolean => {
    if (drawer) return recogniser.knows(drawer.handle.name) && (effect.kind !== "in" || recogniser.knows(thing.name));
    const seen = (each: Target): boolean => "place" in each || recogniser.knows(each.thing.name);
    const known = beside?.anchors.every(seen) ?? (target && seen(target));
    return recogniser.knows(thing.name) && (known ?? effect.target === ORIGIN);
  };
  const locates = (subject: Subject): boolean => {
    const { drawn, thing } = subject;
    return drawn
      ? recogniser.knows(thing.name) &&
          sights.some(({ camera }) => camera.name === drawn.camera && camera.mount === "scene")
      : measurable(subject) && (calibrated.length > 1 || calibrated.some(({ hasDepth }) => hasDepth));
  };
  const seesSlide: Witness["able"] = (subject) =>
    isSlide(subject) && measurable(subject) && calibrated.some(({ camera }) => camera.mount === "scene");

  const sightOf = (name: string): Sight | undefined => sights.find(({ camera }) => camera.name === name);
  const startsOf = ({ strips }: Look): Start[] =>
    strips.map(({ camera, after }) => ({ view: after, spots: sightOf(camera.name)?.atStart ?? [] }));
  const geometry = (look: Look): Promise<Finding> => {
    const { drawn, drawer } = look;
    const sight = drawn && sightOf(drawn.camera);
    if (drawn) return judgeDrawn(look, drawn, sight?.atGrasp ?? sight?.atStart ?? [], settings);
    if (!isSlide(look))
      return new Geometry(settings, table).judge(
        look,
        sights.flatMap(({ bystanders = [] }) => bystanders),
      );
    const slid = new Slid(settings, table);
    return drawer ? slid.drawer(look, drawer) : slid.pushed(look, startsOf(look));
  };

  const meant =
    (testify: Witness["testify"]): Witness["testify"] =>
    (look) =>
      look.thing.meaning ? testify(look).then((finding) => ofTheMeant(look, finding)) : testify(look);

  const own: Witness[] = [
    {
      name: "sceneTracks",
      able: (subject) => seesGrasp(subject, "scene") || seesSlide(subject),
      testify: (look) =>
        isSlide(look) ? new SlideTracks(pixels, settings, table).inScene(look, startsOf(look)) : tracks.inScene(look),
    },
    { name: "wristTracks", able: (subject) => seesGrasp(subject, "wrist"), testify: (look) => tracks.inWrist(look) },
    {
      name: "identity",
      able: (subject) => seesGrasp(subject),
      testify: meant((look) => identify(look, settings, table)),
    },
    { name: "geometry", able: locates, testify: meant(geometry) },
  ];
  return [...own, ...added];
}
