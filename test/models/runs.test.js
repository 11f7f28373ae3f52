// Shipped presets drive the embedded arm from the command line. The stub model only drifts, so nothing is achieved.
import t from "tap";
import { loadPreset } from "#pawl/app/config/presets.js";
import { localUrl } from "#pawl/models/open.js";
import { pawl } from "../support/cli.js";
import { skip, startPeer } from "./peers.js";

/** Those that the contract suite does not use, and the one client with threads of its own. */
const PEERS = {
  "pi05-droid": ["openpi", "8"],
  so101: ["openpi", "8"],
  "openvla-libero": ["openvla", "openvla"],
  "gr00t-libero": ["gr00t", "n1.7"],
};

for (const [name, peer] of Object.entries(PEERS)) {
  t.test(name, { skip }, async (t) => {
    const server = await startPeer(t, peer);
    const flags = ["--policy", name, "--policy-url", localUrl(loadPreset(name), server.port), "--max-seconds", "1"];
    const { status, json, stderr } = await pawl(["run", ...flags, "--out", t.testdir(), "--json"]);
    t.equal(status, 1, "it ends by itself", { stderr });
    t.match(json, { policy: name, cause: { code: "budgetSpent" }, truth: { falseAdvances: 0, limitViolations: 0 } });
    t.same(json.faults, []);
    t.not(server.observations[0], server.observations.at(-1), "the policy sees the arm move");
  });
}
