import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import sharp from "sharp";
import t from "tap";
import { checkVision } from "#pawl/app/doctor/vision.js";
import { configWith, plain, visionWith } from "./rig.js";

const KEY = "key-for-this-test";
const PICTURE = plain(4, 3, [10, 20, 30], "bgr8");
const OPTIONS = { query: "red cube.", boxThreshold: 0.3, textThreshold: 0.25 };
const BOX = { left: 1, top: 0, right: 2, bottom: 1 };

let [status, reply, heard] = [200, {}, undefined];
const server = createServer(async (request, response) => {
  heard = { path: request.url, key: request.headers.authorization, body: await json(request) };
  if (status !== undefined) response.writeHead(status).end(typeof reply === "string" ? reply : JSON.stringify(reply));
});
await once(server.listen(0, "127.0.0.1"), "listening");
t.teardown(() => server.close().closeAllConnections());
const url = `http://127.0.0.1:${server.address().port}`;
const { detector, segmenter } = await visionWith(t, {
  "detector.url": `${url}/detect`,
  "detector.apiKey": KEY,
  "segmenter.url": `${url}/segment`,
});
const seen = (box, score = 0.9) => ({ box, score, label: "cube" });

t.test("a detector is sent the documented request, and its boxes are sorted and clipped", async (t) => {
  reply = { detections: [seen([0, 0, 2, 2], 0.5), seen([0, 0, 3, 3], 0.1), seen([1.2, -1, 9, 2])] };
  t.strictSame(await detector.detect(PICTURE, OPTIONS), [
    seen({ left: 1, top: 0, right: 3, bottom: 1 }),
    seen({ left: 0, top: 0, right: 1, bottom: 1 }, 0.5),
  ]);
  const { image, ...fields } = heard.body;
  t.strictSame(
    [heard.path, heard.key, fields],
    ["/detect", `Bearer ${KEY}`, { version: 1, width: 4, height: 3, ...OPTIONS }],
  );
  t.strictSame([...(await sharp(Buffer.from(image, "base64")).raw().toBuffer()).subarray(0, 3)], [30, 20, 10]);
});

t.test("a segmenter's runs go down the columns", async (t) => {
  reply = { masks: [{ size: [3, 4], counts: [3, 2, 1, 1, 5], score: 0.8 }] };
  const [{ mask }] = await segmenter.segment(PICTURE, BOX);
  t.equal(mask.join(""), "0110" + "0100" + "0000");
  t.strictSame([heard.key, heard.body.box], [undefined, [1, 0, 3, 2]]);
  reply.masks[0].counts = [3, 2];
  await t.rejects(segmenter.segment(PICTURE, BOX), /masks.0.counts: the counts must add up to the picture's 12/);
});

t.test("only an empty list means that nothing is there", async (t) => {
  const cases = [
    [200, {}, /cannot use, at detections/],
    [200, "<html>", /it is not JSON/],
    [200, { detections: [seen([0.1, 0.1, 0.4, 0.4])] }, /in pixels, not in shares/],
    [200, { detections: [seen([300, 300, 600, 600])] }, /outside the picture/],
    [200, { detections: [seen([3, 3, 1, 1])] }, /far corner last/],
    [200, { detections: [seen([0, 0, 2, 2], 90)] }, /detections.0.score/],
    [200, " ".repeat(300_000), /more than 262144 bytes/],
    [401, "", /check vision.detector.apiKey/],
    [302, "", /status 302 \(check vision.detector.url\)/],
    [500, `out of memory for ${KEY}`, /status 500: out of memory for \[hidden\]/],
  ];
  for (const [itsStatus, itsReply, message] of cases) {
    [status, reply] = [itsStatus, itsReply];
    await t.rejects(detector.detect(PICTURE, OPTIONS), { message }, String(message));
  }
  [status, reply] = [200, { detections: [] }];
  t.strictSame(await detector.detect(PICTURE, OPTIONS), []);
});

t.test("the doctor finds a silent server out", async (t) => {
  status = undefined;
  const config = configWith({ "detector.url": url, "detector.deadlineSeconds": 0.1 });
  t.match(await checkVision("detector", config), [{ name: "vision.detector", ok: false, advice: /did not answer/ }]);
});
