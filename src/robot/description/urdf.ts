import { XMLParser, XMLValidator } from "fast-xml-parser";
import { messageOf, Refusal } from "../../core/errors.js";
import { fromAxisAngle, multiply, type Pose, type Quaternion, type Vec3 } from "../../core/geometry.js";

export const MAX_URDF_BYTES = 2_000_000;
const MAX_NESTING = 32;
const MAX_LINKS = 1000;
/** Of a length, an angle or a mass. Far greater ones overflow, and the guard samples a path more often the longer the arm. */
const MAX_MAGNITUDE = 1e6;

export interface UrdfLink {
  readonly name: string;
  readonly massKg: number;
  readonly centreOfMass: Vec3;
}

export interface UrdfJoint {
  readonly name: string;
  readonly type: string;
  readonly parent: string;
  readonly child: string;
  readonly origin: Pose;
  readonly axis: Vec3;
  readonly limit: { readonly lower: number; readonly upper: number; readonly velocity: number } | undefined;
  readonly mimics: boolean;
}

export interface Urdf {
  readonly links: readonly UrdfLink[];
  readonly joints: readonly UrdfJoint[];
}

/** Attributes are strings under `@name`; child elements are lists. */
type Element = Readonly<Record<string, unknown>>;

export const badUrdf = (message: string): Refusal => new Refusal("badUrdf", message);

const children = (element: Element | undefined, tag: string): Element[] =>
  ((element?.[tag] ?? []) as unknown[]).map((child) => (typeof child === "object" ? (child as Element) : {}));
const child = (element: Element | undefined, tag: string): Element | undefined => children(element, tag)[0];
const attribute = (element: Element | undefined, name: string): string | undefined =>
  element?.[`@${name}`] as string | undefined;

function required(element: Element | undefined, name: string, what: string): string {
  const value = attribute(element, name);
  if (!value) throw badUrdf(`In the URDF, ${what} has no "${name}". Add it.`);
  return value;
}

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

function numbers(text: string, count: number, where: string): number[] {
  const words = text.trim().split(/\s+/);
  if (words.length !== count || !words.every((word) => DECIMAL.test(word) && Number.isFinite(Number(word)))) {
    const wanted = count === 1 ? "a number" : `${count} numbers`;
    const remedy = text.includes("$") ? "Expand the file with xacro first." : "Correct it.";
    throw badUrdf(`In the URDF, ${where} must be ${wanted}, not ${JSON.stringify(text.slice(0, 60))}. ${remedy}`);
  }
  return words.map(Number);
}

function scalar(element: Element | undefined, name: string, owner: string): number {
  return numbers(attribute(element, name) ?? "0", 1, `"${name}" of ${owner}`)[0] ?? 0;
}

function bounded(value: number, where: string): number {
  if (Math.abs(value) <= MAX_MAGNITUDE) return value;
  throw badUrdf(`In the URDF, ${where} holds ${value}, and the limit is ${MAX_MAGNITUDE}. Use metres, radians and kg.`);
}

function triple(element: Element | undefined, name: string, owner: string, absent = "0 0 0"): Vec3 {
  const where = `"${name}" of ${owner}`;
  const [x = 0, y = 0, z = 0] = numbers(attribute(element, name) ?? absent, 3, where).map((n) => bounded(n, where));
  return [x, y, z];
}

/** URDF's convention: roll, pitch and yaw about the fixed x, y and z. */
export function fromRollPitchYaw([roll, pitch, yaw]: Vec3): Quaternion {
  return multiply(fromAxisAngle([0, 0, yaw]), multiply(fromAxisAngle([0, pitch, 0]), fromAxisAngle([roll, 0, 0])));
}

