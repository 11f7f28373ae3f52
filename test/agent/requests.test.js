import sharp from "sharp";
import t from "tap";
import { loadConfig } from "#pawl/app/config/load.js";
import { conjugate, distance, rotate, subtract } from "#pawl/core/geometry.js";
import { CLEAN, episode } from "../support/episode.js";
import { agentEpisode, BRIEF, DOWN, NEARBY, stateOf } from "./rig.js";

const ONCE = { "agent.maxRequests": 1 };
const cellOf = ({ text }) => JSON.parse(/^The cell: (.*)$/m.exec(text)[1]);

async function firstRequest(t, settings) {
  return (await agentEpisode(t, () => "?", { ...ONCE, ...settings })).requests[0];
}

t.test("the prompt's calibration puts each located cube on its own colour in the picture that is sent", async (t) => {
  const request = await firstRequest(t, { "workspace.maxMetres": [0.7, 0.4, 0.9] });
  const { objects, places, robot } = stateOf(request);
  const { cameras, workspace } = cellOf(request);
  t.same(workspace.max, [0.7, 0.4, 0.9]);
  t.match(places, [{ name: "bin", centre: [0.49, 0.16, 0.025] }]);
  t.match(robot, { gripper: 0, fingers: "open" });
  t.match(request.body.response_format.json_schema, {
    strict: true,
    schema: { required: ["values", "done"], properties: { values: { minItems: 8, maxItems: 8 } } },
  });

  const { data, info } = await sharp(request.pictures[0]).raw().toBuffer({ resolveWithObject: true });
  const { pose, fx, fy, cx, cy, width } = cameras[0];
  t.same([info.width, width, request.pictures.length], [384, 384, 2]);
  const [qx, qy, qz, w] = pose.slice(3);
  for (const [colour, channel] of Object.entries({ red: 0, blue: 2 })) {
    const { centre, letter } = objects.find(({ name }) => name === `${colour} cube`);
    const [x, y, z] = rotate(conjugate({ w, x: qx, y: qy, z: qz }), subtract(centre, pose));
    const at = 3 * (Math.round((fy * y) / z + cy) * width + Math.round((fx * x) / z + cx));
    const rgb = [...data.subarray(at, at + 3)];
    t.equal(rgb.indexOf(Math.max(...rgb)), channel, `${letter} is ${colour}`);
  }
});

t.test("the modality chooses between pictures and state", async (t) => {
  const image = await firstRequest(t, { ...BRIEF, "agent.modality": "image", "agent.cameras": ["wrist"] });
  t.same([image.pictures.length, Object.keys(stateOf(image))], [1, ["task", "subgoal", "effect", "pictures", "gate"]]);
  const state = await firstRequest(t, { ...BRIEF, "agent.modality": "state", "models.agent.sees": false });
  t.same([state.pictures.length, Object.keys(stateOf(state))], [0, ["task", "subgoal", "effect", "robot", "gate"]]);
});

t.test("what cannot work is refused before anything moves", async (t) => {
  const agent = { "task.skill": "agent-goal", "models.agent.url": "http://127.0.0.1:9/v1" };
  for (const [settings, message] of [
    [{ "task.skill": "agent-chunk" }, /needs a model\. Give --llm-url/],
    [{ "recovery.agentTries": 1 }, /needs a model/],
    [{ ...agent, "models.agent.sees": false }, /Set agent\.modality to state/],
    [{ ...agent, "agent.cameras": ["scen"] }, /no camera "scen"\. Did you mean "scene"/],
    [{ ...agent, "agent.embodiment": "droid", "agent.space": "joints" }, /agent\.space must be pose/],
  ])
    await t.rejects(episode(settings), { name: "Refusal", message });
});

