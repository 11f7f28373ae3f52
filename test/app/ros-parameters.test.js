import { writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { rosOverrides } from "#pawl/cli/ros-overrides.js";
import { fullNameOf, readRosArguments } from "#pawl/robot/ros/ros-arguments.js";
import { parametersFor, usesSimTime } from "#pawl/robot/ros/ros-parameters.js";
import { pawl } from "../support/cli.js";

const file = join(t.testdir(), "parameters.yaml");
const given = (line) => readRosArguments(`--ros-args ${line}`.split(" "));

function overrides(text, line = "", flags = []) {
  writeFileSync(file, text);
  const warnings = [];
  const words = ["--ros-args", "--params-file", file, ...line.split(" ").filter(Boolean)];
  const read = rosOverrides(words, undefined, flags, (warning) => warnings.push(warning));
  return { keys: Object.fromEntries(read), warnings };
}

t.test("a command line is split between Pawl and rcl", async (t) => {
  t.same(readRosArguments("run -p x --ros-args -p a:=1 -r b:=c -- --json --ros-args --params-file f".split(" ")), {
    own: ["run", "-p", "x", "--json"],
    withoutParameters: ["--ros-args", "-r", "b:=c", "--", "--ros-args"],
    sources: [{ assignment: "a:=1" }, { file: "f" }],
    remappings: ["b:=c"],
  });
  t.equal(fullNameOf(given("-r __ns:=/"), "pawl"), "/pawl");
  t.equal(fullNameOf(given("-r other:__ns:=/no -r __node:=arm -r arm:__ns:=/a/b -r __ns:=/late"), "pawl"), "/a/b/arm");
});

t.test("a block is read if its pattern fits the node", async (t) => {
  const fits = (pattern) =>
    "limits.speedScale" in overrides(`"${pattern}": {ros__parameters: {limits.speedScale: 1}}`, "-r __ns:=/a/b").keys;
  const fitting = ["/**", "pawl", "/a/b/pawl", "a/b/pawl", "/**/pawl", "/*/*/pawl", "/a/**", "/a/b/*", "/a/**/b/pawl"];
  t.same([...fitting, "/pawl", "/*", "/*/pawl", "/a/b", "/a/b/pawl2", "/b/**"].filter(fits), fitting);
  t.same(overrides("/a:\n  pawl:\n    ros__parameters:\n      log: {level: info}", "-r __ns:=/a").keys, {
    "log.level": "info",
  });
  const named = overrides("arm: {ros__parameters: {log.level: info}}", "", [["ros.nodeName", "arm"]]);
  t.same(named.keys, { "log.level": "info" });
});

t.test("a file as launch or Windows writes it, with a later value winning", async (t) => {
  const text =
    "\uFEFF# mine\r\n/pawl:\r\n  ros__parameters:\r\n    workspace.minMetres: !!python/tuple\r\n    - -1\r\n    - 0\r\n" +
    "    - 1.0e-05\r\n    limits:\r\n      speedScale: 1\r\n    use_sim_time: True\r\n";
  t.same(overrides(text, "-p limits.speedScale:=0.5 -p other:limits.speedScale:=0.7 -p policy.url:=ws://a:1/b:=c"), {
    keys: {
      "workspace.minMetres": [-1, 0, 1e-5],
      "limits.speedScale": 0.5,
      "policy.url": "ws://a:1/b:=c",
      "ros.useSimTime": true,
    },
    warnings: [],
  });
  const sim = (line) => usesSimTime(parametersFor(given(line), "pawl").parameters);
  t.same(["-r a:=b", "-p use_sim_time:=True", "-p use_sim_time:=on -p use_sim_time:=false"].map(sim), [
    false,
    true,
    false,
  ]);
  t.throws(() => sim("-p use_sim_time:=1"), { code: "badConfig" });
});

t.test("nothing is dropped in silence", async (t) => {
  t.match(overrides("/right/pawl: {ros__parameters: {}}").warnings, [/has no parameters for \/pawl/]);
  const shared = overrides("/**: {ros__parameters: {robot: fr3, rate: 5}}");
  t.same([shared.keys, shared.warnings.length], [{}, 2]);
  t.throws(() => overrides("pawl: {ros__parameters: {limit.speedScale: 1}}"), /Did you mean "limits"/);
  t.throws(() => overrides("pawl: {ros__parameters: {ros.nodeName: arm}}"), /__node/);
  t.throws(() => overrides("limits: {speedScale: 1}"), /is not a ROS parameter file/);
  t.throws(() => overrides("a: [\nb: secret"), /^(?!.*secret).*not valid YAML at line 2/s);
  t.throws(() => overrides("a: &a {b: *a}"), /nested over 16/);
  t.throws(() => overrides("/**: {ros__parameters: {limits.speedScale: }}"), /has no value/);
  t.throws(() => overrides("", "-p nothing"), /name:=value/);
  t.throws(() => overrides("", "-p"), /needs a value/);
});

t.test("a parameter is checked as the cell file's key is, and --set wins over it", async (t) => {
  const words = ["daemon", "--json", "--set=recovery.retries=-7", "--ros-args", "-p", "recovery.retries:=-5"];
  const { status, json } = await pawl([...words, "-p", "limits.speedScale:=9"]);
  t.equal(status, 2);
  t.match(json.error.message, /limits.speedScale must be .* not 9.*recovery.retries must be .* not -7/s);
});
