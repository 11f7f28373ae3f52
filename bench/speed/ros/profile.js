// Where a round trip's time goes, from a V8 profile of the daemon's main thread and from the kernel's counters.
import { readdirSync, readFileSync } from "node:fs";
import { quantilesOf } from "../figures.js";

export const PROFILE_MICROS = 250;
const SHOWN = 8;
const V8_STATES = {
  "(idle)": "waiting for the middleware or for a core",
  "(garbage collector)": "garbage collection",
  "(program)": "V8 and Node themselves",
};

/** The innermost file of Pawl's or library on each node's stack. */
function ownersOf({ nodes }) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const owners = new Map();
  const visit = ({ id, callFrame: { url, functionName }, children = [] }, outer) => {
    const library = /node_modules\/((?:@[^/]+\/)?[^/]+)\/(?!.*node_modules)/.exec(url)?.[1];
    const own = V8_STATES[functionName] ?? library ?? /dist\/(.*)\.js$/.exec(url)?.[1];
    owners.set(id, own ?? outer);
    for (const child of children) visit(byId.get(child), own ?? outer);
  };
  visit(nodes[0], V8_STATES["(program)"]);
  return owners;
}

/** By owner, the mean microseconds from a sample's sending to its command's writing. The trips are in order. */
function meanSpent(ticks, trips) {
  const counts = new Map();
  let [first, all] = [0, 0];
  for (const [sentAt, written] of trips) {
    while (ticks[first]?.until <= sentAt) first++;
    for (let index = first; ticks[index]?.from < sentAt + written; index++) {
      const { from, until, owner } = ticks[index];
      counts.set(owner, (counts.get(owner) ?? 0) + Math.min(until, sentAt + written) - Math.max(from, sentAt));
    }
    all++;
  }
  return new Map([...counts].map(([owner, micros]) => [owner, micros / all]));
}

/** What the main thread did while a middling sample waited for its command, and while one of the slowest 1% did. */
export function mainThreadDuring(file, trips) {
  const profile = JSON.parse(readFileSync(file, "utf8"));
  const owners = ownersOf(profile);
  // V8's clock is the monotonic one, and the driver's is the system's.
  let at = profile.startTime + 1e3 * (performance.timeOrigin + performance.now()) - Number(process.hrtime.bigint()) / 1e3;
  const ticks = profile.samples.map((id, index) => {
    at += profile.timeDeltas[index];
    const half = (delta = 0) => delta / 2;
    return { from: at - half(profile.timeDeltas[index]), until: at + half(profile.timeDeltas[index + 1]), owner: owners.get(id) };
  });
  const took = quantilesOf(trips.map(([, , taken]) => taken));
  const between = (low, high) => trips.filter(([, , taken]) => taken >= low && taken <= high);
  const usual = meanSpent(ticks, between(took(0.25), took(0.75)));
  const slow = meanSpent(ticks, between(took(0.99), took(1)));
  const most = (spent) => [...spent].sort((a, b) => b[1] - a[1]).slice(0, SHOWN).map(([owner]) => owner);
  return [...new Set([...most(slow), ...most(usual)])].map((owner) => ({
    "Pawl's main thread": owner,
    "middle half, µs": Math.round(usual.get(owner) ?? 0),
    "slowest 1%, µs": Math.round(slow.get(owner) ?? 0),
  }));
}

/** By thread, the nanoseconds so far on a core and in the queue for one. */
export function threadTimes(pid) {
  const read = (id, name) => readFileSync(`/proc/${pid}/task/${id}/${name}`, "utf8").trim();
  return readdirSync(`/proc/${pid}/task`).flatMap((id) => {
    try {
      const [running, queued] = read(id, "schedstat").split(" ").map(Number);
      return { main: Number(id) === pid, running, queued };
    } catch {
      // It has just ended.
      return [];
    }
  });
}

/** Megabytes in memory now, by the kind of mapping. */
export function residentByKind(pid) {
  const kinds = new Map();
  for (const mapping of readFileSync(`/proc/${pid}/smaps`, "utf8").split(/^(?=[0-9a-f]+-[0-9a-f]+ )/m)) {
    const name = mapping.split("\n", 1)[0].split(/ +/)[5] ?? "";
    const kind = name.startsWith("/dev/shm") ? "shared with DDS peers" : name.startsWith("/") ? "code and other files" : "heaps and frames";
    kinds.set(kind, (kinds.get(kind) ?? 0) + (Number(/^Rss: +(\d+)/m.exec(mapping)[1]) * 1024) / 1e6);
  }
  return [...kinds].map(([kind, megabytes]) => ({ "Resident at the end": kind, MB: Math.round(megabytes) }));
}
