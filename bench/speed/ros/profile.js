// Where a round trip's time goes, from what probe.js noted in the daemon and from the kernel's counters.
import { readdirSync, readFileSync } from "node:fs";
import { quantilesOf } from "../figures.js";

export const KINDS = {
  asleep: "not yet woken: the driver's publishing, DDS and rclnodejs's thread",
  sample: "taking and reading samples",
  step: "the reflex's step",
  trajectory: "building the trajectory",
  send: "the output's checks, and publishing",
  frames: "taking frames, and samples that came with them",
  copies: "copying frames for the workers",
  other: "other JavaScript: policy, looks, recorder, console",
  garbage: "garbage collection",
};

/** In order, without overlaps, and in the system's microseconds. A collection interrupts whatever else there is. */
function spansIn(file) {
  const { origin, changes, pauses } = JSON.parse(readFileSync(file, "utf8"));
  const kinds = Object.keys(KINDS);
  const spans = [];
  const add = (from, until, kind) => spans.push({ from: 1e3 * (origin + from), until: 1e3 * (origin + until), kind });
  for (let index = 0, pause = 0; index + 2 < changes.length; index += 2) {
    let [from, code, until] = [changes[index], changes[index + 1], changes[index + 2]];
    for (; pauses[pause]?.[0] < until; pause++) {
      const [began, ended] = pauses[pause].map((time) => Math.min(Math.max(time, from), until));
      add(from, began, kinds[code]);
      add(began, ended, "garbage");
      from = ended;
    }
    add(from, until, kinds[code]);
  }
  return spans;
}

/** By kind, the mean microseconds of a trip. The trips are in order. */
function meanSpent(spans, trips) {
  const spent = Object.fromEntries([...Object.keys(KINDS), "back"].map((kind) => [kind, 0]));
  let first = 0;
  for (const [sentAt, written, taken] of trips) {
    while (spans[first]?.until <= sentAt) first++;
    for (let index = first; spans[index]?.from < sentAt + written; index++) {
      const { from, until, kind } = spans[index];
      spent[kind] += (Math.min(until, sentAt + written) - Math.max(from, sentAt)) / trips.length;
    }
    spent.back += (taken - written) / trips.length;
  }
  return spent;
}

/** What the main thread did while a sample near the median waited for its command, and while the slowest did. */
export function mainThreadDuring(file, trips) {
  const spans = spansIn(file);
  const took = quantilesOf(trips.map(([, , taken]) => taken));
  const between = (low, high) => trips.filter(([, , taken]) => taken >= low && taken <= high);
  const usual = meanSpent(spans, between(took(0.45), took(0.55)));
  const slow = meanSpent(spans, between(took(0.99), took(1)));
  return Object.entries({ ...KINDS, back: "done: the command is on its way to the driver" }).map(([kind, text]) => ({
    "Pawl's main thread": text,
    "at the median, µs": Math.round(usual[kind]),
    "slowest 1%, µs": Math.round(slow[kind]),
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
    const kind = name.startsWith("/dev/shm")
      ? "shared with DDS peers"
      : name.startsWith("/")
        ? "code and other files"
        : "heaps and frames";
    kinds.set(kind, (kinds.get(kind) ?? 0) + (Number(/^Rss: +(\d+)/m.exec(mapping)[1]) * 1024) / 1e6);
  }
  return [...kinds].map(([kind, megabytes]) => ({ "Resident at the end": kind, MB: Math.round(megabytes) }));
}
