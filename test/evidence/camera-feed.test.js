import t from "tap";
import { CameraFeed } from "#pawl/perception/camera-feed.js";

const frame = (observedAt, level) => ({ observedAt, width: 2, height: 1, data: Uint8Array.of(level, 0) });
const body = (x) => ({ tool: { position: [x, 0, 0] }, openingMetres: 0.08 });
const feedOf = (noiseFree) => new CameraFeed({ name: "top", noiseFree }, 0.5);

t.test("silence and repetition are told apart", async (t) => {
  const feed = feedOf(false);
  t.match(feed.outage(0), /"top" has sent no frame/);
  feed.add(frame(0, 1), body(0));
  t.equal(feed.outage(0.4), undefined);
  t.match(feed.outage(0.6), /is stale/);
  feed.add(frame(0.6, 1), body(0));
  t.match(feed.outage(0.6), /is frozen/);
  feed.add(frame(0.7, 2), body(0));
  t.equal(feed.outage(0.7), undefined);
});

t.test("a renderer with no noise may repeat itself only while the arm is still", async (t) => {
  const feed = feedOf(true);
  for (const at of [0, 1]) feed.add(frame(at, 1), body(0));
  t.equal(feed.outage(1), undefined);
  feed.add(frame(2, 1), body(0.01));
  feed.add(frame(3, 1), body(0));
  t.match(feed.outage(3), /is frozen/, "coming back does not excuse it");
});

t.test("memory does not grow with the rate or the time, and the newest frame is kept", async (t) => {
  const feed = feedOf(false);
  for (let i = 0; i < 6000; i++) feed.add(frame(i / 200, i % 256), body(0));
  t.ok(feed.frames.length > 40 && feed.frames.length < 70, `${feed.frames.length} frames`);
  t.equal(feed.frames.at(-1).observedAt, 5999 / 200);
});
