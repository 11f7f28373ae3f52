// All of `pawl train head` but the learning, for which a script stands in. `npm run test:head` has PyTorch.
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { LookSet } from "#pawl/learn/looks/set.js";
import { pawl } from "../support/cli.js";
import { scratch } from "../support/recorded.js";
import { asFlags, paintedSet, tinyEncoders } from "./rig.js";

const PYTHON = join(import.meta.dirname, "../vision/stand-in-python.js");
const NO = { label: { isSo: false, source: "gate" }, grey: 30 };
const folder = scratch(t);
const encoders = asFlags(await tinyEncoders(folder));
const train = (set, out, ...more) =>
  pawl(["train", "head", set, "--out", join(folder, out), "--python", PYTHON, "--json", ...encoders, ...more]);
const episodes = (count, rows) =>
  Array.from({ length: count }, (_, episode) => rows.map((row) => ({ ...row, episode: String(episode) }))).flat();

t.test("it splits by episode, caches features, calibrates and writes a card that a cell accepts", async (t) => {
  const stack = { effect: { kind: "on", subject: "red cube", target: "blue cube" } };
  const rows = episodes(31, [{}, {}, NO, NO, stack, { label: undefined }, { moment: "underway" }]);
  const set = await paintedSet(join(folder, "set"), rows);
  new LookSet(set).answer("0/5", "yes");
  const { status, json } = await train(set, "head");
  t.equal(status, 0);
  t.match(json.card, {
    data: { looks: 156, episodes: 31, sources: { simulator: 93, gate: 62, operator: 1 } },
    kinds: ["held", "on"],
    effects: {
      held: { confirmAbove: 1, refuteBelow: -1 },
      on: { confirmAbove: undefined, lacks: /needs 59 looks at steps that failed/ },
    },
  });

  const { looks } = JSON.parse(readFileSync(join(folder, "head/job.json"), "utf8"));
  t.equal(looks.length, 31 * 6, "the gate would not ask about a grasp that is underway");
  t.ok(
    looks.every(({ fold }, index) => fold === looks[index - (index % 6)].fold),
    "an episode lies in one fold",
  );
  t.equal(new Set(looks.map(({ fold }) => fold)).size, 5);
  t.equal(new LookSet(set).scores().size, looks.length);
  t.match(await pawl(["check", "--json", "config/embedded.yaml", ...encoders, "--set", `head.model=${json.head}`]), {
    status: 0,
  });

  const stamps = () => readdirSync(join(set, "features")).map((name) => statSync(join(set, "features", name)).mtimeMs);
  const cached = stamps();
  t.equal(cached.length, 6, "two pictures, whole and cropped, and two names");
  t.match((await train(set, "head")).json, { error: { code: "folderInUse" } });
  t.match(await train(set, "strict", "--false-advance-rate", "0.01"), {
    status: 1,
    json: { card: { effects: { held: { lacks: /needs 299 looks at steps that failed, and had 62/ } } } },
  });
  t.same(stamps(), cached);

  rmSync(join(set, "30.png"));
  t.match((await train(set, "torn")).json, {
    error: { code: "badData", message: /look 0\/2 cannot be encoded.*30.png/ },
  });
  t.same(readdirSync(join(folder, "torn")), []);
});

t.test("too little to learn from is refused before anything is set up", async (t) => {
  const one = await paintedSet(join(folder, "one"), episodes(4, [{}, {}, {}, NO, NO, NO]));
  t.match(await train(one, "none"), { status: 2, json: { error: { message: /12 true and 12 false looks, from 4 / } } });
  t.match((await train(one, "none", "--cameras", "top")).json, { error: { message: /scene, wrist/ } });
  t.match((await train(folder, "none")).json, { error: { code: "noLooks" } });
});
