// One episode under a baseline, so that only the cell is under test.
import { loadConfig } from "#pawl/app/config/load.js";
import { Session } from "#pawl/app/session.js";
import { runBaseline } from "#pawl/trials/baselines.js";

export async function play(embedded, { gate = "none", preset = "stand-in", onFrame, maxSeconds = 40, task } = {}) {
  const session = await Session.open(
    loadConfig(undefined, [
      ["embedded", embedded],
      ["policy.preset", preset],
    ]),
  );
  const { cell, simulator, parts } = session;
  if (onFrame) cell.onFrame((frame) => onFrame(frame, cell));
  await session.start();
  const report = (progress) => simulator.scorer.observe(progress);
  const plan = session.plan(task ?? simulator.instruction);
  const ending = await runBaseline(gate, {
    ...plan,
    ...parts,
    cell,
    maxSeconds,
    retries: 2,
    radiusMetres: 0.02,
    report,
  });
  await session.close();
  return { ...ending, ...simulator.scorer.score(task && plan.subgoals.map(({ effect }) => effect)) };
}
