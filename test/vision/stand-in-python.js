#!/usr/bin/env node
// Stands in for Python with a hub and PyTorch. The owner in a model's name chooses what goes wrong.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const [script, , ...args] = process.argv.slice(2);

if (script.endsWith("vision_fetch.py")) {
  const [folder, repo, , ...names] = args;
  const [owner] = repo.split("/");
  if (owner === "absent") {
    console.error("404 Not Found");
    process.exit(1);
  }
  for (const name of names) {
    console.error(`${name}: 100%`);
    writeFileSync(join(folder, name), JSON.stringify({ model_type: owner === "words" ? "bert" : "dinov2", owner }));
  }
  const checksums = owner === "garbled" ? { "model.safetensors": "0".repeat(64) } : {};
  console.log(JSON.stringify({ revision: "abc123", checksums }));
} else if (script.endsWith("vision_export.py")) {
  const { COLOURS, TINY } = await import("./tiny-models.js");
  const [, source, out] = args;
  writeFileSync(join(out, "image.onnx"), TINY.colour.graphs["image.onnx"]);
  if (readFileSync(join(source, "config.json"), "utf8").includes("heavy")) process.kill(process.pid, "SIGKILL");
  const settings = { ...COLOURS, ...TINY.colour.settings };
  writeFileSync(join(out, "export.json"), JSON.stringify({ settings, exportedWith: {} }));
} else if (script.endsWith("head_train.py")) {
  // It "learns" the labels by heart, and keeps the job for the test to read.
  const { fixedHead } = await import("./tiny-models.js");
  const job = JSON.parse(readFileSync(join(args[0], "job.json"), "utf8"));
  const reading = (isSo) => ({ score: isSo ? 4 : -4, sceneLikeness: job.afters.map(() => 1), nameLikeness: 1 });
  const trained = { parameters: 1000, readings: job.looks.map(({ isSo }) => reading(isSo)) };
  writeFileSync(join(args[0], "head.onnx"), fixedHead(reading(true)));
  writeFileSync(join(args[0], "trained.json"), JSON.stringify(trained));
  writeFileSync(join(args[0], "../job.json"), JSON.stringify(job));
}
