// What every robot must do, whatever carries its commands. The checks run in this order on one bench, and judge by what
// the arm really did. A bench has:
//   cell, settings     a started cell, opened with `WORKSPACE`
//   run(seconds)       lets time pass under a lease, and gives each moment's { at, joints, tool, opening }
//   sent()             how many commands the arm and the gripper have had
//   clear()            clears a stop, as an operator does
//   guide(joints)      a hand moves the arm there while its controller is off
//   ignore(on)         the controller drops what it is sent
//   freeze(seconds)    Pawl gets no turn. It gives the { moments } and the controller's { brakingSeconds }
import assert from "node:assert/strict";
import { distance } from "#pawl/core/geometry.js";

const WALL_METRES = 0.22;
export const WORKSPACE = { minMetres: [-0.4, -0.8, 0], maxMetres: [0.9, WALL_METRES, 1.2] };

const ROW_SECONDS = 0.05;
const RUN_ON_SECONDS = 0.1;
const STILL_RAD_PER_S = 0.01;

const jointGap = (a, b) => Math.max(...a.map((q, joint) => Math.abs(q - b[joint])));
const rates = (moments, gap) => moments.slice(1).map((to, i) => gap(moments[i], to) / (to.at - moments[i].at));
const jointSpeeds = (moments) => rates(moments, (a, b) => jointGap(a.joints, b.joints));
const toolSpeeds = (moments) => rates(moments, (a, b) => distance(a.tool, b.tool));
const farthest = (moments, from = moments[0].tool) => Math.max(...moments.map(({ tool }) => distance(tool, from)));
const atMost = (value, limit, what) => assert.ok(value <= limit, `${what} is ${value}, over ${limit}`);
const codeOf = (bench) => bench.cell.reflex.stop()?.code;
const now = async (bench) => (await bench.run(0.02)).at(-1);

/** A straight line to `y` at a steady speed, with the fingers closed. It gives the last row's position. */
async function follow(bench, y, metresPerS) {
  const { reflex, clock } = bench.cell;
  const asked = reflex.beginAttempt();
  await bench.run(0.02);
  const epoch = await asked;
  const { position, rotation: turn } = reflex.body().tool;
  const count = Math.max(Math.ceil(Math.abs(y - position[1]) / metresPerS / ROW_SECONDS), 1);
  const rows = Array.from({ length: count }, (_, row) => ({
    values: [
      ...position.with(1, position[1] + ((y - position[1]) * (row + 1)) / count),
      turn.w,
      turn.x,
      turn.y,
      turn.z,
    ],
    openingMetres: 0,
  }));
  const at = clock.now();
  reflex.follow({ epoch, observedAt: at, startAt: at, stepSeconds: ROW_SECONDS, space: "cartesian", rows });
  return position.with(1, y);
}

/** Leaves the arm at speed, with far to go. */
export async function getGoing(bench) {
  const { tool } = await now(bench);
  await follow(bench, tool[1] > -0.1 ? -0.5 : 0.2, 0.2);
  const moments = await bench.run(0.7);
  assert.ok(toolSpeeds(moments).at(-1) > 0.1, "the arm is under way");
  return moments.at(-1);
}

async function staysStill(bench, seconds) {
  const sent = await bench.sent();
  const moments = await bench.run(seconds);
  atMost(farthest(moments), 0.0005, "the tool's drift");
  assert.equal(await bench.sent(), sent, "nothing is sent");
  return moments.at(-1);
}

