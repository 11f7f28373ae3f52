import { Refusal } from "../../core/errors.js";
import { readUserText } from "../../core/files.js";
import { add, compose, NO_ROTATION, norm, type Pose, scale, transform, type Vec3 } from "../../core/geometry.js";
import { suggest } from "../../core/suggest.js";
import { badUrdf, MAX_URDF_BYTES, parseUrdf, type Urdf, type UrdfJoint } from "./urdf.js";

export const MIN_JOINTS = 4;
export const MAX_JOINTS = 7;

/** A moving joint, with everything that is rigid behind it folded in. Prismatic joints use metres for radians. */
export interface ChainJoint {
  readonly name: string;
  readonly prismatic: boolean;
  /** In the frame of the link that the joint before moves, or the root's. */
  readonly origin: Pose;
  readonly axis: Vec3;
  /** Infinite for a continuous joint. */
  readonly lower: number;
  readonly upper: number;
  /** Infinite where the URDF states none. */
  readonly maxVelocity: number;
  readonly massKg: number;
  readonly centreOfMass: Vec3;
}

/** Where a link sits in the frame that a chain joint moves; joint -1 is the root. */
export interface Placement {
  readonly joint: number;
  readonly pose: Pose;
}

/** One serial chain of a URDF. Joints off the chain are held at zero. */
export interface Description {
  /** The text that it was read from. */
  readonly urdf: string;
  readonly rootLink: string;
  readonly tipLink: string;
  readonly joints: readonly ChainJoint[];
  /** In the last joint's frame. */
  readonly tip: Pose;
  /** The root and every link beyond it. */
  readonly links: ReadonlyMap<string, Placement>;
}

export interface ChainEnds {
  readonly tipLink: string;
  /** Without it, the top of the tip's tree. */
  readonly rootLink?: string | undefined;
}

/** The inverse of a far smaller mass would overflow. */
const NO_MASS_KG = 1e-100;
const IDENTITY: Pose = { position: [0, 0, 0], rotation: NO_ROTATION };

function jointsBetween(urdf: Urdf, { rootLink, tipLink }: ChainEnds): UrdfJoint[] {
  const names = urdf.links.map((link) => link.name);
  for (const name of [tipLink, rootLink]) {
    if (name === undefined || names.includes(name)) continue;
    throw new Refusal("unknownLink", `The URDF has no link "${name}". ${suggest(name, names)}`);
  }
  const byChild = new Map(urdf.joints.map((joint) => [joint.child, joint]));
  const path: UrdfJoint[] = [];
  let reachedRoot = rootLink === undefined || rootLink === tipLink;
  let length = rootLink === tipLink ? 0 : undefined;
  // Goes on past the root, so that a loop through the root is found too.
  for (let joint = byChild.get(tipLink); joint !== undefined; joint = byChild.get(joint.parent)) {
    if (path.includes(joint)) throw badUrdf(`In the URDF, joint ${joint.name} is part of a loop. Make it a tree.`);
    path.push(joint);
    if (joint.parent === rootLink) [reachedRoot, length] = [true, path.length];
  }
  if (!reachedRoot) {
    throw new Refusal("badChain", `Link "${tipLink}" is not beyond "${rootLink}". Name a root nearer the arm's base.`);
  }
  return path.slice(0, length).reverse();
}

function motionOf(joint: UrdfJoint): Pick<ChainJoint, "prismatic" | "axis" | "lower" | "upper" | "maxVelocity"> {
  const { name, type, limit } = joint;
  if (!["revolute", "continuous", "prismatic"].includes(type) || joint.mimics) {
    const kind = joint.mimics ? "a mimic" : `of type "${type}"`;
    throw new Refusal("badChain", `Joint ${name} is ${kind}. Name a root and a tip with only driven joints between.`);
  }
  if (norm(joint.axis) < 1e-6) throw badUrdf(`In the URDF, joint ${name} has an axis of no length. Give it one.`);
  const range = type === "continuous" ? { lower: -Infinity, upper: Infinity } : limit;
  if (range === undefined || range.lower >= range.upper) {
    throw badUrdf(`In the URDF, joint ${name} has no range. Give it a <limit> with lower below upper.`);
  }
  return {
    prismatic: type === "prismatic",
    axis: scale(joint.axis, 1 / norm(joint.axis)),
    lower: range.lower,
    upper: range.upper,
    maxVelocity: limit !== undefined && limit.velocity > 0 ? limit.velocity : Infinity,
  };
}

function placeLinks(urdf: Urdf, rootLink: string, moving: readonly UrdfJoint[]): Map<string, Placement> {
  const placed = new Map<string, Placement>([[rootLink, { joint: -1, pose: IDENTITY }]]);
  // A map's iterator also visits what is added on the way, so this walks the whole tree.
  for (const [name, parent] of placed) {
    for (const joint of urdf.joints.filter((candidate) => candidate.parent === name)) {
      const index = moving.indexOf(joint);
      const rigid = { joint: parent.joint, pose: compose(parent.pose, joint.origin) };
      placed.set(joint.child, index < 0 ? rigid : { joint: index, pose: IDENTITY });
    }
  }
  return placed;
}

function massOf(urdf: Urdf, links: Description["links"], joint: number): Pick<ChainJoint, "massKg" | "centreOfMass"> {
  let massKg = 0;
  let moment: Vec3 = [0, 0, 0];
  for (const link of urdf.links) {
    const placement = links.get(link.name);
    if (placement?.joint !== joint) continue;
    massKg += link.massKg;
    moment = add(moment, scale(transform(placement.pose, link.centreOfMass), link.massKg));
  }
  return { massKg, centreOfMass: massKg > NO_MASS_KG ? scale(moment, 1 / massKg) : moment };
}

/** From URDF text, such as the `robot_description` topic's. */
export function parseDescription(xml: string, ends: ChainEnds): Description {
  const urdf = parseUrdf(xml);
  const path = jointsBetween(urdf, ends);
  const rootLink = path[0]?.parent ?? ends.tipLink;
  const moving = path.filter((joint) => joint.type !== "fixed");
  if (moving.length < MIN_JOINTS || moving.length > MAX_JOINTS) {
    throw new Refusal(
      "badChain",
      `The chain from "${rootLink}" to "${ends.tipLink}" has ${moving.length} moving joints, and Pawl drives ` +
        `${MIN_JOINTS} to ${MAX_JOINTS}. Name the arm's base as the root and its hand, not a finger, as the tip.`,
    );
  }
  const links = placeLinks(urdf, rootLink, moving);
  const poseOf = (link: string): Pose => links.get(link)?.pose ?? IDENTITY;
  const joints = moving.map((joint, index) => ({
    name: joint.name,
    origin: compose(poseOf(joint.parent), joint.origin),
    ...motionOf(joint),
    ...massOf(urdf, links, index),
  }));
  return { urdf: xml, rootLink, tipLink: ends.tipLink, joints, tip: poseOf(ends.tipLink), links };
}

export function readDescription(file: string, ends: ChainEnds): Description {
  return parseDescription(readUserText(file, MAX_URDF_BYTES), ends);
}
