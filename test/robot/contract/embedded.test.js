import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { sleep } from "#pawl/core/clock.js";
import { Command } from "#pawl/robot/reflex/buffers.js";
import { EmbeddedCell } from "#pawl/sim/embedded-cell.js";
import { World } from "#pawl/sim/world.js";
import { CONTRACT, describeOverrun, WORKSPACE } from "./checks.js";

const MOMENT_SECONDS = 0.01;
/** The two ramps of a braking tail, and the time in which a servo settles. */
const SETTLING_SECONDS = 0.08;

/** The cell keeps its world to itself, so the bench catches it as it is made. */
async function openBench() {
  const settings = loadConfig(undefined, [["workspace", WORKSPACE]]);
  const { create } = World;
  let world;
  World.create = async (...parts) => (world = await create.apply(World, parts));
  const cell = await EmbeddedCell.create(settings).finally(() => (World.create = create));
  const { reflex, clock } = cell;
  const indices = [...reflex.jointNames.keys()];
  const joints = () => indices.map((joint) => world.position(joint));
  const nothing = new Command(indices.length);
  let [sent, frozen, ignoring, held] = [0, false, false, undefined];

  for (const name of ["step", "tick"]) {
    const turn = reflex[name].bind(reflex);
    reflex[name] = () => {
      const command = frozen ? nothing : turn();
      if (command.send) sent++;
      // The hand lets go as the next motion begins.
      if (command.send && command.tailLength > 1 && !ignoring) held = undefined;
      return command;
    };
  }
  const drive = world.drive.bind(world);
  world.drive = (...setpoint) => drive(...(held ? [held, held.map(() => 0)] : setpoint));

  async function run(seconds) {
    const moments = [];
    while (moments.length < Math.round(seconds / MOMENT_SECONDS)) {
      if (!frozen) reflex.renewLease();
      await sleep(clock, MOMENT_SECONDS);
      moments.push({ at: clock.now(), joints: joints(), tool: world.tool().position, opening: world.opening() });
    }
    return moments;
  }

  await cell.start();
  await run(0.3);
  return {
    cell,
    settings,
    run,
    sent: () => sent,
    async clear() {
      reflex.clearStop();
      await run(0.02);
    },
    async guide(goal) {
      const from = joints();
      for (let share = 0.05; share < 1.01; share += 0.05) {
        held = from.map((q, joint) => q + share * (goal[joint] - q));
        await run(0.02);
      }
      await run(0.4);
    },
    ignore(on) {
      ignoring = on;
      held = on ? joints() : undefined;
    },
    async freeze(seconds) {
      const speed = Math.max(...indices.map((joint) => Math.abs(world.velocity(joint))));
      frozen = true;
      const moments = await run(seconds);
      frozen = false;
      return { moments, brakingSeconds: speed / settings.limits.jointAccelerationRadPerS2 + SETTLING_SECONDS };
    },
  };
}

t.setTimeout(240_000);

t.test("the embedded cell keeps the robot's contract", async (t) => {
  const bench = await openBench();
  t.teardown(() => bench.cell.close());
  for (const [name, check] of Object.entries(CONTRACT)) {
    await t.resolves(
      check(bench).then((overrun) => overrun && t.comment(describeOverrun(overrun))),
      name,
    );
  }
});