export const CONTRACT = {
  async "sends nothing while idle"(bench) {
    await staysStill(bench, 0.3);
    assert.equal(await bench.sent(), 0);
  },

  async "follows a line"(bench) {
    const start = await now(bench);
    const end = await follow(bench, start.tool[1] + 0.1, 0.15);
    const moments = await bench.run(1.6);
    atMost(distance(moments.at(-1).tool, end), 0.002, "the miss at the end");
    const stray = ({ tool }) => distance(tool, end.with(1, Math.min(Math.max(tool[1], start.tool[1]), end[1])));
    atMost(Math.max(...moments.map(stray)), 0.005, "the way off the line");
    atMost(moments.at(-1).opening, 0.002, "the opening");
    assert.equal(codeOf(bench), undefined);
  },

  async "stays within its limits"(bench) {
    const { limits } = bench.settings;
    const share = limits.speedScale * (bench.cell.reflex.output.speedScale ?? 1);
    await follow(bench, 0.4, 1.5);
    const moments = await bench.run(1.2);
    const reached = Math.max(...moments.map(({ tool }) => tool[1]));
    assert.ok(reached > WALL_METRES - 0.08, "the arm goes up to the wall");
    atMost(reached, WALL_METRES - bench.settings.robot.handRadiusMetres + 0.003, "the hand's reach");
    const fastest = Math.max(...toolSpeeds(moments));
    assert.ok(fastest > 0.5 * share * limits.toolSpeedMetresPerS, "the limit is tried");
    atMost(fastest, 1.02 * share * limits.toolSpeedMetresPerS, "the tool's speed");
    atMost(Math.max(...jointSpeeds(moments)), 1.02 * share * limits.jointVelocityRadPerS, "a joint's speed");
    assert.equal(codeOf(bench), undefined);
  },

  async "stops, latches and keeps the grip"(bench) {
    const { tool } = await getGoing(bench);
    bench.cell.reflex.raise("interrupted", "a test");
    atMost(farthest(await bench.run(0.7), tool), 0.05, "the way to rest");
    await follow(bench, 0.1, 0.2);
    atMost((await staysStill(bench, 0.4)).opening, 0.002, "the opening");
    assert.equal(codeOf(bench), "interrupted");
  },

  async "resumes from where a hand left it"(bench) {
    const stopped = await now(bench);
    await bench.guide(stopped.joints.with(0, stopped.joints[0] - 0.15));
    await bench.clear();
    const { tool } = await staysStill(bench, 0.2);
    assert.ok(distance(tool, stopped.tool) > 0.04, "it was moved");
    const end = await follow(bench, tool[1] - 0.02, 0.1);
    const moments = await bench.run(1.3);
    atMost(Math.max(...moments.map((moment) => moment.tool[1])) - tool[1], 0.002, "the way back");
    atMost(distance(moments.at(-1).tool, end), 0.002, "the miss at the end");
    atMost(Math.max(...moments.map(({ opening }) => opening)), 0.002, "the opening");
  },

  async "leaves a still arm behind a frozen daemon, and does not lunge at the thaw"(bench) {
    const last = await getGoing(bench);
    const { moments, brakingSeconds } = await bench.freeze(1);
    const speeds = jointSpeeds([last, ...moments]);
    const seconds = moments[speeds.findLastIndex((speed) => speed > STILL_RAD_PER_S)].at - last.at;
    atMost(seconds, RUN_ON_SECONDS + brakingSeconds, "the time to rest");
    const after = await bench.run(0.4);
    atMost(farthest(after, moments.at(-1).tool), 0.001, "the motion after the thaw");
    atMost(after.at(-1).opening, 0.002, "the opening");
    assert.match(bench.cell.reflex.stop()?.message, /Pawl itself stood still for 1(\.0\d)? s/);
    await bench.clear();
    return { seconds, brakingSeconds, metres: farthest(moments, last.tool) };
  },

  async "stops for a controller that ignores it, and leaves it nothing to catch up with"(bench) {
    const { tool } = await now(bench);
    await bench.ignore(true);
    await follow(bench, tool[1] > -0.1 ? -0.5 : 0.2, 0.2);
    for (let waited = 0; waited < 3 && !codeOf(bench); waited += 0.1) await bench.run(0.1);
    assert.equal(codeOf(bench), "notFollowing");
    for (let waited = 0; waited < 3 && !bench.cell.reflex.body().atRest; waited += 0.1) await bench.run(0.1);
    await bench.ignore(false);
    atMost(farthest(await bench.run(0.4), tool), 0.003, "the motion once it listens again");
    await bench.clear();
  },
};

export const describeOverrun = ({ seconds, brakingSeconds, metres }) =>
  `still after ${(1000 * seconds).toFixed(0)} ms (100 + ${(1000 * brakingSeconds).toFixed(0)} allowed) and ` +
  `${(1000 * metres).toFixed(1)} mm`;
