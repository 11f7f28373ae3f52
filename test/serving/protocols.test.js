// The doctor starts a server of each other protocol, built on its real encoder, and asks it for actions.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import t from "tap";
import { parse } from "yaml";
import { installedPeerPython } from "../../bench/peers.js";
import { skip } from "../models/peers.js";
import { pawl } from "../support/cli.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const PEERS = {
  "openvla-libero": ["openvla", "openvla"],
  "gr00t-libero": ["gr00t", "n1.7"],
  "vla-eval-libero": ["vla_eval"],
};

for (const [name, [peer, ...words]] of Object.entries(PEERS)) {
  t.test(name, { skip }, async (t) => {
    const preset = parse(readFileSync(here(`../../config/presets/${name}.yaml`), "utf8"));
    preset.serve.command = ["{python}", here(`../models/peers/${peer}_server.py`), "{port}", ...words];
    const flags = ["--policy", "./copy.json", "--set", `serving.python=${installedPeerPython()}`, "--json"];
    const { json } = await pawl(["doctor", ...flags], t.testdir({ "copy.json": JSON.stringify(preset) }));
    const checks = json.checks.filter((check) => check.name.startsWith("policy."));
    t.match(checks, [{ found: /answers in/ }, { name: "policy.actions", ok: true }]);
  });
}
