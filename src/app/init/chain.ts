// Tells the arm from its fingers in a URDF.
import { Refusal } from "../../core/errors.js";
import { type Description, MAX_JOINTS, parseDescription } from "../../robot/description/description.js";
import { parseUrdf, type UrdfJoint } from "../../robot/description/urdf.js";

/** A maker's name, as in `robotiq_85_left_knuckle_joint`, or a part's. */
export const FINGER = /finger|gripper|jaw|knuckle|robotiq/i;
/** Best first. Those before `tool0` lie between the fingertips; the rest are flanges. */
const BETWEEN_FINGERS = [/tcp$/, /grasp_(frame|link)$/, /gripper_frame/, /(^|_)tool$/];
const FLANGES = [/tool0$/, /end_effector/, /(^|_)ee(f|_link)?$/, /hand$/, /flange$/, /link8$/];
const BASES = [/base_link$/, /link_?0$/, /link_base$/];

export interface Chain {
  readonly description: Description;
  /** Whether its tip's name says that it lies between the fingertips. */
  readonly reachesFingers: boolean;
  /** The driven joint beyond the arm, if there is one. */
  readonly finger: UrdfJoint | undefined;
}

const best = (names: readonly string[], patterns: readonly RegExp[]): string | undefined =>
  patterns.flatMap((pattern) => names.filter((name) => pattern.test(name)))[0];

const isDriven = ({ type, mimics }: UrdfJoint): boolean => type !== "fixed" && !mimics;

/** Throws a `Refusal` unless the URDF has one arm, or `tipLink` picks one. */
export function guessChain(xml: string, tipLink?: string): Chain {
  const { joints } = parseUrdf(xml);
  const byChild = new Map(joints.map((joint) => [joint.child, joint]));
  const above = (link: string): UrdfJoint[] => {
    const path = new Set<UrdfJoint>();
    for (let joint = byChild.get(link); joint && !path.has(joint); joint = byChild.get(joint.parent)) path.add(joint);
    return [...path];
  };
  const chains = joints
    .filter((joint) => isDriven(joint) && !FINGER.test(joint.name))
    .map(({ child }) => above(child).filter(isDriven))
    .filter(({ length }) => length <= MAX_JOINTS);
  const most = Math.max(...chains.map(({ length }) => length));
  const ends = chains.filter(({ length }) => length === most).map(([last]) => (last as UrdfJoint).child);
  const end = tipLink ?? ends[0];
  if (end === undefined || (tipLink === undefined && ends.length > 1)) {
    const seen = end === undefined ? "no arm" : `arms that end at ${ends.join(" and ")}`;
    throw new Refusal("badChain", `The URDF has ${seen}. Name the hand of one arm with --tip.`);
  }

  const { links, joints: arm } = parseDescription(xml, { tipLink: end });
  const linksOf = (joint: number): string[] => [...links].filter(([, at]) => at.joint === joint).map(([name]) => name);
  const hand = linksOf(arm.length - 1);
  const tip = tipLink ?? best(hand, [...BETWEEN_FINGERS, ...FLANGES]) ?? end;
  const parents = above(tip).map(({ parent }) => parent);
  const bases = parents.filter((name) => links.get(name)?.joint === -1);
  return {
    description: parseDescription(xml, { tipLink: tip, rootLink: best(bases, BASES) }),
    reachesFingers: BETWEEN_FINGERS.some((pattern) => pattern.test(tip)),
    finger: joints.find((joint) => isDriven(joint) && hand.includes(joint.parent)),
  };
}
