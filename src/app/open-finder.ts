import { Refusal } from "../core/errors.js";
import type { Chooser } from "../core/grounding.js";
import { suggest } from "../core/suggest.js";
import type { CameraFeed } from "../perception/camera-feed.js";
import { CameraFinder } from "../perception/finding/camera-finder.js";
import { Grounder } from "../perception/finding/grounder.js";
import type { Stages } from "../perception/finding/parts.js";
import type { Description } from "../robot/description/description.js";
import { skeletonOf } from "../robot/description/skeleton.js";
import type { Config } from "./config/schema.js";
import type { Seeing } from "./seeing.js";

/** For frames that are at hand. Throws a `Refusal` if `perception` asks for a model that is not there. */
export function openGrounder(
  { config, pixels, vision, things }: Pick<Seeing, "config" | "pixels" | "vision" | "things">,
  chooser: Chooser,
  own: Stages = {},
): Grounder {
  const { perception, workspace, gripper, evidence } = config;
  const model = <K extends "detector" | "segmenter">(key: "proposals" | "masks", kind: K) => {
    if (perception[key] === "depth" || vision[kind]) return perception[key] === "depth" ? undefined : vision[kind];
    throw new Refusal("badConfig", `perception.${key} is ${kind}, and the cell has none. Set vision.${kind}.`);
  };
  const stages = {
    ...own,
    chooser,
    detector: own.detector ?? model("proposals", "detector"),
    segmenter: own.segmenter ?? model("masks", "segmenter"),
  };
  const settings = { ...perception, workspace, maxOpeningMetres: gripper.maxOpeningMetres, relations: evidence };
  return new Grounder({ pixels, stages, things, settings });
}

/** Before the first frame, the cell file tells. */
function givesDepth({ cell, cameras, embedded }: Config, feed: CameraFeed): boolean {
  if (cell.kind === "embedded") return embedded.depth && embedded.calibrated;
  const stated = cameras[feed.camera.name];
  if (stated) return !!(stated.depthTopic && stated.infoTopic && (stated.positionMetres ?? stated.tfFrame));
  return feed.frames.length === 0 || (feed.calibrated && feed.frames.some(({ depth }) => depth !== undefined));
}

function camerasOf({ config, senses }: Seeing): readonly CameraFeed[] | string {
  const needs = "Give it a depthTopic, an infoTopic and a pose";
  const named = config.perception.cameras?.flatMap((name) => senses.feed(name) ?? []) ?? [];
  const flat = named.find((feed) => !givesDepth(config, feed));
  if (flat)
    return `Camera "${flat.camera.name}" has no calibrated depth. ${needs}, or take it out of perception.cameras.`;
  const deep = senses.feeds.filter((feed) => givesDepth(config, feed));
  const advice = config.cell.kind === "embedded" ? "Leave embedded.depth and embedded.calibrated on" : needs;
  return (
    [named, deep.filter(({ camera }) => camera.mount === "scene"), deep].find(({ length }) => length > 0) ??
    `Finding a thing takes a calibrated camera with depth, and this cell has none. ${advice}.`
  );
}

/** Throws a `Refusal` for settings that name a model or a camera that is not there. */
export function openFinder(seeing: Seeing, chooser: Chooser, arm: Description, own?: Stages): CameraFinder {
  const { config, clock, senses } = seeing;
  const names = senses.feeds.map(({ camera }) => camera.name);
  const unknown = config.perception.cameras?.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new Refusal("badConfig", `perception.cameras: there is no camera "${unknown}". ${suggest(unknown, names)}`);
  return new CameraFinder(openGrounder(seeing, chooser, own), {
    ...config.evidence,
    patienceSeconds: config.perception.patienceSeconds,
    clock,
    senses,
    cameras: () => camerasOf(seeing),
    armAt: (joints) => skeletonOf(arm, joints),
  });
}
