// A Cartesian controller has its own base and its own end, which need not be Pawl's root link and tool.
import { Refusal } from "../../../core/errors.js";
import { compose, invert, type Pose } from "../../../core/geometry.js";
import { suggest } from "../../../core/suggest.js";
import { type Description, parseDescription } from "../../description/description.js";
import { toolOf } from "../../reflex/spec.js";
import type { RosHost } from "../hardware.js";

export const LINK_KEY = "ros.arm.controlledLink";

/** Undefined unless the link moves as one with the tool. */
function linkInTool({ reflex, settings }: RosHost, link: string): Pose | undefined {
  const { description } = reflex;
  const placement = description.links.get(link);
  if (placement?.joint !== description.joints.length - 1) return undefined;
  return compose(invert(toolOf(description, settings.robot)), placement.pose);
}

/** @param source who named the link. */
export function requireEnd(host: RosHost, link: string, source: string): Pose {
  const pose = linkInTool(host, link);
  if (pose) return pose;
  const { links, joints } = host.reflex.description;
  const ends = [...links].filter(([, { joint }]) => joint === joints.length - 1).map(([name]) => name);
  throw new Refusal(
    "badController",
    `${source} is "${link}", and the URDF has no such link beyond the arm's last joint. ${suggest(link, ends)}`,
  );
}

/** The same arm from the top of the URDF's tree, or undefined if a joint lies between that and the root link. */
export function fromTop({ urdf, tipLink, rootLink }: Description): Description | undefined {
  try {
    const whole = parseDescription(urdf, { tipLink });
    return whole.links.get(rootLink)?.joint === -1 ? whole : undefined;
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** Undefined unless the link is fixed to the root link. */
export function rootInLink(description: Description, link: string): Pose | undefined {
  const { links } = fromTop(description) ?? description;
  const [root, base] = [links.get(description.rootLink), links.get(link)];
  return root && base?.joint === -1 ? compose(invert(base.pose), root.pose) : undefined;
}
