// Trains with the real PyTorch on stand-in encoders, and reads the export with ONNX Runtime. npm run test:head
import { join } from "node:path";
import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { openHead } from "#pawl/app/open-head.js";
import { stanceOf } from "#pawl/evidence/head/stance.js";
import { asFlags, paintedSet, tinyEncoders } from "../../learn/rig.js";
import { pawl } from "../../support/cli.js";
import { scratch } from "../../support/recorded.js";
import { plain } from "../rig.js";

const [RED, DULL] = [200, 40];
const held = (subject) => ({ kind: "held", subject });

t.test("a head learns which name goes with which picture, and abstains on what is new", async (t) => {
  const folder = scratch(t);
  const encoders = await tinyEncoders(folder);
  const rows = Array.from({ length: 160 }, (_, index) => {
    const [isRed, saysRed, episode] = [index % 2 === 0, index % 4 < 2, index >> 2];
    const label = { isSo: isRed === saysRed, source: "simulator" };
    return {
      episode: String(episode),
      grey: (isRed ? RED : DULL) + episode,
      effect: held(saysRed ? "red cube" : "cube"),
      label,
    };
  });
  const set = await paintedSet(join(folder, "set"), rows);
  const python = ["--python", process.env.VISION_PYTHON ?? "python3"];
  const { json, stderr } = await pawl([
    "train",
    "head",
    set,
    "--out",
    folder,
    "--json",
    ...python,
    ...asFlags(encoders),
  ]);
  t.match(json, { card: { measured: { balancedAccuracy: 1, falseConfirms: 0, confirmed: 80 } } }, stderr);

  const head = await openHead(loadConfig(undefined, Object.entries({ ...encoders, "head.model": folder })), {
    job: (_, work) => work,
  });
  t.teardown(() => head.close());
  const stance = async (rgb, subject) => {
    const views = Array(6).fill(plain(16, 16, rgb));
    return stanceOf(await head.read(views, held(subject)), "held", head);
  };
  t.match(await stance([RED + 9, 90, 90], "red cube"), { stance: "supports" });
  t.match(await stance([RED + 9, 90, 90], "cube"), { stance: "refutes" });
  t.match(await stance([DULL + 9, 90, 90], "red cube"), { stance: "refutes" });
  t.match(await stance([10, 10, 200], "red cube"), { stance: "cannotTell", reason: /scene is unlike/ });
  t.match(await stance([RED, 90, 90], "a big green mug"), { stance: "cannotTell", reason: /these names/ });
});
