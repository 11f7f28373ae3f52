// Files that a release wrote. They are never made again: whatever changes, these must still open.
import { fileURLToPath } from "node:url";
import t from "tap";
import { pawl } from "../support/cli.js";
import { scratch } from "../support/recorded.js";

const MISSED_GRASP = fileURLToPath(new URL("stored/version-1.mcap", import.meta.url));

t.test("a recording in version 1 replays, and is drawn", async (t) => {
  t.has((await pawl(["replay", MISSED_GRASP, "--json"])).json, {
    identical: true,
    verdicts: [{ effect: "held(red cube)", recorded: "failed", replayed: "failed" }],
    compared: { commands: 1745, events: 1 },
  });
  t.has(await pawl(["report", MISSED_GRASP, "--json", "--out", scratch(t)]), { status: 0 });
});
