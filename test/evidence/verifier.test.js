// The verifier on a stepped clock, with painted frames, the real pixel worker and a scripted model.
import sharp from "sharp";
import t from "tap";
import * as v from "valibot";
import { loadConfig } from "#pawl/app/config/load.js";
import { sleep } from "#pawl/core/clock.js";
import { Random } from "#pawl/core/random.js";
import { VlmVerifier } from "#pawl/evidence/verifier/vlm-verifier.js";
import { CameraFeed } from "#pawl/perception/camera-feed.js";
import { WorkerPixels } from "#pawl/perception/pixels/index.js";
import { SteppedClock } from "#pawl/sim/clock.js";

const [WIDTH, HEIGHT] = [160, 120];
const HELD = { text: "pick up the cup", effect: { kind: "held", subject: "cup" } };
const UNTIL = { text: "fold the towel", effect: { kind: "until", subject: "Is the towel folded?" } };
const random = new Random(1, "chequers");

/** Chequers in red and green. The blue of all of it is the time, in fiftieths of a second. */
function paint(camera, observedAt, black) {
  const data = new Uint8Array(WIDTH * HEIGHT * 3);
  for (let i = 0; i < WIDTH * HEIGHT && !black; i++) {
    const level = (((i % WIDTH) >> 2) + (Math.floor(i / WIDTH) >> 2)) % 2 ? 200 : 60;
    [data[3 * i], data[3 * i + 1], data[3 * i + 2]] = [level, level, Math.round(observedAt * 50)];
  }
  data[0] = random.between(0, 256);
  return { camera, observedAt, width: WIDTH, height: HEIGHT, encoding: "rgb8", stride: 3 * WIDTH, data };
}

async function rig(t, script, stated = {}, chatSeconds = 0.3) {
  const latencySeconds = { pixels: [0.01, 0.01], chat: [chatSeconds, chatSeconds] };
  const clock = new SteppedClock({ seed: 1, stepSeconds: 0.01, hangSeconds: 60, latencySeconds });
  const pixels = new WorkerPixels(clock);
  const config = loadConfig(undefined, [["verifier", stated]]);
  const feeds = ["scene", "wrist"].map((name) => new CameraFeed({ name, mount: name, noiseFree: false }, 0.5));
  const cameras = { scene: "fine", wrist: "fine" };
  const [asked, notes] = [[], []];
  const ask = ({ messages, schema }) => {
    const { parts } = messages.at(-1);
    const labels = parts.filter((part) => typeof part === "string");
    asked.push({ at: clock.now(), labels, pictures: parts.flatMap(({ jpeg }) => jpeg ?? []), schema });
    const given = script(asked.length - 1);
    return clock.job("chat", Promise.resolve(given.noAnswer ? given : { value: v.parse(schema, given) }));
  };
  const parts = { clock, pixels, feeds, stepSeconds: 0.05, settings: config.verifier, health: config.evidence };
  const verifier = new VlmVerifier({ ...parts, chat: { sees: true, ask } });
  verifier.onNote((text) => notes.push(text));
  const running = clock.run((now) => {
    for (const feed of Math.round(now * 100) % 5 === 0 ? feeds : []) {
      const { name } = feed.camera;
      if (cameras[name] !== "silent") feed.add(paint(name, now, cameras[name] === "black"));
    }
  });
  t.teardown(async () => {
    clock.halt();
    await running;
    await pixels.close();
  });
  const pass = (seconds) => sleep(clock, seconds);
  const answer = async () => {
    verifier.prod();
    while (verifier.asking) await pass(0.01);
    return verifier.take();
  };
  await pass(0.5);
  return { verifier, asked, notes, cameras, pass, answer };
}

const paintedAt = async (jpeg) => (await sharp(jpeg).stats()).channels[2].mean / 50;

t.test("every 20 steps it shows two labelled pairs, 5 steps apart and oldest first", async (t) => {
  const { verifier, asked, pass } = await rig(t, () => ({ answer: "complete", seen: "a cup\u001b" }), {
    sizePixels: 80,
  });
  verifier.watch(HELD, 0, 1);
  await pass(2.6);
  const taken = [verifier.take(), verifier.take()];
  verifier.halt();
  t.same(
    asked.map(({ at }) => at.toFixed(1)),
    ["1.6", "2.6"],
  );
  const [{ labels, pictures }] = asked;
  t.match(labels, [
    /scene view, 0.25 s earlier/,
    /wrist view, 0.25 s/,
    /scene view, now/,
    /wrist view, now/,
    /cup firmly/,
  ]);
  const times = await Promise.all(pictures.map(paintedAt));
  t.ok(
    [1.25, 1.25, 1.5, 1.5].every((time, i) => Math.abs(times[i] - time) < 0.04),
    `${times}`,
  );
  t.has(await sharp(pictures[0]).metadata(), { format: "jpeg", width: 80, height: 60 });
  const claim = { witness: "vlm", grant: "vetoes", slow: true, stance: "supports", observedAt: 2.5 };
  t.strictSame(taken[0], {
    answer: "complete",
    claim: { ...claim, reason: 'the model says "complete": a cup' },
  });
  t.equal(taken[1], undefined);
  t.equal(verifier.speakerFor(UNTIL.effect).grant, "confirms");
});

