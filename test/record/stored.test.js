// Files that a release wrote. They are never made again: whatever changes, these must still open.
import { fileURLToPath } from "node:url";
import t from "tap";
import { replayRecording } from "#pawl/app/replay.js";
import { Recording } from "#pawl/record/recording.js";
import { rowsOf } from "#pawl/record/tape.js";
import { pawl } from "../support/cli.js";
import { scratch } from "../support/recorded.js";

const stored = (version) => fileURLToPath(new URL(`stored/version-${version}.mcap`, import.meta.url));

for (const version of [1, 2])
  t.test(`a recording in version ${version} replays, and is drawn`, async (t) => {
    t.has((await pawl(["replay", stored(version), "--json"])).json, {
      identical: true,
      verdicts: [{ effect: "held(red cube)", recorded: "failed", replayed: "failed" }],
      compared: { commands: 1745, events: 1 },
    });
    t.has(await pawl(["report", stored(version), "--json", "--out", scratch(t)]), { status: 0 });
  });

t.test("a workflow with a name in plain words, in version 3, replays and is drawn", async (t) => {
  t.has(await replayRecording(stored(3)), {
    identical: true,
    verdicts: [{ effect: "in(left cube, bin)", replayed: "unknown" }, { replayed: "failed" }],
  });
  t.has(await pawl(["report", stored(3), "--json", "--out", scratch(t)]), { json: { task: "workflow look" } });
});

t.test("a stall in version 1 was no stop, and does not replay as one", async (t) => {
  const lengths = { tick: 2, lease: 2, step: 21, command: 17 };
  const { items } = Recording.prototype;
  // Takes out 0.3 s of turns, while the arm waits for the fingers to close.
  t.capture(Recording.prototype, "items", async function* () {
    let [commands, stalledAt] = [0, Infinity];
    const keeps = ({ kind, now }) => {
      if (kind === "command" && ++commands === 1195) stalledAt = now;
      return new Array(lengths[kind]).fill(kind === "lease" || now <= stalledAt || now >= stalledAt + 0.3);
    };
    for await (const item of items.call(this)) {
      const kept = item.tape && [...rowsOf(item.tape, 7)].flatMap(keeps);
      yield kept ? { ...item, tape: item.tape.filter((_, index) => kept[index]) } : item;
    }
  });
  const replayed = await replayRecording(stored(1));
  t.has(replayed, { identical: true, verdicts: [{ recorded: "failed", replayed: "failed" }] });
  t.ok(replayed.compared.commands < 1745 - 140);
});
