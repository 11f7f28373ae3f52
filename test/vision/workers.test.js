import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import t from "tap";
import { hostSettings } from "#pawl/app/open-vision.js";
import { MAX_CALLS, ModelHost } from "#pawl/models/vision/host.js";
import { configWith, plain, visionWith } from "./rig.js";
import { TINY, writeModel } from "./tiny-models.js";

const folder = t.testdir();
for (const [name, model] of Object.entries(TINY)) await writeModel(join(folder, name), model);
const [ORANGE, WHITE] = [plain(6, 4, [200, 150, 0]), plain(6, 4, [255, 255, 255])];
const OPTIONS = { query: "object.", boxThreshold: 0.3, textThreshold: 0.25 };
const rounded = (values) => Array.from(values, (value) => Number(value.toFixed(3)));
const children = () => readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").split(" ").filter(Boolean);

t.test("no model runs on the main thread, even one that never ends", async (t) => {
  const vision = await visionWith(t, { folder, "embedder.model": "colour" });
  const { embed } = vision.embedder;
  const { whole, patches, side } = await embed(ORANGE);
  t.strictSame([rounded(whole), rounded(patches), side], [[0.8, 0.6, 0], [0.8, 0.6, 0], 1]);
  t.strictSame(rounded((await embed({ ...ORANGE, encoding: "bgr8" })).whole), [0, 0.6, 0.8]);

  const endless = Array.from({ length: MAX_CALLS }, () => embed(WHITE).catch(({ message }) => message));
  await t.rejects(embed(ORANGE), /64 calls waiting/);
  for (let turn = 0; turn < 1000; turn++) await setImmediate();
  t.notMatch(readFileSync("/proc/self/maps", "utf8"), /onnxruntime/, "this process has not even loaded it");
  t.match(readFileSync(`/proc/${children()[0]}/maps`, "utf8"), /onnxruntime/);
  await vision.close();
  t.strictSame([...new Set(await Promise.all(endless))], ["The embedder (colour) is closed."]);
  t.strictSame(children(), []);
});

t.test("a late or lost worker fails its calls, and the next call gets another", async (t) => {
  const settings = await hostSettings("embedder", configWith({ folder, "embedder.model": "colour" }));
  const host = new ModelHost("embedder", settings);
  t.teardown(() => host.close());
  await host.start();
  const lost = host.call(WHITE);
  await setImmediate();
  process.kill(Number(children()[0]), "SIGKILL");
  await t.rejects(lost, /lost its worker, which was killed/);
  t.strictSame(rounded((await host.call(ORANGE)).whole), [0.8, 0.6, 0]);
  settings.deadlineSeconds = 0.1;
  await t.rejects(host.call(WHITE), /did not answer in 0.1 s. Raise vision.embedder.deadlineSeconds/);
});

t.test("boxes and masks come back in the picture's own pixels, likeliest first", async (t) => {
  const { detector, segmenter } = await visionWith(t, {
    folder,
    "detector.model": "boxes",
    "segmenter.model": "halves",
  });
  const found = await detector.detect(plain(40, 20, [0, 0, 0]), OPTIONS);
  t.strictSame(
    found.map(({ box, label, score }) => [Object.values(box), label, ...rounded([score])]),
    [
      [[30, 10, 39, 19], "bowl", 1],
      [[0, 0, 19, 9], "cup", 0.788],
    ],
  );
  const wide = plain(4, 2, [0, 0, 0]);
  const segments = await segmenter.segment(wide, { left: 0, top: 0, right: 1, bottom: 1 });
  t.strictSame(
    segments.map(({ mask, score }) => `${mask.join("")} ${score}`),
    ["11111111 1", "11001100 0.5"],
  );
  await t.rejects(segmenter.segment(wide, { left: 0, top: 0, right: 4, bottom: 1 }), /not within the 4 by 2 picture/);
  await t.rejects(detector.detect(wide, { ...OPTIONS, boxThreshold: Number.NaN }), /boxThreshold must be from 0 to 1/);
  await t.rejects(detector.detect({ ...wide, data: new Uint8Array(3) }, OPTIONS), RangeError);
});

t.test("a model that gives NaN is an error, and never nothing there", async (t) => {
  const { detector } = await visionWith(t, { folder, "detector.model": "nan" });
  await t.rejects(detector.detect(ORANGE, OPTIONS), /"logits" that is not all finite/);
});

t.test("what cannot run is refused with the next step", async (t) => {
  const refused = (settings, code, message) => t.rejects(visionWith(t, { folder, ...settings }), { code, message });
  await refused({ "embedder.model": "dinov2-small" }, "modelMissing", /pawl models fetch facebook\/dinov2-small/);
  await refused({ "embedder.model": "dinov2-smal" }, "modelMissing", /Did you mean "dinov2-small"/);
  await refused({ "embedder.model": "a/../b" }, "unknownModel", /is not a model's name/);
  await refused({ "embedder.model": "boxes" }, "badModel", /Name it in vision.detector.model/);
  await refused({ "embedder.model": "colour", provider: "cuda", device: 63 }, "providerMissing", /set vision.provider/);
  const file = join(await writeModel(join(folder, "flipped"), TINY.colour), "image.onnx");
  writeFileSync(file, readFileSync(file).reverse());
  await refused({ "embedder.model": "flipped" }, "badModel", /does not match its checksum/);
  t.strictSame(children(), []);
});

t.test("without a model nothing is started, and installing downloads no CUDA", async (t) => {
  t.strictSame(Object.values(await visionWith(t, {})).filter(Boolean).length, 1);
  t.strictSame(children(), []);
  const read = (name) => JSON.parse(readFileSync(new URL(`../../${name}`, import.meta.url), "utf8"));
  t.equal(read("package.json").allowScripts["onnxruntime-node"], false);
  t.notOk(
    read("package-lock.json").packages["node_modules/onnxruntime-node"].hasInstallScript,
    "npm 10 knows no allowScripts, so delete this line from the lock after each upgrade",
  );
});