/** From each of these requests on, the scene camera shows a white patch in another place. */
function patching(requests) {
  let patch = 0;
  return (session) => {
    session.onNews(({ type, id }) => {
      if (type === "agentRequest" && requests(id)) patch += 1;
    });
    const feed = session.senses.feed("scene");
    const add = feed.add.bind(feed);
    feed.add = (frame, body) => {
      const data = frame.data.slice();
      for (let row = 20 * patch; patch > 0 && row < 20 * patch + 16; row++)
        data.fill(255, row * frame.stride, row * frame.stride + 3 * 16);
      add({ ...frame, data }, body);
    };
  };
}

t.test("a reply about a scene that has since changed is asked again", async (t) => {
  const goals = [[0.5, -0.1, 0.2, ...DOWN, 0], NEARBY];
  const answer = (_, index) => ({ values: goals[index] });
  const settings = { ...BRIEF, "agent.maxRequests": 2 };
  const run = await agentEpisode(t, answer, settings, { prepare: patching((id) => id === 1) });
  t.match(run.replies, [{ use: "stale", why: /camera "scene" shows a change/ }, { use: "accepted" }]);
  t.same([run.moves.length, run.requests[1].body.messages.length], [1, 2], "in a new conversation");
  t.ok(distance(run.end.tool.position, NEARBY) < 0.01);

  const restless = { ...BRIEF, "agent.maxStale": 1 };
  const never = await agentEpisode(t, () => ({ values: NEARBY }), restless, { prepare: patching(() => true) });
  t.has(never, { outcome: "needs_person", cause: { code: "sceneChanges" }, rungs: ["askPerson"] });
  t.same([never.moves.length, never.requests.length], [0, 2]);
});

t.test("the arm holds still for a slow model, whose time is no stall and no spent try", async (t) => {
  const slow = { "embedded.latency.chatSeconds": 4, "recovery.attemptSeconds": 1, "recovery.pauseSeconds": 1 };
  const run = await agentEpisode(t, () => ({ values: NEARBY }), { ...BRIEF, ...ONCE, ...slow });
  const [asked, answered] = run.told;
  const meanwhile = run.speeds.filter(({ at }) => at > asked.at && at < answered.at);
  t.ok(answered.at - asked.at > 2.5 && meanwhile.every(({ speedMetresPerS }) => speedMetresPerS < 0.01));
  t.has(run, { moves: [{ outcome: "reached" }], rungs: ["askPerson"], truth: CLEAN });
});

t.test("a stop while the model thinks drops its reply", async (t) => {
  const prepare = (session) =>
    session.onNews(({ type }) => type === "agentRequest" && session.reflex.raise("interrupted", "a test"));
  const run = await agentEpisode(t, () => ({ values: NEARBY }), { "agent.marks": false }, { prepare });
  t.has(run, { outcome: "stopped", cause: { code: "interrupted" }, truth: CLEAN });
  t.ok(distance(run.start.tool.position, run.end.tool.position) < 0.002);
});

t.test("a camera that stays out stops the run, and the model is not asked about its old picture", async (t) => {
  const prepare = (session) => Object.assign(session.senses.feed("wrist"), { add() {} });
  const run = await agentEpisode(t, () => "?", { ...BRIEF, "recovery.patienceSeconds": 0.5 }, { prepare });
  t.match(run, { outcome: "stopped", cause: { code: "cameraLost", message: /"wrist"/ } });
  t.equal(run.requests.length, 0);
});

t.test("so does one that is lost in the middle of an observation", async (t) => {
  const prepare = (session) =>
    session.onNews(({ type }) => type === "grounding" && Object.assign(session.senses.feed("wrist"), { add() {} }));
  const run = await agentEpisode(t, () => "?", { "recovery.patienceSeconds": 0.5 }, { prepare });
  t.has(run, { outcome: "stopped", cause: { code: "cameraLost" } });
});

t.test("a task with an agent has more time, unless the user says how much", async (t) => {
  const secondsWith = (settings) => loadConfig(undefined, Object.entries(settings)).task.maxSeconds;
  const agent = { "task.skill": "agent-goal" };
  t.same(
    [{}, agent, { "recovery.agentTries": 1 }, { ...agent, "task.maxSeconds": 9 }].map(secondsWith),
    [120, 600, 600, 9],
  );
});
