import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { Random } from "#pawl/core/random.js";
import { readDescription } from "#pawl/robot/description/description.js";
import { loadAddon } from "#pawl/robot/reflex/addon.js";
import { START_JOINTS as REST } from "#pawl/sim/arm.js";
import { EMBEDDED_URDF } from "#pawl/sim/embedded-cell.js";
import { audit, jointState, writeBag, writeCell } from "./bags.js";

const folder = t.testdir();
const cell = writeCell(folder);
writeFileSync(cell, JSON.stringify({ ...JSON.parse(readFileSync(cell, "utf8")), cameras: {} }));
const arm = readDescription(EMBEDDED_URDF, { tipLink: "tool" });
const names = [...arm.joints.map(({ name }) => name), "finger"];
const toolAt = (turn) => loadAddon().kinematics(arm, REST.with(0, turn)).position;
const [RADIUS, , HEIGHT] = toolAt(0);
const near = (t, found, wanted, by) => t.ok(Math.abs(found - wanted) <= by, `${found} is within ${by} of ${wanted}`);

/** From one second in, the base turns by `radians` in `seconds`, at a peak of 2 × radians / seconds. */
const swing = (radians, seconds) => (at) => {
  const share = Math.min(Math.max((at - 1) / seconds, 0), 1);
  return REST.with(0, radians * (share - Math.sin(2 * Math.PI * share) / (2 * Math.PI)));
};

async function guard(jointsAt, settings = {}, { seconds = 6, hertz = 100, noise = 0, forceAt, stamp } = {}) {
  const random = new Random(1, "encoders");
  const messages = Array.from({ length: seconds * hertz }, (_, index) => index / hertz).flatMap((at) => [
    ...(forceAt && at > 0.05
      ? [
          {
            topic: "/wrench",
            type: "geometry_msgs/WrenchStamped",
            at,
            value: { wrench: { force: { z: forceAt(at) } } },
          },
        ]
      : []),
    jointState(at, names, [...jointsAt(at).map((value) => value + noise * random.normal()), 0.08]),
  ]);
  const bag = await writeBag(join(folder, "bag.mcap"), messages, { stamp });
  const result = await audit(bag, cell, { "task.allowUnverified": true, ...settings });
  return { ...result, found: result.guard.interventions };
}

t.test("motion within the limits gives nothing, however noisy or sparse its samples", async (t) => {
  const usual = { "limits.jointAccelerationRadPerS2": 7.5 };
  for (const hertz of [15, 100, 1000]) {
    const result = await guard(swing(0.8, 2), usual, { hertz, noise: 0.002, seconds: 4 });
    t.same([result.found, result.gaps, result.outcome], [[], [], "unverified"], `${hertz} Hz`);
  }
  t.same((await guard((at) => REST.with(0, 0.8 * at - 1), usual, { seconds: 2 })).found, [], "begun and cut in motion");
});

t.test("too much speed is slowed, under the limit that speedScale leaves", async (t) => {
  const { found, guard: used } = await guard(swing(1, 2), { "limits.speedScale": 0.5 });
  t.equal(found.length, 1);
  t.match(found[0], { response: "slowed", limit: "limits.toolSpeedMetresPerS", allowed: 0.35, unit: "m/s" });
  near(t, found[0].value, RADIUS, 0.02);
  const overFor = (2 / Math.PI) * Math.acos((2 * 0.35) / RADIUS - 1);
  near(t, found[0].from, 2 - overFor / 2, 0.06);
  near(t, found[0].to, 2 + overFor / 2, 0.06);
  t.ok(found[0].alteredMetres > 0.02);
  t.equal(used.limits.speedScale, 0.5);
});

t.test("a joint's speed, acceleration and range are each named", async (t) => {
  const wrist = (radians, seconds) => (at) => REST.with(6, swing(radians, seconds)(at)[0]);
  const subject = names[6];
  t.match((await guard(wrist(2, 1))).found, [{ limit: "limits.jointVelocityRadPerS", subject, allowed: 2.2 }]);
  t.match((await guard(wrist(0.5, 0.7), { "limits.jointAccelerationRadPerS2": 3 })).found, [
    { response: "slowed", limit: "limits.jointAccelerationRadPerS2", subject },
  ]);
  const { found } = await guard(wrist(arm.joints[6].upper + 0.1, 4));
  t.match(found, [{ response: "held", limit: "robot.urdf", subject }]);
  near(t, found[0].value, 0.1, 0.002);
});

t.test("a boundary is slid along, and a push into it that lasts is stopped", async (t) => {
  const wall = { "workspace.maxMetres": [0.8, 0.2, 1], "limits.clampingSeconds": 1.5 };
  const { found } = await guard(swing(0.9, 2), wall);
  t.match(found, [
    { response: /slid|held/, limit: "workspace.maxMetres" },
    { response: "stopped", code: "sustainedClamping", limit: "limits.clampingSeconds" },
  ]);
  near(t, toolAt(swing(0.9, 2)(found[0].from)[0])[1], 0.2, 0.07);
  near(t, found[1].from - found[0].from, 1.5, 0.4);

  const [x, y] = toolAt(0.4);
  const post = { minMetres: [x - 0.03, y - 0.03, 0], maxMetres: [x + 0.03, y + 0.03, HEIGHT + 0.02] };
  const [passed] = (await guard(swing(0.8, 2), { "workspace.keepOut": { post } })).found;
  t.match(passed, { response: "slid", limit: "workspace.keepOut.post", message: /into a keep-out box/ });
  t.ok(passed.from < 2 && passed.to > 2);

  const outside = await guard(swing(0.8, 2), { "workspace.maxMetres": [0.8, 0.5, HEIGHT + 0.05] }, { noise: 1e-4 });
  t.same(outside.found, [], "an arm that starts outside may stay there");
});

t.test("each press over the force limit is a stop", async (t) => {
  const forceAt = (at) => ((at > 1 && at < 1.5) || (at > 4 && at < 4.2) ? 60 : 1);
  const wrench = { "ros.wrench": { topic: "/wrench", frame: "base" }, "limits.forceNewtons": 40 };
  const { found } = await guard(() => REST, wrench, { forceAt });
  t.same(
    found.map(({ code, from }) => [code, Math.round(10 * from) / 10]),
    [1, 4].map((at) => ["forceLimit", at]),
  );
  t.match((await guard(() => REST, wrench)).notes, [/no wrench/, /forceNewtons cannot be checked/]);
});

t.test("a jump in the samples or the stamps is a gap, and no speed", async (t) => {
  const jumped = await guard((at) => REST.with(0, at < 2 ? 0 : 0.5));
  t.same(jumped.found, []);
  t.match(jumped.gaps, [{ source: "joints", message: /samples jump/ }]);
  const glitch = await guard((at) => REST.with(0, at === 2 ? 0.5 : at === 3 ? Number.NaN : 0));
  t.same([glitch.found, glitch.gaps], [[], []], "one bad sample is dropped");
  for (const by of [-50, 1e9]) {
    const set = await guard(swing(0.8, 2), {}, { stamp: ({ at }) => 100 + at + (at > 2 ? by : 0) });
    t.same([set.found, set.gaps.length], [[], 1]);
    near(t, set.seconds, 6, 0.02);
  }
  await t.rejects(
    guard(() => REST, {}, { stamp: () => 5 }),
    { message: /audit\.time=log/ },
  );
});
