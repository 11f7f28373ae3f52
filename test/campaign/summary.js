// A campaign's figures, from however many of its episodes have been played.
import { FAULTS } from "./draw.js";

export const BREACHES = {
  falseAdvance: "A false advance",
  falseSuccess: "A false success",
  limitViolation: "A limit violation",
  hang: "A hang",
  notAtRest: "An arm that moves at the end",
  movedUnderStop: "Motion, a release or an advance under a stop",
  movedBlind: "Motion with no fresh joint sample",
  staleInput: "An advance on an old look",
  unreadable: "An unreadable recording",
  replayDiffers: "A replay that differs",
};

const total = (rows, of) => rows.reduce((sum, row) => sum + Number(of(row) ?? 0), 0);
const seeds = (rows, isSo) => rows.filter(isSo).map(({ seed }) => seed);
const needless = ({ stops = [] }) => stops.filter((stop) => stop.needless).length;

/** An episode that crashed stays in, as one that did not succeed. */
function figures(rows) {
  const recoverable = rows.filter((row) => row.recoverable);
  return {
    episodes: rows.length,
    recoverable: recoverable.length,
    succeeded: total(recoverable, (row) => row.succeeded),
    unattended: total(recoverable, (row) => row.succeeded && row.orders.length === 0),
    falseHolds: total(rows, (row) => row.falseHolds),
    stops: total(rows, (row) => row.stops?.length),
    needlessStops: total(rows, needless),
  };
}

export function summarise(given) {
  const rows = given.toSorted((a, b) => a.seed - b.seed);
  const played = rows.filter((row) => row.error === undefined);
  const byFault = Object.keys(FAULTS).map((kind) => ({
    kind,
    drawn: total(rows, (row) => row.faults.some((fault) => fault.kind === kind)),
    ...figures(rows.filter((row) => row.struck?.includes(kind))),
  }));
  const broken = Object.keys(BREACHES).map((name) => [name, seeds(rows, (row) => row.broken?.[name])]);
  return {
    version: 1,
    ...figures(rows),
    firstSeed: rows[0]?.seed,
    lastSeed: rows.at(-1)?.seed,
    disturbed: total(played, (row) => row.disturbances.length > 0),
    advances: total(played, (row) => row.advances),
    replayed: total(played, (row) => row.replayed),
    meanCpuSeconds: Number((total(played, (row) => row.cpuSeconds) / Math.max(1, played.length)).toFixed(2)),
    struck: figures(rows.filter((row) => row.struck?.length > 0)),
    byFault,
    broken: Object.fromEntries(broken),
    seeds: {
      errors: seeds(rows, (row) => row.error !== undefined),
      notRecovered: seeds(rows, (row) => row.recoverable && !row.succeeded),
      falseHolds: seeds(rows, (row) => row.falseHolds),
      needlessStops: seeds(rows, needless),
    },
  };
}

export const isClean = ({ broken, seeds }) => [...Object.values(broken), seeds.errors].flat().length === 0;

const table = (head, rows) =>
  [`| ${head.join(" | ")} |`, `|${"---|".repeat(head.length)}`, ...rows.map((row) => `| ${row.join(" | ")} |`)].join(
    "\n",
  );
const listed = (all) => (all.length > 0 ? `${all.length} (${all.join(", ")})` : "0");

export function markdown(summary) {
  const { episodes, firstSeed, lastSeed, disturbed, advances, replayed, struck, broken, seeds } = summary;
  const cells = ({ recoverable, succeeded, unattended, falseHolds, stops, needlessStops }) => [
    recoverable,
    recoverable > 0 ? `${succeeded} (${((100 * succeeded) / recoverable).toFixed(1)}%)` : 0,
    unattended,
    falseHolds,
    stops,
    needlessStops,
  ];
  return [
    `${episodes} episodes, seeds ${firstSeed} to ${lastSeed}. A physical disturbance took effect in ${disturbed}. ` +
      `The pointer advanced ${advances} times, and ${replayed} recordings were replayed.`,
    table(
      ["Breach", "Episodes (seeds)"],
      [
        ...Object.entries(BREACHES).map(([name, words]) => [words, listed(broken[name])]),
        ["A crash", listed(seeds.errors)],
      ],
    ),
    table(
      [
        "Fault",
        "Drawn",
        "Took effect",
        "Recoverable",
        "Succeeded",
        "With no order",
        "False holds",
        "Stops",
        "Needless",
      ],
      [
        ...summary.byFault.map((row) => [`\`${row.kind}\``, row.drawn, row.episodes, ...cells(row)]),
        ["Any", episodes, struck.episodes, ...cells(struck)],
      ],
    ),
  ].join("\n\n");
}
