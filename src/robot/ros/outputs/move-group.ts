// MoveIt Servo does not say which link it moves. It is the last link of its move group, which its SRDF defines.
import { XMLParser } from "fast-xml-parser";
import { MAX_URDF_BYTES, parseUrdf, type UrdfJoint } from "../../description/urdf.js";

type Named = readonly { readonly "@name"?: string }[];

interface Group {
  readonly "@name"?: string;
  readonly chain?: readonly { readonly "@tip_link"?: string }[];
  readonly link?: Named;
  readonly joint?: Named;
  readonly group?: Named;
}

interface Srdf {
  readonly group?: readonly Group[];
  readonly virtual_joint?: Named;
}

const namesOf = (list: Named = []): (string | undefined)[] => list.map((element) => element["@name"]);

function parseSrdf(text: string): Srdf | undefined {
  if (text.length > MAX_URDF_BYTES) return undefined;
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: "@",
    processEntities: false,
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  });
  try {
    return parser.parse(text).robot?.[0];
  } catch {
    return undefined;
  }
}

/** Every link that could be the group's last. One that cannot be named is undefined. */
function endsOf(srdf: Srdf, name: string, joints: readonly UrdfJoint[]): (string | undefined)[] {
  const virtual = namesOf(srdf.virtual_joint);
  const names = new Set<string | undefined>([name]);
  const ends: (string | undefined)[] = [];
  // A set's iterator also visits what is added on the way, so this takes in each subgroup once.
  for (const member of names) {
    const group = srdf.group?.find((candidate) => candidate["@name"] === member);
    if (group === undefined) return [undefined];
    const real = namesOf(group.joint).filter((joint) => !virtual.includes(joint));
    ends.push(...(group.chain ?? []).map((chain) => chain["@tip_link"]), ...namesOf(group.link));
    ends.push(...real.map((joint) => joints.find((candidate) => candidate.name === joint)?.child));
    for (const subgroup of namesOf(group.group)) names.add(subgroup);
  }
  return ends;
}

/** Undefined unless the group is there, and one of its links lies beyond all the others. */
export function lastLinkOf(group: string, srdfText: string, urdfText: string): string | undefined {
  const srdf = parseSrdf(srdfText);
  if (srdf === undefined) return undefined;
  const { joints } = parseUrdf(urdfText);
  const parents = new Map<string | undefined, string>(joints.map(({ child, parent }) => [child, parent]));
  const ends = endsOf(srdf, group, joints);
  return ends.find((end) => {
    const way = new Set([end]);
    for (const link of way) if (parents.has(link)) way.add(parents.get(link));
    return ends.every((other) => way.has(other));
  });
}