t.test("another subgoal or epoch clears the window and drops the answer on its way", async (t) => {
  const { verifier, asked, pass, answer } = await rig(t, (i) => ({ answer: i < 2 ? "complete" : "continue" }));
  for (const [index, epoch] of [
    [0, 1],
    [0, 2],
  ]) {
    verifier.watch(UNTIL, index, epoch);
    await pass(1.15);
    t.ok(verifier.asking);
  }
  verifier.watch(UNTIL, 1, 2);
  await pass(0.4);
  t.equal(verifier.take(), undefined);
  t.has(await answer(), { answer: "continue", claim: { stance: "cannotTell" } });
  t.match(asked[2].labels.at(-1), "Is the towel folded?");
  verifier.halt();
  await pass(1.5);
  t.equal(asked.length, 3);
  t.ok((await paintedAt(asked[2].pictures[0])) > 2.8, "no picture is from before the change");
});

t.test("an answer about old pictures is dropped", async (t) => {
  const { verifier, notes, answer } = await rig(t, () => ({ answer: "complete" }), { maxAgeSeconds: 1 }, 1.5);
  verifier.watch(UNTIL, 0, 1);
  t.equal(await answer(), undefined);
  t.match(notes, [/maxAgeSeconds/]);
});

t.test("it shows only healthy pictures, and asks nothing without the scene", async (t) => {
  const { verifier, asked, cameras, pass, answer } = await rig(t, () => ({ answer: "complete" }));
  for (const [scene, wrist, pictures] of [
    ["fine", "black", 2],
    ["fine", "silent", 2],
    ["black", "fine"],
    ["silent", "fine"],
  ]) {
    Object.assign(cameras, { scene, wrist });
    await pass(0.1);
    verifier.watch(UNTIL, 0, 1);
    t.equal((await answer())?.answer, pictures && "complete", `scene ${scene}, wrist ${wrist}`);
    t.equal(asked.pop()?.pictures.length, pictures);
    verifier.halt();
  }
});

t.test("when unsure it gets crops from a budget, and then abstains", async (t) => {
  const unsure = { answer: "unsure", crop: { view: "wrist", x: 100, y: 0 } };
  const script = (i) => (i === 1 ? { answer: "complete" } : unsure);
  const { verifier, asked, answer } = await rig(t, script, { sizePixels: 32, everySteps: 1000 });
  verifier.watch(UNTIL, 0, 1);
  t.equal((await answer()).answer, "complete");
  t.equal(await answer(), undefined);
  verifier.halt();
  verifier.watch(UNTIL, 0, 1);
  t.equal(await answer(), undefined);
  t.same(
    asked.map(({ pictures }) => pictures.length),
    [4, 5, 4, 5, 4],
  );
  t.has(await sharp(asked[1].pictures.at(-1)).metadata(), { width: WIDTH / 2, height: HEIGHT / 2 });
  t.notOk(asked[4].schema.entries.crop, "a spent budget is not offered");
});

t.test("stuck refutes only where the user lets it, and may have to be said twice", async (t) => {
  for (const [stated, expected] of [
    [{}, ["recover cannotTell", "recover cannotTell"]],
    [{ vetoes: true, stuckAnswers: 2 }, ["continue cannotTell", "recover refutes"]],
    [{ vetoes: true, stuckAnswers: 0 }, ["continue cannotTell", "continue cannotTell"]],
  ]) {
    await t.test(JSON.stringify(stated), async (t) => {
      const { verifier, answer } = await rig(t, () => ({ answer: "recover" }), stated);
      verifier.watch(HELD, 0, 1);
      t.same(
        [await answer(), await answer()].map((heard) => `${heard.answer} ${heard.claim.stance}`),
        expected,
      );
    });
  }
});

t.test("a failing server is left alone for longer and longer, told of once, and heard when it is back", async (t) => {
  const script = (i) => (i < 2 ? { noAnswer: "late", why: "no reply" } : { answer: "continue" });
  const { verifier, asked, notes, pass } = await rig(t, script);
  verifier.watch(HELD, 0, 1);
  await pass(4.5);
  verifier.prod();
  t.notOk(verifier.asking, "a prod does not cut the pause short");
  await pass(9);
  t.same(
    asked.slice(1).map(({ at }, i) => Math.round(at - asked[i].at)),
    [2, 8, 1],
  );
  t.match(notes, { length: 1, 0: /no answer: no reply/ });
  t.equal(verifier.take().answer, "continue");
});
