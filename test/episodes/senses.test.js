import sharp from "sharp";
import t from "tap";
import { SLIPPERY } from "#pawl/sim/disturbances/grip.js";
import { CLEAN, episode } from "../support/episode.js";

const PICK = { instruction: "pick up the red cube" };
const stances = ({ events }) =>
  Object.fromEntries(
    events.findLast(({ type }) => type === "verdict").claims.map(({ witness, stance }) => [witness, stance]),
  );

/** Paints over the cameras' frames on their way in; `level` keeps changing, so that they are not frozen. */
const painted = (cameras, level) => (session) => {
  let count = 0;
  for (const feed of session.senses.feeds.filter(({ camera }) => cameras.includes(camera.name))) {
    const add = feed.add.bind(feed);
    feed.add = (frame, body) =>
      add({ ...frame, data: new Uint8Array(frame.data.length).fill(level + (count++ % 3)) }, body);
  }
};

t.test("either camera alone can confirm a grasp", async (t) => {
  const wristOnly = await episode({}, { ...PICK, prepare: painted(["scene"], 0) });
  t.has(wristOnly, { outcome: "achieved", truth: CLEAN });
  t.has(stances(wristOnly), { sceneTracks: "cannotTell", wristTracks: "supports" });
  const sceneOnly = await episode({}, { ...PICK, prepare: painted(["wrist"], 120) });
  t.has(sceneOnly, { outcome: "achieved", truth: CLEAN });
  t.has(stances(sceneOnly), { sceneTracks: "supports", wristTracks: "cannotTell" });
});

for (const [state, level] of [
  ["black", 0],
  ["blocked", 120],
]) {
  t.test(`with every camera ${state}, a good grasp is neither confirmed nor let go`, async (t) => {
    const run = await episode(
      { "recovery.patienceSeconds": 1 },
      { ...PICK, prepare: painted(["scene", "wrist"], level) },
    );
    t.has(run, { outcome: "needs_person", pointer: 0, end: { grip: "holding" }, verdicts: [[]], truth: CLEAN });
    t.match(run.cause, { code: "cannotSee", message: `camera "scene" is ${state}` });
  });
}

t.test("a grasp that is lost as its last picture is taken is not confirmed", async (t) => {
  const [{ lookedAt }] = (await episode({}, PICK)).advances;
  for (const earlier of [0, 0.01]) {
    const prepare = ({ cell: { clock } }, world) =>
      clock.after(lookedAt - earlier - clock.now(), () => {
        world.setPadFriction(SLIPPERY);
        world.push("red cube", [0, 0, -10], [0, 0, 0]);
      });
    const run = await episode({ "recovery.intervene": "stop" }, { ...PICK, prepare });
    t.same([run.outcome, run.advances, run.verdicts], ["needs_person", [], [["failed"]]], `${earlier} s before it`);
  }
});

t.test("an arm with no wrench and no effort is supervised all the same", async (t) => {
  const run = await episode({ "embedded.wrench": false, "embedded.effort": false, "embedded.disturb": "slip" });
  t.has(run, { outcome: "achieved", truth: { ...CLEAN, success: true, disturbed: true } });
});

t.test("a thing is known by a picture of it", async (t) => {
  const first = await episode({}, PICK);
  const { width, height, data } = first.events
    .findLast(({ type }) => type === "verdict")
    .pictures.find(({ after }) => after.camera === "wrist").after;
  const picture = `${t.testdir()}/thing.png`;
  const reds = [];
  for (let i = 0; i < width * height; i++) if (data[3 * i] > 2 * data[3 * i + 1] + 20) reds.push(i);
  const middle = (values) => values.sort((a, b) => a - b)[values.length >> 1];
  const crop = {
    left: middle(reds.map((i) => i % width)) - 15,
    top: middle(reds.map((i) => Math.floor(i / width))) - 15,
    width: 30,
    height: 30,
  };
  await sharp(data, { raw: { width, height, channels: 3 } })
    .extract(crop)
    .toFile(picture);

  const settings = {
    "objects.brick": { picture, sizeMetres: 0.04 },
    "embedded.seed": 2,
    "policy.prompt": "put the red cube in the bin",
  };
  const run = await episode(settings, { instruction: "put the brick in the bin" });
  t.has(run, { outcome: "achieved", rungs: [] });
});
