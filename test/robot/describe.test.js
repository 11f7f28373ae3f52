import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import t from "tap";
import { parseDescription, readDescription } from "#pawl/robot/description/description.js";
import { loadAddon } from "#pawl/robot/reflex/addon.js";
import { ARM, ARM_FILE, HOME } from "./rig.js";

const PAWL = fileURLToPath(new URL("../../bin/pawl.js", import.meta.url));
const ROBOTS = fileURLToPath(new URL("../../../shared/robots", import.meta.url));
const XML = readFileSync(ARM_FILE, "utf8");

function describe(...words) {
  const { status, stdout } = spawnSync(process.execPath, [PAWL, "describe", "--json", ...words], { encoding: "utf8" });
  return { status, ...JSON.parse(stdout) };
}

function worstError(found, expected) {
  const parts = ({ w, x, y, z }) => [w, x, y, z];
  const sign = Math.sign(parts(found.rotation).reduce((sum, part, i) => sum + part * parts(expected.rotation)[i], 0));
  const flat = (values, k) =>
    [values.position, parts(values.rotation).map((part) => k * part), values.jacobian, values.gravity].flat(2);
  const actual = flat(found, sign);
  return Math.max(...flat(expected, 1).map((value, index) => Math.abs(value - actual[index])));
}

const skip = !existsSync(ROBOTS) && "the reference arms are not in ../shared/robots";
t.test("eight real arms match Pinocchio to 1e-9", { skip }, async (t) => {
  const arms = Object.entries(JSON.parse(readFileSync(`${ROBOTS}/kinematics.json`, "utf8")));
  t.equal(arms.length, 8);
  for (const [file, { root, tip, joints, cases }] of arms) {
    const description = readDescription(`${ROBOTS}/${file}`, { rootLink: root, tipLink: tip });
    const worst = Math.max(
      ...cases.map((expected) => worstError(loadAddon().kinematics(description, expected.q), expected)),
    );
    t.ok(worst < 1e-9, `${file}: ${worst}`);
    t.same(
      description.joints.map((joint) => joint.name),
      joints,
    );
  }
  const [file, { root, tip, joints, cases }] = arms[0];
  const values = joints.map((name, index) => `${name}=${cases[0].q[index]}`).join(",");
  const printed = describe(`${ROBOTS}/${file}`, "--root", root, "--tip", tip, "--joints", values);
  t.ok(worstError(printed, cases[0]) < 1e-9, "and so does the command");
});

t.test("the Jacobian is the slope of the position, with a sliding joint on a slanted axis too", async (t) => {
  const sliding = XML.replace('"joint3" type="revolute"', '"joint3" type="prismatic"').replaceAll('"0 0 1"', '"0 3 4"');
  const description = parseDescription(sliding, { tipLink: "tool" });
  const at = (q) => loadAddon().kinematics(description, q);
  for (const joint of HOME.keys()) {
    const [low, high] = [-1e-6, 1e-6].map((step) => at(HOME.with(joint, HOME[joint] + step)).position);
    const errors = low.map((value, axis) => Math.abs((high[axis] - value) / 2e-6 - at(HOME).jacobian[axis][joint]));
    t.ok(Math.max(...errors) < 1e-8);
  }
});

t.test("a BOM, CRLF and comments change nothing", async (t) => {
  const messy = `\uFEFF${XML.replace("<link", '<!-- <link name="ghost"/> -->\n\n<link').replaceAll("\n", "\r\n")}`;
  const read = readDescription(`${t.testdir({ "arm.urdf": messy })}/arm.urdf`, { tipLink: "tool" });
  t.same({ ...read, urdf: ARM.urdf }, ARM);
});

t.test("a bad description is refused by its cause", async (t) => {
  const inside = (text) => XML.replace("</robot>", `${text}</robot>`);
  const joint = (parent, child) =>
    `<joint name="extra" type="fixed"><parent link="${parent}"/><child link="${child}"/></joint>`;
  const cases = [
    ["", /not well-formed/],
    [XML.slice(0, 500), /not well-formed/],
    ["<sdf/>", /no <robot>/],
    [inside("<xacro:include/>"), /Expand it first/],
    [XML.replace("0.333", "$(arg height)"), /joint1 must be 3 numbers.*xacro/],
    [XML.replace("0.333", "NaN"), /must be 3 numbers/],
    [XML.replace('"0 0 1"', '"0 0 0"'), /axis of no length/],
    [XML.replace(/<limit[^>]*>/, ""), /joint1 has no range/],
    [XML.replace("revolute", "floating"), /of type "floating"/],
    [XML.replace("<axis", '<mimic joint="joint2"/><axis'), /is a mimic/],
    [inside('<link name="base"/>'), /names two links/],
    [inside(joint("link3", "base")), /loop/],
    [inside(joint("base", "tool")), /child of two joints/],
    [inside(joint("nowhere", "base")), /"nowhere" that is not there/],
    [inside("<a>".repeat(5000) + "</a>".repeat(5000)), /32 elements deep/],
    [inside(" ".repeat(2_000_000)), /limit is 2000000/],
    [`<!DOCTYPE r [<!ENTITY a "b">]><robot/>`, /entities/],
  ];
  for (const [xml, message] of cases)
    t.throws(() => parseDescription(xml, { tipLink: "tool" }), { name: "Refusal", message });
  t.throws(() => parseDescription(XML, { tipLink: "tol" }), /Did you mean "tool"/);
  t.throws(() => parseDescription(XML, { tipLink: "link3" }), /3 moving joints/);
  t.throws(() => parseDescription(XML, { tipLink: "link5", rootLink: "link6" }), /not beyond/);
  t.equal(parseDescription(XML, { tipLink: "tool", rootLink: "link2" }).joints.length, 5);
});

t.test("the command refuses bad joint values", async (t) => {
  t.match(describe(ARM_FILE, "--tip", "tool", "--joints", "joint9=1"), { status: 2, error: { code: "unknownJoint" } });
  t.match(describe(ARM_FILE, "--tip", "tool", "--joints", "joint1="), { status: 2, error: { code: "badUsage" } });
});
