import { readFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { inspectConfig, loadConfig, parseOverride } from "#pawl/app/config/load.js";
import { inspectPreset } from "#pawl/app/config/presets.js";
import { keyReference } from "#pawl/app/config/reference.js";

const EMBEDDED = "cell:\n  kind: embedded\n";
const inspect = (t, text, overrides) => inspectConfig(join(t.testdir({ "cell.yaml": text }), "cell.yaml"), overrides);

t.test("a file as people save it reads like a clean one", async (t) => {
  const clean = `${EMBEDDED}recovery:\n  retries: 1\n`;
  const { config } = inspect(t, clean);
  t.equal(config.recovery.retries, 1);
  for (const text of [
    `\uFEFF${clean.replaceAll("\n", "\r\n")}`,
    `# my cell\n${clean}`.replaceAll("\n", "\r"),
    `# my cell\n---\n\n${clean}limits:\n  # speedScale: 0.5\n\n`,
    JSON.stringify({ cell: { kind: "embedded" }, recovery: { retries: 1 } }, null, "\t"),
    clean.replaceAll(" ", "\u00a0"),
    '// my cell\n{ // simulated\n  "cell": {"kind": "embedded"}, // see "docs"\n  "recovery": {"retries": 1},\n}',
  ]) {
    t.strictSame(inspect(t, text), { config, problems: [] });
  }
});

t.test("two slashes in a JSON file's text are no comment", async (t) => {
  const policy = { url: "ws://localhost:8000", prompt: 'say "a" // b' };
  t.match(inspect(t, JSON.stringify({ cell: { kind: "embedded" }, policy })).config.policy, policy);
});

t.test("a stated null is no blank, and a quoted no-break space stays", async (t) => {
  const { config, problems } = inspect(t, `${EMBEDDED}limits: { forceNewtons: null }\npolicy: { prompt: "a\u00a0b" }`);
  t.same([problems, config.policy.prompt], [[], "a\u00a0b"]);
});

t.test("a preset's scale that is left blank is not taken for 1", async (t) => {
  const shipped = readFileSync(new URL("../../config/presets/pi05-libero.yaml", import.meta.url), "utf8");
  const folder = t.testdir({ "blank.yaml": shipped.replace(/metresPerUnit: [\d.]+/, "metresPerUnit:") });
  t.match(inspectPreset(join(folder, "blank.yaml")).problems, [
    { where: "actions.metresPerUnit", message: /no value/ },
  ]);
});

t.test("a blank limit does not hide the file's other problems", async (t) => {
  const { problems } = inspect(t, `${EMBEDDED}limits:\n  forceNewtons:\n  speedScale: 2\nrecovry: {}`);
  t.same(
    problems.map(({ where }) => where),
    ["limits.forceNewtons", "recovry", "limits.speedScale"],
  );
});

t.test("each problem names its place and the next step", async (t) => {
  for (const [text, where, message] of [
    ["", "cell.kind", /is missing/],
    ["cell:", "cell.kind", /behind a driver \(docs\/api\.md\) of/],
    [`${EMBEDDED}limits:\n  forceNewtons: # to be measured`, "limits.forceNewtons", /has no value/],
    ["- 1", "", /key: value/],
    [`${EMBEDDED}limit: {}`, "limit", /Did you mean "limits"/],
    [`${EMBEDDED}limits: {toolSpeed: 1}`, "limits.toolSpeed", /Did you mean "toolSpeedMetresPerS"/],
    [`${EMBEDDED}limits: {speedScale: "0,5"}`, "limits.speedScale", /a number from 0.01 to 1, not "0,5"/],
    [`${EMBEDDED}limits: {speedScale: .nan}`, "limits.speedScale", /not NaN/],
    [`${EMBEDDED}limits: {}\nlimits: {}`, "line 4, column 1", /unique/],
    [`${EMBEDDED}places: {tray: {minMetres: [0, 0, 0], maxMetres: [1, 0, 1]}}`, "places.tray", /no inside/],
    [`${EMBEDDED}objects: {Bin: {colour: grey, sizeMetres: 0.1}}`, "places.bin", /same name as objects.Bin/],
    [`${EMBEDDED}__proto__: {polluted: 1}`, "__proto__", /not a known key/],
    [`${EMBEDDED}version: 2`, "version", /not 2/],
    [`a: ${"[".repeat(50_000)}`, /.*/, /not valid YAML/],
  ]) {
    t.match(inspect(t, text).problems, [{ where, message }], text.slice(0, 70));
  }
  t.throws(() => inspect(t, "#".repeat(300_000)), { code: "unreadableFile", message: /the limit is/ });
  t.throws(() => inspect(t, Buffer.from(`\uFEFF${EMBEDDED}`, "utf16le")), { code: "unreadableFile", message: /UTF-8/ });
});

t.test("a secret is in no message", async (t) => {
  for (const line of [
    'policy: {apiKey: "hunter2 x"}',
    'policy: {apiKey: "hunter2}',
    "policy: {url: http://me:hunter2@localhost}",
  ]) {
    const { problems } = inspect(t, EMBEDDED + line);
    t.equal(problems.length, 1);
    t.notMatch(JSON.stringify(problems), "hunter2");
  }
});

t.test("overrides and paths", async (t) => {
  const config = loadConfig(
    undefined,
    ["workspace.maxMetres=[0.7, 0.4, 0.9]", "objects.red cube.thin=true"].map(parseOverride),
  );
  t.same(config.workspace.maxMetres, [0.7, 0.4, 0.9]);
  t.has(config.objects["red cube"], { thin: true, colour: "red" });
  t.throws(() => parseOverride("retries"), { code: "badConfig" });

  const { config: near } = inspect(t, `${EMBEDDED}policy: {preset: mine.yaml}\nobjects: {cup: {picture: cup.png}}`);
  t.equal(near.policy.preset, join(t.testdirName, "mine.yaml"));
  t.equal(near.objects.cup.picture, join(t.testdirName, "cup.png"));
});

t.test("a real cell states its limits, workspace and policy, and starts slow", async (t) => {
  const { config, problems } = inspect(t, "cell: {kind: ros}");
  for (const key of ["limits.toolSpeedMetresPerS", "workspace.minMetres", "policy.preset"]) {
    t.ok(
      problems.some(({ where }) => where === key),
      key,
    );
  }
  t.equal(config.limits.speedScale, 0.25);
  t.equal(inspect(t, "cell: {kind: ros}\nlimits:\n  speedScale:").config.limits.speedScale, 0.25);
});

t.test("every key is documented", async (t) => {
  const page = readFileSync(new URL("../../docs/configuration.md", import.meta.url), "utf8");
  t.ok(page.endsWith(keyReference()), "docs/configuration.md is current; if not, run npm run docs");
});
