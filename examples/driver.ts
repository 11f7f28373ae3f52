// Adds a driver for an arm that takes joint setpoints. The arm here is a stand-in: seven numbers that lag their goal.
import { fileURLToPath } from "node:url";
import { type Driver, Pawl, type Skill } from "pawl";

const joints = [0, 0.309, 0, 1.961, 0, 0.8716, 0];
let goal = [...joints];
let timer: NodeJS.Timeout | undefined;

const driver: Driver = {
  // A setpoint is never more than `maxLead` from the arm, so that is as far as it goes if Pawl dies.
  output: {
    kind: "setpoint",
    space: "joint",
    maxLead: 0.05,
    speedScale: 1,
    followingTolerance: 0.1,
    signals: { opening: false, effort: false, wrench: "none" },
  },
  start(link) {
    timer = setInterval(() => {
      for (const [i, position] of joints.entries()) joints[i] = position + 0.5 * ((goal[i] ?? position) - position);
      link.sense({ positions: joints });
    }, 10);
  },
  send(command) {
    goal = [...command.positions];
  },
  close: () => clearInterval(timer),
};

const turn: Skill = {
  name: "turn the base",
  act: ({ body }) => ({ space: "joint", stepSeconds: 0.5, rows: [{ values: [0.2, ...body.joints.slice(1)] }] }),
};

const pawl = await Pawl.open({
  config: fileURLToPath(new URL("../../examples/driver.yaml", import.meta.url)),
  driver,
  skill: turn,
});
try {
  // With no camera nothing can be judged, so the task runs under the guard alone.
  const { outcome } = await pawl.run("turn a little");
  console.log(`${outcome}, with the base at ${joints[0]?.toFixed(2)} rad`);
} finally {
  await pawl.close();
}
