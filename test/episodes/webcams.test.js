// Cameras with no calibration, and frames that come packed.
import t from "tap";
import { replayRecording } from "#pawl/app/replay.js";
import { sleep } from "#pawl/core/clock.js";
import { CAMERAS } from "#pawl/sim/cameras.js";
import { CLEAN, episode } from "../support/episode.js";
import { recorded, scratch } from "../support/recorded.js";

const BIN = { left: 0.62, top: 0.52, right: 0.89, bottom: 0.73 };
const WEBCAMS = { "embedded.calibrated": false };
const SAME = { identical: true, claimsChanged: 0 };

function yuyv({ data, ...frame }) {
  const packed = new Uint8ClampedArray((2 * data.length) / 3);
  for (let i = 0; i < data.length / 3; i++) {
    const [r, g, b] = [data[3 * i], data[3 * i + 1], data[3 * i + 2]];
    packed[2 * i] = 16 + 0.257 * r + 0.504 * g + 0.098 * b;
    packed[2 * i + 1] = 128 + (i % 2 ? 0.439 * r - 0.368 * g - 0.071 * b : -0.148 * r - 0.291 * g + 0.439 * b);
  }
  return { ...frame, encoding: "yuyv", stride: 2 * frame.width, data: new Uint8Array(packed.buffer) };
}

function change({ senses }, convert) {
  for (const feed of senses.feeds) {
    const add = feed.add.bind(feed);
    feed.add = (frame, body) => add(convert(frame, feed.camera), body);
  }
}

t.test("two YUYV webcams and a drawn bin see through a wrong object and a misplacement, and replay", async (t) => {
  const out = scratch(t);
  let truth;
  const play = async (session, task) => {
    change(session, yuyv);
    await sleep(session.cell.clock, 0.3);
    const drawing = { kind: "place", name: "tray", box: BIN };
    await t.rejects(session.name({ ...drawing, camera: "wrist" }, out), /betweenFingers to \{ left: 0.62/);
    t.match(await session.name({ ...drawing, camera: "scene" }, out), /a region of camera "scene"/);
    t.has(session.things.places.tray, { camera: "scene", region: BIN });
    const result = await session.runTask(task);
    await session.cell.close();
    truth = session.simulator.scorer.score();
    return result;
  };
  const run = await recorded(
    out,
    {
      ...WEBCAMS,
      "places.bin": { camera: "scene", region: BIN },
      "embedded.disturb": "wrong-object,misplace",
      "embedded.seed": 3000,
    },
    { play },
  );
  t.has({ ...run, truth }, { outcome: "achieved", truth: { ...CLEAN, success: true, disturbed: true, falseHolds: 0 } });
  t.same(
    run.subgoals.map(({ verdicts }) => verdicts.includes("failed")),
    [true, true],
  );
  t.match(run.notes.join("\n"), /sceneTracks witness is lost.*cameras.scene.infoTopic.*\n.*geometry witness is lost/);
  t.has(await replayRecording(run.file), SAME);
});

t.test("a place in metres is refused before the arm moves", async (t) => {
  await t.rejects(episode(WEBCAMS), { code: "noWitness", message: /in\(red cube, bin\).*drawn on a scene camera/ });
});

t.test("poses that come with the frames, as from tf, and a lens are judged by and replayed", async (t) => {
  const play = async (session, task) => {
    change(session, (frame, { name, mount }) => {
      const focal = mount === "scene" ? 372 : 146;
      const distortion = { model: "plumb_bob", coefficients: [0.01] };
      const { pose } = CAMERAS.find((camera) => camera.name === name);
      return { ...frame, pose, intrinsics: { fx: focal, fy: focal, cx: 111.5, cy: 111.5, distortion } };
    });
    await sleep(session.cell.clock, 0.3);
    return session.runTask(
      task,
      ({ claims }) =>
        claims &&
        t.match(
          claims.find(({ witness }) => witness === "sceneTracks"),
          { stance: "supports" },
        ),
    );
  };
  const run = await recorded(scratch(t), WEBCAMS, { play, instruction: "pick up the red cube" });
  t.same([run.outcome, run.notes], ["achieved", []]);
  t.has(await replayRecording(run.file), SAME);
});
