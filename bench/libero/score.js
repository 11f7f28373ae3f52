// Holds the finder's answers against the simulator's truth.
import { distance } from "#pawl/core/geometry.js";

const WITHIN_METRES = 0.015;

/** A thing that is there counts as `right` only if it is the one match, and its box's centre is near enough. */
export function scored({ id, target, things }, name, grounding) {
  const search = { frame: id, name, present: name in things, target: name === target };
  if (grounding.answer === "error") return { ...search, outcome: "error", why: grounding.why };
  if (grounding.answer === "none") return { ...search, outcome: search.present ? "none" : "right" };
  const { centre } = grounding.thing.box;
  const [[nearest, metres]] = Object.entries(things)
    .map(([each, thing]) => [each, distance(thing.centre, centre)])
    .sort((a, b) => a[1] - b[1]);
  if (nearest !== name) return { ...search, outcome: "wrong", why: `It took the ${nearest}.` };
  if (grounding.others.length > 0)
    return {
      ...search,
      metres,
      outcome: "several",
      why: `It gave ${grounding.others.length} more after the right one.`,
    };
  if (metres <= WITHIN_METRES) return { ...search, metres, outcome: "right" };
  return { ...search, metres, outcome: "off", why: `The centre is ${Math.round(1000 * metres)} mm off.` };
}

const rightOf = (searches) => `${searches.filter(({ outcome }) => outcome === "right").length}/${searches.length}`;

function rowOf(label, searches) {
  const millimetres = searches
    .flatMap(({ metres }) => (metres === undefined ? [] : 1000 * metres))
    .sort((a, b) => a - b);
  const cells = [
    label,
    rightOf(searches.filter(({ target }) => target)),
    rightOf(searches.filter(({ present }) => present)),
    rightOf(searches.filter(({ present }) => !present)),
    millimetres.length > 0
      ? [millimetres[millimetres.length >> 1], millimetres.at(-1)].map((mm) => mm.toFixed(1)).join(", ")
      : "",
  ];
  return `| ${cells.join(" | ")} |`;
}

function missesOf(searches) {
  const outcomes = searches.map(({ outcome }) => outcome).filter((outcome) => outcome !== "right");
  const count = (outcome) => `${outcomes.filter((each) => each === outcome).length} ${outcome}`;
  return [...new Set(outcomes)].sort().map(count).join(", ") || "no misses";
}

export function report(searches) {
  const names = [...new Set(searches.map(({ name }) => name))];
  return [
    "| Object | Found, as the task's own | Found, wherever it is | `none`, where absent | Centre off: median, most (mm) |",
    "|---|---|---|---|---|",
    ...names.map((name) =>
      rowOf(
        name,
        searches.filter((search) => search.name === name),
      ),
    ),
    rowOf("All", searches),
    "",
    `Where present: ${missesOf(searches.filter(({ present }) => present))}.`,
    `Where absent: ${missesOf(searches.filter(({ present }) => !present))}.`,
  ].join("\n");
}
