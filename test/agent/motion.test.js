import t from "tap";
import { distance } from "#pawl/core/geometry.js";
import { GoalMotion } from "#pawl/skills/agent/motion.js";
import { CLEAN } from "../support/episode.js";
import { agentEpisode, BRIEF, DOWN, stateOf } from "./rig.js";

t.test("a goal that takes too long ends in timeout, at rest and with the grip kept", async (t) => {
  const settings = { ...BRIEF, "agent.goalSeconds": 0.4, "agent.maxRequests": 2, "agent.maxAttempts": 1 };
  const values = [0.55, -0.2, 0.15, ...DOWN, 1];
  const run = await agentEpisode(t, (_, index) => (index === 0 ? { values } : "?"), settings);
  t.match(stateOf(run.requests[1]), { previous: { values, outcome: "timeout", why: /0.4 s/ }, robot: { gripper: 0 } });
  t.has(run.truth, CLEAN);
});

t.test("a goal inside a thing is blocked, and the hand does not go on pressing", async (t) => {
  const answer = (request, index) => {
    cube ??= stateOf(request).objects.find(({ name }) => name === "red cube").centre;
    return { values: [cube[0], cube[1], index === 0 ? 0.1 : 0.012, ...DOWN, 1] };
  };
  let cube;
  const run = await agentEpisode(t, answer, { "agent.maxRequests": 3, "embedded.latency.chatSeconds": 0.05 });
  t.match(run.moves, [
    { outcome: "reached", why: /the fingers closed on nothing/ },
    { outcome: "blocked", why: /the tool touches something/ },
    { outcome: "blocked", why: /the tool touches something/ },
  ]);
  for (const { at } of run.moves) t.ok(run.speeds.find((signals) => signals.at > at).forceNewtons < 6);
  t.same(run.faults, []);
  t.has(run.truth, CLEAN);
});

t.test("a chunk of small steps is played as one motion", async (t) => {
  let goals;
  const answer = (request) => {
    const [x, y, z] = stateOf(request).robot.hand;
    goals = Array.from({ length: 15 }, (_, i) => [x + 0.008 * (i + 1), y - 0.0004 * (i + 1) ** 2, z]);
    return { commands: goals.map((position) => ({ values: [...position, ...DOWN, 0] })) };
  };
  const run = await agentEpisode(t, answer, { ...BRIEF, "task.skill": "agent-chunk", "agent.maxRequests": 1 });
  t.has(run, { moves: [{ outcome: "reached", reached: 15 }], truth: CLEAN });
  t.ok(run.moves[0].at - run.replies[0].at < 1.5, "a stop at each would take over 3 s");
  const nearest = (goal) => Math.min(...run.speeds.map(({ tool }) => distance(tool.position, goal)));
  t.ok(goals.every((goal) => nearest(goal) < 0.012));
});

t.test("joint positions drive the arm too", async (t) => {
  let joints;
  const answer = (request) => {
    joints = stateOf(request).robot.joints.map((value, i) => value + (i === 0 ? 0.2 : 0));
    return { values: [...joints, 0] };
  };
  const run = await agentEpisode(t, answer, { ...BRIEF, "agent.space": "joints", "agent.maxRequests": 1 });
  t.has(run, { moves: [{ outcome: "reached" }], truth: CLEAN });
  t.ok(run.end.joints.every((value, i) => Math.abs(value - joints[i]) < 0.01));
});

const chunkOf = (...goals) => ({
  commands: goals.map(([x, y, z, gripper]) => ({ values: [x, y, z, ...DOWN, gripper] })),
});

t.test("a chunk may not let go from a height, and ends where the gate refutes it", async (t) => {
  const carry = (height) =>
    chunkOf([0.42, 0, 0.15, 1], [0.42, 0, 0.25, 1], [0.49, 0.16, 0.25, 1], [0.49, 0.16, height, 0]);
  const settings = { ...BRIEF, "task.skill": "agent-chunk", "agent.maxRequests": 2 };
  const run = await agentEpisode(t, (_, index) => carry(index === 0 ? 0.4 : 0.1), settings);
  t.match(run.replies[0].why, /^command 4: the fingers may hold something, and would open 0.40 m above the table/);
  t.has(run, { moves: [{ outcome: "blocked", reached: 2, why: "a verdict has failed" }], truth: CLEAN });
});

t.test("only a lift with something in the fingers goes on through contact", async (t) => {
  const stopsOnContact = async (grip, ...positions) => {
    const rotation = { w: 0, x: 0, y: 1, z: 0 };
    const gripper = grip === "open" ? "open" : "closed";
    const body = () => ({ tool: { position: [0, 0, 0], rotation }, gripperCommand: gripper, grip });
    const orders = [];
    const moves = { along: async (_, order) => orders.push(order) };
    const parts = { clock: { after: () => () => {} }, reflex: { onEvent: () => () => {} }, feedback: {}, settings: {} };
    const goals = positions.map((position) => ({ tool: { position, rotation }, gripper }));
    await new GoalMotion({ ...parts, moves, body }).drive(goals, { epoch: 1 });
    return orders[0].stopOn.includes("contact");
  };
  t.equal(await stopsOnContact("holding", [0, 0, 0.1]), false);
  t.equal(await stopsOnContact("open", [0, 0, 0.1]), true);
  t.equal(await stopsOnContact("holding", [0, 0, 0.0001]), true);
  t.equal(await stopsOnContact("holding", [0.03, 0, 0.02], [0.06, 0, 0.07], [0.07, 0, 0.2]), true);
});
