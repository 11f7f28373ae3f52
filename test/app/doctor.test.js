import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { checkWrenchFrame } from "#pawl/app/doctor/frames.js";
import { checkRate } from "#pawl/app/doctor/topics.js";
import { leadOver } from "#pawl/app/survey/listen.js";
import { encode, NdArray } from "#pawl/models/openpi/codec.js";
import { parseDescription } from "#pawl/robot/description/description.js";
import { EMBEDDED_URDF, EmbeddedCell } from "#pawl/sim/embedded-cell.js";
import { serve } from "../models/server.js";
import { pawl } from "../support/cli.js";
import { LONG } from "../support/long.js";

async function doctor(folder, ...flags) {
  const { status, json } = await pawl(["doctor", "--json", ...flags], folder);
  const failures = json.checks?.filter(({ ok }) => !ok).map(({ name, advice }) => [name, advice]);
  return { status, ...json, failures: Object.fromEntries(failures ?? []) };
}

t.test("a training frame shows that a camera has moved", LONG, async (t) => {
  const folder = t.testdir();
  const cell = await EmbeddedCell.create(loadConfig(undefined));
  const seen = new Promise((resolve) => cell.onFrame((frame) => frame.camera === "scene" && resolve(frame)));
  await cell.start();
  const { data, width, height } = await seen;
  await cell.close();
  const picture = () => sharp(data, { raw: { width, height, channels: 3 } });
  await picture().toFile(join(folder, "same.png"));
  await picture()
    .extract({ left: 16, top: 0, width: width - 16, height })
    .extend({ right: 16, extendWith: "copy" })
    .toFile(join(folder, "moved.png"));

  const same = await doctor(folder, "--training-frame", "scene=same.png");
  t.same([same.status, same.failures], [0, {}]);
  t.ok(same.checks.some(({ name }) => name === "camera.scene.view"));
  const moved = await doctor(folder, "--training-frame", "scene=moved.png", "--training-frame", "wrist=absent.png");
  t.equal(moved.status, 1);
  t.match(moved.failures, { "camera.scene.view": /overlay-scene\.png/, "camera.wrist.view": /Cannot read absent/ });
  t.ok(existsSync(join(folder, "runs/overlay-scene.png")));
  t.match(await doctor(folder, "--training-frame", "sceen=same.png"), { status: 2, error: { message: /"scene"/ } });
});

t.test("a policy's units and shape are checked against its preset", LONG, async (t) => {
  const folder = t.testdir();
  const preset = join(folder, "policy.yaml");
  writeFileSync(preset, readFileSync(new URL("../../config/example/policy.yaml", import.meta.url)));
  const answering = async (rowOf) => {
    const { url } = await serve(t, (socket, request) => {
      const row = rowOf(request["observation/state"].numbers());
      socket.send(encode({ actions: NdArray.float32(row, [1, row.length]) }));
    });
    return (await doctor(folder, "--policy", preset, "--policy-url", url)).failures;
  };
  t.same(await answering((state) => state), {});
  t.match(await answering((state) => state.map((angle) => angle * 57.3)), {
    "policy.actions": /rad from the arm.*units/,
  });
  t.match(await answering((state) => state.slice(1)), { "policy.server": /shape.*Correct `actions`/ });
});

t.test("a wrench in a frame that is turned from the base's is named", async (t) => {
  const turned =
    '<link name="pendant"/><joint name="p" type="fixed"><parent link="base"/><child link="pendant"/>' +
    '<origin rpy="0 0 3.14159"/></joint></robot>';
  const description = parseDescription(readFileSync(EMBEDDED_URDF, "utf8").replace("</robot>", turned), {
    tipLink: "tool",
  });
  const config = loadConfig(undefined, [["ros.wrench.frame", "base"]]);
  t.match(checkWrenchFrame("base", config, description), { ok: true });
  t.match(checkWrenchFrame("pendant", config, description), { ok: false, advice: /turned 180°/ });
  t.match(checkWrenchFrame("link3", config, description), { ok: false, advice: /Publish it along/ });
});

t.test("rates and clocks go by the stamps", async (t) => {
  const stream = (stamps, lead = 0) => stamps.map((stamp) => ({ at: 7 * stamp, stamp: stamp + lead }));
  const every = (seconds) => Array.from({ length: 50 }, (_, i) => 1 + i * seconds);
  const rate = (stamps) => checkRate({ part: "a", topic: "/a" }, stream(stamps), { hertz: 20, ageSeconds: 0.25 });
  t.match(rate(every(0.01)), { ok: true, found: /100 Hz/ });
  t.match(rate([...every(0.01), 2]), { ok: false, advice: /gap of 0\.51 s/ });
  t.match(rate(every(0)), { ok: false, advice: /same stamp/ });
  t.ok(Math.abs(leadOver(stream(every(0.01)), stream(every(0.1).slice(0, 4), -0.6)) + 0.6) < 0.011);
  t.ok(Math.abs(leadOver(stream(every(0.01)), stream(every(0.1).slice(0, 4), 0.6)) - 0.6) < 0.011);
  const gapped = every(0.1).filter((_, i) => i < 10 || i > 14);
  t.equal(leadOver(stream(gapped), stream(every(0.09))), 0, "a gap in the joints is no difference of clocks");
});
