// The doctor starts a server of each other protocol, built on its real encoder, and asks it for actions.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import t from "tap";
import { parse } from "yaml";
import { loadConfig } from "#pawl/app/config/load.js";
import { examine } from "#pawl/app/doctor/doctor.js";
import { installedPeerPython } from "../../bench/peers.js";
import { skip } from "../models/peers.js";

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
    const out = t.testdir({ "copy.json": JSON.stringify(preset) });
    const stated = {
      "policy.preset": join(out, "copy.json"),
      "serving.python": installedPeerPython(),
      "log.level": "silent",
    };
    const all = await examine(loadConfig(undefined, Object.entries(stated)), {
      seconds: 0.5,
      training: { frames: new Map(), out },
    });
    const checks = all.filter((check) => check.name.startsWith("policy."));
    t.match(checks, [{ found: /answers in/ }, { name: "policy.actions", ok: true }]);
  });
}
