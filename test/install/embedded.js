// An installed Pawl does its main job with no ROS, and has every file and package that it reads.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { HOME, pawl, whileServing } from "./installed.js";

const run = pawl("run", "--disturb=miss");
assert.equal(run.outcome, "achieved");
assert.deepEqual([run.truth.disturbed, run.truth.success, run.truth.falseAdvances], [true, true, 0]);
assert.ok(existsSync(run.recording));

await whileServing(["daemon", "--set=console.port=0"], /^console +(http\S+)\s.*^state +idle/ms, async ([, page]) => {
  const files = new Set([page]);
  for (const url of files) {
    const response = await fetch(url);
    assert.equal(response.status, 200, url);
    const links = url === page ? /(?:src|href)="([^"#]+)"/g : /^import\b[^;]*?"(\.[^"]+)";/gm;
    for (const [, link] of (await response.text()).matchAll(links)) files.add(new URL(link, url).href);
  }
  assert.ok(files.size > 20, "the page's modules were followed");
});

assert.deepEqual(pawl("check", join(HOME, "config/workflows/clear-all")).problems, []);
const service = ["--root=image", `--config=${join(HOME, "config/embedded.yaml")}`, "--ros-setup=/bin/sh"];
assert.ok(pawl("install", ...service).written.some((file) => file.endsWith("pawl.service")));

const manifest = JSON.parse(readFileSync(join(HOME, "package.json"), "utf8"));
for (const file of readdirSync(join(HOME, "dist"), { recursive: true }).filter((name) => name.endsWith(".js"))) {
  const text = readFileSync(join(HOME, "dist", file), "utf8");
  for (const [, name] of text.matchAll(/(?:^import\b[^;"]*|\bimport\()"(?!node:|\.)((?:@[^/]+\/)?[^/"]+)/gm))
    assert.ok(name === "pawl" || name in manifest.dependencies, `${file} imports ${name}, which is no dependency`);
}
// These have native parts, which must load though no install script has run.
const require = createRequire(join(HOME, "package.json"));
for (const name of ["onnxruntime-node", "serialport", "sharp", "zeromq"]) require(name);
assert.equal(typeof (await import(require.resolve("pawl"))).Pawl.open, "function");
