import { existsSync, mkdirSync, readdirSync, renameSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import t from "tap";
import { exportModel } from "#pawl/models/onnx/getting/export.js";
import { fetchWeights } from "#pawl/models/onnx/getting/fetch.js";
import { Python } from "#pawl/models/onnx/getting/python.js";
import { Store } from "#pawl/models/onnx/store.js";
import { pawl } from "../support/cli.js";
import "./rig.js";

const PYTHON = fileURLToPath(new URL("stand-in-python.js", import.meta.url));

t.test("a missing model names its command, which gets a folder that works elsewhere", async (t) => {
  const here = t.testdir({
    "cell.yaml": "cell: { kind: embedded }\nvision: { folder: store, embedder: { model: own/colour } }",
  });
  const models = (...args) => pawl(["models", ...args, "--config", "cell.yaml", "--json"], here);
  const { json: checked } = await pawl(["check", "cell.yaml", "--json"], here);
  t.match(checked.problems, [
    { where: "vision.embedder", message: /Get it with: pawl models fetch own\/colour --set/ },
  ]);

  const fetched = await models("fetch", "own/colour", "--python", PYTHON);
  t.match(fetched, { status: 0, stderr: /model.safetensors: 100%/ });
  t.match(fetched.json.models, [{ name: "own/colour", role: "embedder", state: "ready", revision: "abc123" }]);
  const listed = (await models("list")).json.models;
  t.match([listed[0], listed.at(-1)], [{ name: "dinov2-small", state: "missing" }, { state: "ready" }]);

  renameSync(join(here, "store/own--colour"), join(here, "copied"));
  const verified = await models("verify", "./copied", "own/colour");
  t.match(verified, { status: 1, json: { checks: [{ name: "copied", ok: true }, { ok: false }] } });
  truncateSync(join(here, "copied/image.onnx"), 10);
  t.throws(() => new Store(here).manifestOf(new Store(here).place("copied")), /image.onnx has 10 bytes/);
});

t.test("weights that are not what they should be are refused", async (t) => {
  const store = new Store(t.testdir());
  const fetch = (name, program = PYTHON) => fetchWeights(store.place(name), undefined, new Python(program, () => {}));
  await t.rejects(fetch("dinov2-small"), { code: "badChecksum" }, "by the pinned checksum");
  await t.rejects(fetch("garbled/m"), { code: "badChecksum" }, "by the hub's");
  t.notOk(existsSync(join(store.place("garbled/m").weights, "model.safetensors")));
  await t.rejects(fetch("words/m"), /The model is a "bert". Pawl can run: dinov2/);
  t.strictSame(readdirSync(store.place("words/m").weights), ["config.json"], "before the large download");
  await t.rejects(fetch("absent/m"), { code: "fetchFailed", message: /404 Not Found. Check the name/ });
  await t.rejects(fetch("own/m", "./no-python"), { code: "pythonMissing", message: /--python/ });
});

t.test("an export that fails leaves the earlier one, and none deletes a user's files", async (t) => {
  const weights = (note) => {
    const config = JSON.stringify({ model_type: "dinov2", note });
    return { "config.json": config, "preprocessor_config.json": "{}", "model.safetensors": "" };
  };
  const here = t.testdir({ small: weights(""), heavy: weights("heavy") });
  const store = new Store(join(here, "store"));
  const run = (name, from) => exportModel(store.place(name), join(here, from), new Python(PYTHON, () => {}));
  await run("mine", "small");
  await t.rejects(run("mine", "heavy"), { code: "exportFailed", message: /for want of memory/ });
  t.strictSame([readdirSync(store.folder), store.manifestOf(store.place("mine")).family], [["mine"], "dinov2"]);
  await t.rejects(run("dinov2-small", "small"), { code: "badChecksum", message: /under another name/ });
  await t.rejects(run(join(here, "small"), "small"), { code: "folderInUse" });
  mkdirSync(join(store.folder, "later"));
  writeFileSync(join(store.folder, "later/pawl-model.json"), '{"version": 2}');
  t.throws(() => store.manifestOf(store.place("later")), /Upgrade Pawl/);
});