function readLink(element: Element): UrdfLink {
  const name = required(element, "name", "a link");
  const inertial = child(element, "inertial");
  const mass = `the mass of link ${name}`;
  const massKg = bounded(scalar(child(inertial, "mass"), "value", mass), mass);
  if (massKg < 0) throw badUrdf(`In the URDF, link ${name} has a mass of ${massKg} kg. Make it zero or more.`);
  return { name, massKg, centreOfMass: triple(child(inertial, "origin"), "xyz", `link ${name}`) };
}

function readJoint(element: Element): UrdfJoint {
  const name = required(element, "name", "a joint");
  const owner = `joint ${name}`;
  const origin = child(element, "origin");
  const limit = child(element, "limit");
  return {
    name,
    type: required(element, "type", owner),
    parent: required(child(element, "parent"), "link", `the parent of ${owner}`),
    child: required(child(element, "child"), "link", `the child of ${owner}`),
    origin: { position: triple(origin, "xyz", owner), rotation: fromRollPitchYaw(triple(origin, "rpy", owner)) },
    axis: triple(child(element, "axis"), "xyz", `the axis of ${owner}`, "1 0 0"),
    limit: limit && {
      lower: scalar(limit, "lower", owner),
      upper: scalar(limit, "upper", owner),
      velocity: scalar(limit, "velocity", owner),
    },
    mimics: child(element, "mimic") !== undefined,
  };
}

function parseXml(xml: string): Element {
  const validity = XMLValidator.validate(xml);
  if (validity !== true) {
    const { line, msg } = validity.err;
    throw badUrdf(`The URDF is not well-formed XML at line ${line}: ${msg.slice(0, 200)} Correct it.`);
  }
  try {
    return new XMLParser({
      ignoreAttributes: false,
      attributeNamePrefix: "@",
      parseTagValue: false,
      maxNestedTags: MAX_NESTING,
      isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
    }).parse(xml);
  } catch (error) {
    throw badUrdf(`Cannot read the URDF: ${messageOf(error)}. Give plain XML, at most ${MAX_NESTING} elements deep.`);
  }
}

function refuseRepeats(names: readonly string[], complaint: string): void {
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated !== undefined) throw badUrdf(`In the URDF, "${repeated}" ${complaint}. Keep one of them.`);
}

/** The links and joints directly under `<robot>`; those inside `<transmission>` and the like are not the robot's. */
export function parseUrdf(text: string): Urdf {
  const bytes = Buffer.byteLength(text);
  if (bytes > MAX_URDF_BYTES) {
    throw badUrdf(`The URDF has ${bytes} bytes and the limit is ${MAX_URDF_BYTES}. Remove what the arm does not need.`);
  }
  if (text.includes("<!ENTITY")) throw badUrdf("The URDF declares XML entities. Write their values in place.");
  const robot = child(parseXml(text.trimStart()), "robot");
  if (robot === undefined) throw badUrdf("The file has no <robot> element. Name a URDF file.");
  if (Object.keys(robot).some((tag) => tag.startsWith("xacro:"))) {
    throw badUrdf("The file still holds xacro macros. Expand it first: xacro FILE > robot.urdf");
  }
  if (Math.max(children(robot, "link").length, children(robot, "joint").length) > MAX_LINKS) {
    throw badUrdf(`The URDF has more than ${MAX_LINKS} links or joints. Remove what the arm does not need.`);
  }

  const links = children(robot, "link").map(readLink);
  const joints = children(robot, "joint").map(readJoint);
  const linkNames = links.map((link) => link.name);
  const jointNames = joints.map((joint) => joint.name);
  const childNames = joints.map((joint) => joint.child);
  refuseRepeats(linkNames, "names two links");
  refuseRepeats(jointNames, "names two joints");
  refuseRepeats(childNames, "is the child of two joints");
  for (const joint of joints) {
    const missing = [joint.parent, joint.child].find((name) => !linkNames.includes(name));
    if (missing) throw badUrdf(`In the URDF, joint ${joint.name} names a link "${missing}" that is not there. Add it.`);
  }
  return { links, joints };
}
