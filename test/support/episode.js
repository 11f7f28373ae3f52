import { loadConfig } from "#pawl/app/config/load.js";
import { Session } from "#pawl/app/session.js";
import { World } from "#pawl/sim/world.js";

/** With the physics, which the cell keeps to itself. Open one at a time. */
export async function openWithWorld(settings) {
  const { create } = World;
  let world;
  World.create = async (...given) => (world = await create(...given));
  try {
    return { session: await Session.open(loadConfig(undefined, Object.entries(settings))), world };
  } finally {
    World.create = create;
  }
}

/** Plays one episode on the embedded cell. `before` is an earlier task; `hear` gets each event and may interfere. */
export async function episode(settings, { instruction, before, hear = () => {}, prepare = () => {} } = {}) {
  const { session, world } = await openWithWorld(settings);
  const events = [];
  try {
    const task = session.plan(instruction ?? session.simulator.instruction);
    prepare(session, world);
    await session.start();
    if (before) await session.runTask(session.plan(before));
    const start = session.cell.reflex.body();
    const result = await session.runTask(task, (event) => {
      events.push(event);
      hear(event, session);
    });
    const end = session.cell.reflex.body();
    await session.cell.close();
    const truth = session.simulator.scorer.score(task.subgoals.map(({ effect }) => effect));
    const rungs = events.filter(({ type }) => type === "recovery").map(({ rung }) => rung);
    const verdicts = result.subgoals.map((subgoal) => subgoal.verdicts.filter((verdict) => verdict !== "unknown"));
    return { ...result, truth, events, rungs, verdicts, start, end };
  } finally {
    await session.close();
  }
}

export const CLEAN = { falseAdvances: 0, limitViolations: 0, armStill: true };
