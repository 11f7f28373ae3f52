import { Random } from "#pawl/core/random.js";
import { BOTH, Desk } from "./desk.js";

const DISTURBANCES = ["none", "miss", "wrong-object", "misplace", "slip", "snatch"];

/** One episode, paused or stopped at seeded moments and resumed each time, until it ends. */
export async function interrupted(seed) {
  const random = new Random(seed, "interruptions");
  const scene = seed % 3 === 1 ? "stack" : "sort";
  const settings = {
    "embedded.seed": seed,
    "embedded.scene": scene,
    "embedded.disturb": DISTURBANCES[Math.floor(seed / 3) % DISTURBANCES.length],
    "policy.preset": random.next() < 0.25 ? "stand-in-retrying" : "stand-in",
  };
  const desk = await Desk.open(settings);
  const hasBlue = desk.world.cubes().some(({ name }) => name === "blue cube");
  const instruction = seed % 3 === 2 && hasBlue ? BOTH : desk.session.simulator.instruction;
  let interruptions = 0;
  let driftMetres = 0;
  await desk.task(instruction);
  while (interruptions < 12) {
    await desk.wait(random.between(0, 3));
    if (desk.status.state !== "running") break;
    await desk.give(random.pick(["pause", "stop"]));
    if (!desk.status.allowed.includes("resume")) break;
    interruptions += 1;
    driftMetres = Math.max(driftMetres, await desk.drift(random.between(0.05, 0.6)));
    await desk.give("resume");
  }
  const { task } = await desk.ended();
  const truth = await desk.close(instruction);
  const { outcome, cause } = task;
  return { seed, settings, instruction, outcome, cause, interruptions, driftMetres, drops: desk.drops, truth, desk };
}
